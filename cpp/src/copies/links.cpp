#include "copies/links.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <tuple>

#include "base/parallel.hpp"

namespace colorhist::detail {
namespace {

// After this many of a picture's candidates have failed, the rest are passed over.
constexpr std::size_t kPatience = 8;

// Pictures take their turns in waves, so that a pair that an earlier wave found is not verified
// again from its other end.
constexpr std::size_t kWaves = 16, kGrain = 64;

// A picture whose last candidate was a copy may have more. So many of those in each set of
// linked pictures ask again, for candidates outside the set.
constexpr std::size_t kAskingAgain = 4;

// In a set of more than so many, a picture verifies only so many links that join nothing new.
constexpr std::size_t kLargeSet = 64, kSpareLinks = 3;

// The pictures that are linked so far. Any number of threads may read it.
class Sets {
 public:
  explicit Sets(std::size_t size) : parents_(size), sizes_(size, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Item of(Item item) const {
    while (parents_[item] != item) {
      item = parents_[item];
    }
    return item;
  }
  std::size_t size(Item set) const { return sizes_[set]; }

  void join(Item a, Item b) {
    Item larger = of(a), smaller = of(b);
    if (sizes_[larger] < sizes_[smaller]) {
      std::swap(larger, smaller);
    }
    if (larger != smaller) {
      parents_[smaller] = larger;
      sizes_[larger] += sizes_[smaller];
    }
  }

 private:
  std::vector<Item> parents_, sizes_;
};

// One round's candidates, and which of them turned out to be copies or were joined already.
class Round {
 public:
  Round(const Distinct& items, const std::vector<Item>& queries, std::vector<Candidates> candidates)
      : items_(items),
        queries_(queries),
        candidates_(std::move(candidates)),
        copies_(queries.size()) {}

  void verify(double min_score, std::vector<Link>& links, Sets& sets, const Execution& execution) {
    const std::size_t wave = (queries_.size() + kWaves - 1) / kWaves;
    for (std::size_t first = 0; first < queries_.size(); first += wave) {
      const std::size_t count = std::min(wave, queries_.size() - first);
      std::vector<std::vector<Link>> found(count / kGrain + 1);
      parallel_each(count, kGrain, execution, [&](std::size_t i, const Worker&) {
        verify_one(first + i, first, min_score, sets, found[i / kGrain]);
      });
      for (const std::vector<Link>& some : found) {
        links.insert(links.end(), some.begin(), some.end());
        for (const Link& link : some) {
          sets.join(link.a, link.b);
        }
      }
    }
  }

  bool may_have_more(std::size_t query) const {
    return candidates_[query].size == Candidates::kMost && copies_[query][Candidates::kMost - 1];
  }

 private:
  // Whether `a` is one of the first `done` queries, and found `b`.
  bool has_found(Item a, Item b, std::size_t done) const {
    if (a >= done || queries_[a] != a) {
      return false;
    }
    for (std::size_t rank = 0; rank < candidates_[a].size; ++rank) {
      if (candidates_[a].list[rank].item == b) {
        return copies_[a][rank];
      }
    }
    return false;
  }

  void verify_one(std::size_t query, std::size_t done, double min_score, const Sets& sets,
                  std::vector<Link>& links) {
    const Item item = queries_[query];
    const Original original(items_.pictures[item]);
    std::size_t failures = 0, spare = 0;
    Item joined = sets.of(item);  // The largest set that it is known to be in.
    for (std::size_t rank = 0; rank < candidates_[query].size && failures < kPatience; ++rank) {
      const Candidate& other = candidates_[query].list[rank];
      const Item set = sets.of(other.item);
      const bool needless = set == joined && sets.size(set) > kLargeSet && ++spare > kSpareLinks;
      if (!needless && !has_found(other.item, item, done)) {
        const Pose guess = Windows::crops().pose(other.window, other.turn);
        const Verdict verdict = original.verify(items_.pictures[other.item], guess, min_score);
        if (verdict.score < min_score) {
          ++failures;
          continue;
        }
        links.push_back({std::min(item, other.item), std::max(item, other.item), verdict});
      }
      copies_[query].set(rank);
      joined = sets.size(set) > sets.size(joined) ? set : joined;
    }
  }

  const Distinct& items_;
  const std::vector<Item>& queries_;
  std::vector<Candidates> candidates_;
  std::vector<std::bitset<Candidates::kMost>> copies_;
};

}  // namespace

std::vector<Link> find_links(const Distinct& items, double min_score, const Execution& execution) {
  const std::size_t size = items.pictures.size();
  const KeyIndex index(items.pictures, items.sides, execution);
  Sets sets(size);
  const auto wanted = [&](Item a, Item b) {
    return sets.of(a) != sets.of(b) && items.may_pair(a, b);
  };
  std::vector<Item> queries(size);
  std::iota(queries.begin(), queries.end(), 0);
  std::vector<Link> links;
  while (!queries.empty()) {
    Round round(items, queries, index.candidates(queries, wanted, execution));
    round.verify(min_score, links, sets, execution);
    std::vector<Item> again;
    std::vector<std::uint8_t> asking(size);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      if (std::uint8_t& count = asking[sets.of(queries[i])];
          round.may_have_more(i) && count < kAskingAgain) {
        ++count;
        again.push_back(queries[i]);
      }
    }
    queries = std::move(again);
  }
  std::sort(links.begin(), links.end(), [](const Link& x, const Link& y) {
    return std::tie(x.a, x.b, y.verdict.score, x.verdict.recolored) <
           std::tie(y.a, y.b, x.verdict.score, y.verdict.recolored);
  });
  const auto same = [](const Link& x, const Link& y) { return x.a == y.a && x.b == y.b; };
  links.erase(std::unique(links.begin(), links.end(), same), links.end());
  return links;
}

}  // namespace colorhist::detail
