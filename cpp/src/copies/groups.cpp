// Being a copy does not carry over: a pan across a scene links pictures that share nothing. So a
// group grows along links, but takes only those pictures that are copies of its center.
#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "copies/links.hpp"

namespace colorhist::detail {
namespace {

constexpr Item kNone = std::numeric_limits<Item>::max();
constexpr std::size_t kGrain = 32;

class Neighbors {
 public:
  Neighbors(std::size_t size, const std::vector<Link>& links)
      : starts_(size + 1), items_(2 * links.size()) {
    for (const Link& link : links) {
      ++starts_[link.a];
      ++starts_[link.b];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Link& link : links) {
      items_[--starts_[link.a]] = link.b;
      items_[--starts_[link.b]] = link.a;
    }
  }

  template <class Visit>
  void each(Item item, Visit visit) const {
    std::for_each(items_.data() + starts_[item], items_.data() + starts_[item + 1], visit);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Item> items_;
};

// Strong links count for far more, so that a picture with weak links to two groups leads neither.
std::vector<Item> by_strength(std::size_t size, const std::vector<Link>& links, double min_score) {
  std::vector<double> strengths(size);
  for (const Link& link : links) {
    const double margin = link.verdict.score - min_score;
    strengths[link.a] += margin * margin;
    strengths[link.b] += margin * margin;
  }
  std::vector<Item> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Item a, Item b) { return strengths[a] > strengths[b]; });
  return order;
}

}  // namespace

std::vector<std::vector<Item>> form_groups(const Distinct& items, std::vector<Link>& links,
                                           double min_score, const Execution& execution) {
  const std::size_t size = items.pictures.size();
  const Neighbors neighbors(size, links);
  std::vector<bool> taken(size);
  std::vector<Item> seen_by(size, kNone);
  std::vector<std::vector<Item>> groups;
  for (const Item center : by_strength(size, links, min_score)) {
    if (taken[center]) {
      continue;
    }
    std::vector<Item>& group = groups.emplace_back();
    const auto take = [&](Item item) {
      taken[item] = true;
      group.push_back(item);
    };
    std::size_t explored = 0;
    const auto next_ring = [&] {
      std::vector<Item> ring;
      for (; explored < group.size(); ++explored) {
        neighbors.each(group[explored], [&](Item item) {
          if (!taken[item] && std::exchange(seen_by[item], center) != center) {
            ring.push_back(item);
          }
        });
      }
      return ring;
    };
    take(center);
    for (const Item item : next_ring()) {
      take(item);
    }
    std::optional<Comparer> comparer;
    for (std::vector<Item> ring; !(ring = next_ring()).empty();) {
      if (!comparer) {
        comparer.emplace(items.pictures[center]);
      }
      std::vector<Verdict> verdicts(ring.size());
      parallel_each(ring.size(), kGrain, execution, [&](std::size_t i, const Worker&) {
        verdicts[i] = comparer->compare(items.pictures[ring[i]], min_score);
      });
      for (std::size_t i = 0; i < ring.size(); ++i) {
        if (verdicts[i].score >= min_score) {
          take(ring[i]);
          links.push_back({std::min(center, ring[i]), std::max(center, ring[i]), verdicts[i]});
        }
      }
    }
  }
  return groups;
}

}  // namespace colorhist::detail
