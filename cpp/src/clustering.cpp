#include "clustering.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "dispatch.hpp"
#include "kernels/proximity.hpp"
#include "ranking.hpp"

namespace colorhist::detail {
namespace {

// The paper's 10 pixels, as a share of its 384×256 images.
constexpr double kMinimumShare = 10.0 / 98304;

// More clusters than this cannot all reach the minimum share.
constexpr auto kMaxClusters = static_cast<std::size_t>(1 / kMinimumShare);

constexpr int kRulePasses = 4;
constexpr int kSettlingPasses = 4;

// Going through the points heaviest first, and starting a cluster at each that is far from all so
// far, needs no sort: it is the same as taking the heaviest point not yet covered, over and over.
// `keys` holds the share of each point that is still uncovered, and 0 for the others.
std::vector<Lab> seeds(const Cloud& points, std::vector<float>& keys, float reach,
                       std::size_t limit, const Execution& execution) {
  std::vector<float> peaks(round_up(points.groups(), kGroup));
  const auto heaviest_in = [&](std::size_t group) {
    const float* first = keys.data() + group * kGroup;
    return static_cast<std::size_t>(std::max_element(first, first + kGroup) - keys.data());
  };
  for (std::size_t group = 0; group < points.groups(); ++group) {
    peaks[group] = keys[heaviest_in(group)];
  }
  std::vector<Lab> found;
  auto group =
      static_cast<std::size_t>(std::max_element(peaks.begin(), peaks.end()) - peaks.begin());
  while (peaks[group] > 0 && found.size() < limit) {
    if (found.size() % 64 == 63) {
      checkpoint(execution);
    }
    const std::size_t seed = heaviest_in(group);
    found.push_back(points[seed]);
    group = kernels<ProximityKernels>().cover(points.planes(), points.boxes(), seed, reach,
                                              keys.data(), peaks.data());
  }
  return found;
}

}  // namespace

Means::Sum Means::total(std::size_t cluster) const {
  Sum total{};
  for (std::size_t copy = 0; copy < kCopies; ++copy) {
    for (std::size_t k = 0; k < total.size(); ++k) {
      total[k] += sums_[cluster * kCopies + copy][k];
    }
  }
  return total;
}

void Means::add(const Cloud& points, const std::vector<double>& weights, const Nearest& nearest,
                float reach) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double member = nearest.squares[i] <= reach;
    add(i, nearest.labels[i], points[i], weights[i] * member);
  }
}

Lab Means::mean(std::size_t cluster) const {
  const Sum sum = total(cluster);
  // Rounded as a Cloud rounds, so that the mean of one color is that color.
  const auto part = [&](std::size_t k) { return static_cast<float>(sum[k] / sum[3]); };
  return {part(0), part(1), part(2)};
}

std::vector<Lab> Means::survivors(double minimum) const {
  std::vector<Lab> centers;
  for (std::size_t cluster = 0; cluster < sums_.size() / kCopies; ++cluster) {
    if (const double size = weight(cluster); size > 0 && size >= minimum) {
      centers.push_back(mean(cluster));
    }
  }
  return centers;
}

Clustering assign(const Cloud& points, const std::vector<double>& weights, std::vector<Lab> centers,
                  const Execution& execution) {
  Nearest nearest;
  nearest.find(points, Cloud(centers), execution);
  Means means(centers.size());
  means.add(points, weights, nearest, std::numeric_limits<float>::max());
  Clustering result{{}, {}, std::move(nearest.labels)};
  std::vector<Label> places;
  for (std::size_t k = 0; k < centers.size(); ++k) {
    places.push_back(static_cast<Label>(result.centers.size()));
    if (means.weight(k) > 0) {
      result.centers.push_back(centers[k]);
      result.weights.push_back(means.weight(k));
    }
  }
  result.labels.resize(points.size());
  for (Label& label : result.labels) {
    label = places[label];
  }
  return result;
}

Clustering cluster(const Cloud& points, const std::vector<double>& weights, const Adaptive& rule,
                   const Execution& execution) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  // The slack keeps a cluster of exactly the minimum share, whatever the rounding.
  const double minimum = total * kMinimumShare * (1 - 1e-9);
  const auto radius = static_cast<float>(rule.radius * rule.radius);
  const float separation =
      std::max(radius * static_cast<float>(rule.separation * rule.separation), 1e-6F);

  std::vector<Lab> centers;
  Nearest nearest;
  nearest.squares.assign(points.size(), separation);
  std::vector<float> keys(points.padded_size());
  for (int pass = 0; pass < kRulePasses + kSettlingPasses; ++pass) {
    checkpoint(execution);
    if (!centers.empty()) {
      nearest.find(points, Cloud(centers), execution);
    }
    if (pass < kRulePasses) {
      const double scale = 1 / total;
      for (std::size_t i = 0; i < points.size(); ++i) {
        const float share = std::max(static_cast<float>(weights[i] * scale), 1e-30F);
        keys[i] = nearest.squares[i] >= separation ? share : 0.0F;
      }
      const std::vector<Lab> added =
          seeds(points, keys, separation, kMaxClusters - centers.size(), execution);
      if (!added.empty()) {
        centers.insert(centers.end(), added.begin(), added.end());
        nearest.find(points, Cloud(centers), execution);
      }
    }
    // The last passes count every point that started no cluster, as the histogram will.
    Means means(centers.size());
    means.add(points, weights, nearest, pass < kRulePasses ? radius : std::max(radius, separation));
    std::vector<Lab> moved = means.survivors(minimum);
    if (moved.empty()) {
      moved = means.survivors(0);
      centers = std::move(moved);
      break;
    }
    const bool settled = moved == centers;
    centers = std::move(moved);
    if (settled && pass >= kRulePasses) {
      break;
    }
  }
  return assign(points, weights, std::move(centers), execution);
}

Histogram cluster(const std::vector<Lab>& colors, const std::vector<double>& weights,
                  const Adaptive& rule, const Execution& execution) {
  const std::vector<std::uint32_t> order = spatial_order(colors, weights);
  Clustering result = cluster(Cloud(colors, order), pick(weights.data(), order), rule, execution);
  return Histogram(std::move(result.centers), std::move(result.weights)).ranked();
}

}  // namespace colorhist::detail
