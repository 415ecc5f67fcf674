#include "descriptor/condense.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace colorhist::detail {
namespace {

/// Each new group starts at the color that is worst served so far. Taking the root of the weight
/// favors a small color that is far from all others over a large one that is near.
std::vector<std::size_t> farthest_first(const std::vector<Lab>& colors,
                                        const std::vector<double>& weights, std::size_t limit) {
  const std::size_t count = colors.size();
  std::vector<float> points, seeds(3 * count), distances(count), urgency(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const double value : {colors[i].l, colors[i].a, colors[i].b}) {
      points.push_back(static_cast<float>(value));
    }
    urgency[i] = static_cast<float>(std::sqrt(weights[i]));
  }
  std::vector<std::size_t> groups(count);
  std::vector<float> nearest(count, std::numeric_limits<float>::max());
  std::size_t seed = std::max_element(weights.begin(), weights.end()) - weights.begin();
  for (std::size_t group = 0; group < limit; ++group) {
    for (std::size_t i = 0; i < count; ++i) {
      std::copy_n(&points[3 * seed], 3, &seeds[3 * i]);
    }
    delta_e(points.data(), seeds.data(), count, distances.data());
    float worst = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (distances[i] < nearest[i]) {
        nearest[i] = distances[i];
        groups[i] = group;
      }
      const float loss = urgency[i] * nearest[i] * nearest[i];
      if (loss > worst) {
        worst = loss;
        seed = i;
      }
    }
  }
  return groups;
}

}  // namespace

Condensed condense(const std::vector<Lab>& colors, const std::vector<double>& weights,
                   std::size_t limit) {
  Condensed result;
  if (colors.size() > limit) {
    result.groups = farthest_first(colors, weights, limit);
  } else {
    result.groups.resize(colors.size());
    std::iota(result.groups.begin(), result.groups.end(), 0);
  }
  std::vector<Lab> sums(limit);
  std::vector<double> totals(limit);
  for (std::size_t i = 0; i < colors.size(); ++i) {
    Lab& sum = sums[result.groups[i]];
    sum = {sum.l + weights[i] * colors[i].l, sum.a + weights[i] * colors[i].a,
           sum.b + weights[i] * colors[i].b};
    totals[result.groups[i]] += weights[i];
  }
  std::vector<std::size_t> order(limit), ranks(limit);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t x, std::size_t y) { return totals[x] > totals[y]; });
  for (const std::size_t group : order) {
    if (const double total = totals[group]; total > 0) {
      ranks[group] = result.colors.size();
      result.colors.push_back(
          {sums[group].l / total, sums[group].a / total, sums[group].b / total});
      result.weights.push_back(total);
    }
  }
  for (std::size_t& group : result.groups) {
    group = ranks[group];
  }
  return result;
}

}  // namespace colorhist::detail
