// From rows to distinct pictures, and from their links and groups back to rows.
#include <algorithm>
#include <cstring>
#include <limits>
#include <tuple>
#include <utility>

#include "base/parallel.hpp"
#include "base/require.hpp"
#include "colorhist/copies.hpp"
#include "copies/links.hpp"

namespace colorhist {
namespace {

using namespace detail;

// Two sets of exact copies are paired each with each only up to this many pairs.
constexpr std::size_t kMostPairs = Candidates::kMost * Candidates::kMost;

std::uint64_t hash_of(const Miniature& miniature) {
  std::uint64_t words[(sizeof miniature + 7) / 8] = {}, hash = 0;
  std::memcpy(words, &miniature, sizeof miniature);
  for (const std::uint64_t word : words) {
    hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

class Finder {
 public:
  // Segments from `split` on are the second collection's, if `across`.
  Finder(std::vector<Segment> segments, std::size_t split, bool across,
         const DuplicateOptions& options)
      : segments_(std::move(segments)), split_(split), across_(across), options_(options) {
    require(options.min_score > 0 && options.min_score <= 1,
            "min_score must be above 0 and at most 1");
    require(count_rows(segments_) < std::numeric_limits<Item>::max(), "there are too many rows");
  }

  Duplicates run(const Execution& execution) {
    sort_rows(execution);
    std::vector<Link> links = find_links(items_, options_.min_score, execution);
    Duplicates found;
    for (const auto& group : form_groups(items_, links, options_.min_score, execution)) {
      add_group(group, found.groups);
    }
    std::stable_sort(found.groups.begin(), found.groups.end(),
                     [](const auto& x, const auto& y) { return x.size() > y.size(); });

    std::stable_sort(links.begin(), links.end(), [](const Link& x, const Link& y) {
      return x.verdict.score > y.verdict.score;
    });
    listed_.resize(starts_.size());
    found.pairs.reserve(links.size());
    for (Item item = 0; item < items_.pictures.size(); ++item) {
      add_pairs(run_of(item, 0), run_of(item, 1), {1, false}, found.pairs);
    }
    for (const Link& link : links) {
      checkpoint(execution);
      add_pairs(run_of(link.a, 0), run_of(link.b, 1), link.verdict, found.pairs);
      if (across_) {
        add_pairs(run_of(link.b, 0), run_of(link.a, 1), link.verdict, found.pairs);
      }
    }
    return found;
  }

 private:
  struct Row {
    std::uint64_t hash;
    Location at;
  };

  Picture picture(const Row& row) const { return {&segments_[row.at.segment], row.at.row}; }

  std::uint64_t pixels(Location at) const {
    const Segment& segment = segments_[at.segment];
    const Facts& facts = *checked(segment, segment.facts + at.row);
    return std::uint64_t{facts.width} * facts.height;
  }

  // The exact copies of a picture in one collection are a run of rows.
  std::size_t run_of(Item item, std::size_t side) const {
    return 2 * std::size_t{item} + (across_ ? side : 0);
  }
  std::size_t length(std::size_t run) const { return starts_[run + 1] - starts_[run]; }

  // The order of the hashes is as good as random, and owes nothing to that of the rows.
  void sort_rows(const Execution& execution) {
    for (std::size_t number = 0; number < segments_.size(); ++number) {
      const Segment& segment = segments_[number];
      for (std::size_t row = 0; row < segment.size; ++row) {
        if (segment.allowed == nullptr || segment.allowed[row] != 0) {
          rows_.push_back({0, {number, row}});
        }
      }
    }
    parallel_each(rows_.size(), 4096, execution, [&](std::size_t i, const Worker&) {
      rows_[i].hash = hash_of(picture(rows_[i]).miniature());
    });
    const auto before = [this](const Row& x, const Row& y) {
      return x.hash != y.hash ? x.hash < y.hash : compare_bytes(picture(x), picture(y)) < 0;
    };
    std::stable_sort(rows_.begin(), rows_.end(), before);
    for (auto first = rows_.begin(), last = first; first != rows_.end(); first = last) {
      checkpoint(execution);
      last =
          std::find_if(first + 1, rows_.end(), [&](const Row& row) { return before(*first, row); });
      const auto second =
          std::find_if(first, last, [&](const Row& row) { return row.at.segment >= split_; });
      items_.pictures.push_back(picture(*first));
      items_.sides.push_back(!across_ ? kBothSides
                                      : (second > first ? kFirstSide : 0) |
                                            (last > second ? kSecondSide : 0));
      starts_.push_back(first - rows_.begin());
      starts_.push_back(second - rows_.begin());
    }
    starts_.push_back(rows_.size());
  }

  void add_group(const std::vector<Item>& items, std::vector<std::vector<Location>>& groups) const {
    std::vector<Location> group;
    int sides = 0;
    for (const Item item : items) {
      sides |= items_.sides[item];
      const std::size_t run = run_of(item, 0);
      for (std::size_t i = starts_[run]; i < starts_[run + 2]; ++i) {
        group.push_back(rows_[i].at);
      }
    }
    if (group.size() > 1 && sides == kBothSides) {
      std::sort(group.begin(), group.end(), [this](Location x, Location y) {
        return std::tuple(pixels(y), x.segment, x.row) < std::tuple(pixels(x), y.segment, y.row);
      });
      groups.push_back(std::move(group));
    }
  }

  // Moves the row that stands for a run to its start, the first time that it is asked for.
  Location leader(std::size_t run) {
    Row* first = &rows_[starts_[run]];
    if (options_.comes_before && !std::exchange(listed_[run].led, true)) {
      std::swap(*first,
                *std::min_element(first, first + length(run), [this](const Row& x, const Row& y) {
                  return options_.comes_before(x.at, y.at);
                }));
    }
    return first->at;
  }

  // Where there would be too many, the leaders pair, and other rows only if they have no pair yet.
  void add_pairs(std::size_t x, std::size_t y, Verdict verdict, std::vector<CopyPair>& pairs) {
    const auto add = [&](Location a, Location b) {
      pairs.push_back({a, b, verdict.score, verdict.recolored});
    };
    if (length(x) * length(y) <= kMostPairs) {
      for (std::size_t i = starts_[x]; i < starts_[x + 1]; ++i) {
        for (std::size_t j = x == y ? i + 1 : starts_[y]; j < starts_[y + 1]; ++j) {
          add(rows_[i].at, rows_[j].at);
        }
      }
      return;
    }
    const Location a = leader(x), b = leader(y);
    if (x != y) {
      add(a, b);
    }
    if (!std::exchange(listed_[y].paired, true)) {
      for (std::size_t j = starts_[y] + 1; j < starts_[y + 1]; ++j) {
        add(a, rows_[j].at);
      }
    }
    if (!std::exchange(listed_[x].paired, true)) {
      for (std::size_t i = starts_[x] + 1; i < starts_[x + 1]; ++i) {
        add(rows_[i].at, b);
      }
    }
  }

  struct Listed {
    bool led = false, paired = false;
  };

  std::vector<Segment> segments_;
  std::size_t split_;
  bool across_;
  const DuplicateOptions& options_;
  std::vector<Row> rows_;
  std::vector<std::size_t> starts_;  // Of two runs for each item, and then the end.
  std::vector<Listed> listed_;
  Distinct items_;
};

}  // namespace

Duplicates duplicates(const std::vector<Segment>& segments, const DuplicateOptions& options,
                      const Execution& execution) {
  return Finder(segments, segments.size(), false, options).run(execution);
}

Duplicates duplicates_across(const std::vector<Segment>& segments,
                             const std::vector<Segment>& others, const DuplicateOptions& options,
                             const Execution& execution) {
  std::vector<Segment> both = segments;
  both.insert(both.end(), others.begin(), others.end());
  return Finder(std::move(both), segments.size(), true, options).run(execution);
}

}  // namespace colorhist
