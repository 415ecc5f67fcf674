#include "extract/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/dispatch.hpp"
#include "histogram/ranking.hpp"
#include "kernels/proximity.hpp"

namespace colorhist::detail {
namespace {

// The paper's 10 pixels, as a share of its 384×256 images. The slack keeps a cluster of exactly
// that share, whatever the rounding.
constexpr double kMinimumShare = 10.0 / 98304 * (1 - 1e-6);

// More clusters than this cannot all reach the minimum share.
constexpr auto kMaxClusters = static_cast<std::size_t>(1 / kMinimumShare);

// Going through the points heaviest first, and starting a cluster at each that is far from all so
// far, needs no sort: it is the same as taking the heaviest point not yet covered, over and over.
class Seeder {
 public:
  Seeder(const ColorSet& points, const std::vector<float>& shares)
      : points_(points), shares_(shares), peaks_(round_up(points.groups(), kGroup)) {
    for (std::size_t group = 0; group < points.groups(); ++group) {
      const float* first = &shares[group * kGroup];
      peaks_[group] = first[kernels<ProximityKernels>().largest(first, kGroup)];
    }
  }

  // Adds centers until every point is closer to one than the square root of `reach`.
  void extend(std::vector<Lab>& centers, float reach, const Execution& execution) const {
    const auto& run = kernels<ProximityKernels>();
    std::vector<float> keys = shares_, peaks = peaks_;
    const auto cover = [&](const ColorSet& from, std::size_t index) {
      if (index % 64 == 0) {
        checkpoint(execution);
      }
      run.cover(points_.planes(), points_.boxes(), from.planes(), index, reach, keys.data(),
                peaks.data());
    };
    const ColorSet known(centers);
    for (std::size_t k = 0; k < known.size(); ++k) {
      cover(known, k);
    }
    while (centers.size() < kMaxClusters) {
      const std::size_t start = run.largest(peaks.data(), peaks.size()) * kGroup;
      const std::size_t seed = start + run.largest(&keys[start], kGroup);
      if (keys[seed] == 0) {
        break;
      }
      centers.push_back(points_[seed]);
      cover(points_, seed);
    }
  }

 private:
  const ColorSet& points_;
  const std::vector<float>& shares_;
  std::vector<float> peaks_;
};

// The rule spends bins on the faint fringes of a photo's colors, where they lower the error least.
// Each of those moves into one of the clusters with the most error. A speck of its own color, far
// from the rest, stays.
void rebalance(const Points& points, std::vector<Lab>& centers, float separation,
               const Execution& execution) {
  constexpr double kFaint = 0.003;
  struct Load {
    double share = 0, error = 0, worst = 0;
    std::size_t worst_point = 0;
  };
  Nearest nearest;
  nearest.find(points.colors, ColorSet(centers), execution);
  std::vector<Load> loads(centers.size());
  for (std::size_t i = 0; i < points.weights.size(); ++i) {
    Load& load = loads[nearest.labels[i]];
    const double error = points.weights[i] * std::sqrt(nearest.squares[i]);
    load.share += points.weights[i];
    load.error += error;
    load.worst_point = error > load.worst ? i : load.worst_point;
    load.worst = std::max(error, load.worst);
  }
  std::vector<std::uint32_t> order(centers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t i, std::uint32_t j) {
    return std::tie(loads[j].error, i) < std::tie(loads[i].error, j);
  });
  auto crowded = order.begin();
  const double near = 1.5 * std::sqrt(separation);
  for (auto faint = order.end() - 1; faint > crowded; --faint) {
    const double share = loads[*faint].share;
    const auto takes_over = [&](std::uint32_t k) {
      return loads[k].share > share && delta_e(centers[k], centers[*faint]) < near;
    };
    // A split saves about a fifth of a cluster's error; the fringe's own grows by half of `near`.
    if (share < kFaint && 5 * share * near < 2 * loads[*crowded].error &&
        std::any_of(order.begin(), faint, takes_over)) {
      centers[*faint] = points.colors[loads[*crowded++].worst_point];
    }
  }
}

// One step toward the means, lengthened and with momentum, so that fewer passes are needed.
Lab hurried(const Lab& previous, const Lab& center, const Lab& mean) {
  const auto step = [&](double Lab::* axis) {
    return center.*axis + 1.5 * (mean.*axis - center.*axis) + 0.5 * (center.*axis - previous.*axis);
  };
  return {step(&Lab::l), step(&Lab::a), step(&Lab::b)};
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

void Means::add(const ColorSet& points, const std::vector<double>& weights, const Nearest& nearest,
                float reach) {
  const std::array<double, 2> counted = {0, 1};  // A branch here would be unpredictable.
  for (std::size_t i = 0; i < points.size(); ++i) {
    add(i, nearest.labels[i], points[i], weights[i] * counted[nearest.squares[i] <= reach]);
  }
}

Lab Means::mean(std::size_t cluster) const {
  const Sum sum = total(cluster);
  // Rounded as a ColorSet rounds, so that the mean of one color is that color.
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

Points thinned(const ColorSet& points, const std::vector<float>& shares, float reach) {
  // A run ends when its squared steps, over `reach`, and its shares, over this, add up to 1.
  constexpr float kRunShare = 0.004F;
  constexpr float kUnit = 1 << 16;
  const std::size_t size = points.size();
  const ColorPlanes from = points.planes();
  std::vector<std::int32_t> steps(size, static_cast<std::int32_t>(kUnit)), loads(size);
  for (std::size_t i = 1; i < size; ++i) {
    const float dl = from.l[i] - from.l[i - 1], da = from.a[i] - from.a[i - 1],
                db = from.b[i] - from.b[i - 1];
    const float scale = 1 + 0.015F * from.root[i] * from.root[i - 1];  // S_H: never below CIE94.
    const float step = (dl * dl + (da * da + db * db) / (scale * scale)) * (kUnit / reach);
    steps[i] = static_cast<std::int32_t>(std::min(step, kUnit));
  }
  std::transform(
      shares.begin(), shares.begin() + static_cast<std::ptrdiff_t>(size), loads.begin(),
      [](float share) { return static_cast<std::int32_t>(share * (kUnit / kRunShare)); });

  std::vector<std::uint32_t> runs(size);
  std::uint32_t count = 0;
  for (std::int32_t i = 0, used = 0; i < static_cast<std::int32_t>(size); ++i) {
    used += steps[i];
    const std::int32_t ends = used + loads[i] >= static_cast<std::int32_t>(kUnit) ? 1 : 0;
    used = (used & (ends - 1)) + loads[i];
    count += ends;
    runs[i] = count - 1;
  }
  std::vector<std::array<double, 4>> sums(count);
  for (std::size_t i = 0; i < size; ++i) {
    const double share = shares[i];
    std::array<double, 4>& sum = sums[runs[i]];
    sum = {sum[0] + share * from.l[i], sum[1] + share * from.a[i], sum[2] + share * from.b[i],
           sum[3] + share};
  }
  Points joined{ColorSet(count), std::vector<double>(count)};
  for (std::size_t i = 0; i < count; ++i) {
    const double inverse = 1 / sums[i][3];
    joined.colors.set(i, {sums[i][0] * inverse, sums[i][1] * inverse, sums[i][2] * inverse});
    joined.weights[i] = sums[i][3];
  }
  joined.colors.prepare(count);
  return joined;
}

std::vector<float> padded_shares(const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  // The inverse of a subnormal total would be infinite.
  const double lift = total < 1e-300 ? 0x1p500 : 1, scale = 1 / (total * lift);
  std::vector<float> shares(round_up(weights.size(), kGroup));
  std::transform(weights.begin(), weights.end(), shares.begin(), [lift, scale](double weight) {
    return std::max(static_cast<float>(weight * lift * scale), 1e-30F);
  });
  return shares;
}

void settle(const Points& points, std::vector<Lab>& centers, const Settling& settling,
            const Execution& execution) {
  std::vector<Lab> previous = centers;
  std::vector<double> weights = points.weights;
  Nearest nearest;
  for (int pass = 1; pass <= settling.passes; ++pass) {
    checkpoint(execution);
    nearest.find(points.colors, ColorSet(centers), execution);
    Means means(centers.size());
    // Weiszfeld's step toward a median, softened so that a point at the center cannot hold it.
    for (std::size_t i = 0, end = settling.medians ? weights.size() : 0; i < end; ++i) {
      weights[i] = points.weights[i] / std::sqrt(nearest.squares[i] + 2);
    }
    means.add(points.colors, weights, nearest, settling.reach);
    bool moved = false;
    for (std::size_t k = 0; k < centers.size(); ++k) {
      const Lab mean = means.weight(k) > 0 ? means.mean(k) : previous[k];
      moved |= !(mean == centers[k]);
      const Lab next = pass == settling.passes || means.weight(k) == 0
                           ? mean
                           : hurried(previous[k], centers[k], mean);
      previous[k] = std::exchange(centers[k], next);
    }
    if (!moved) {
      centers = std::move(previous);
      return;
    }
  }
}

Clustering assign(const ColorSet& points, const std::vector<double>& weights,
                  std::vector<Lab> centers, const Execution& execution) {
  Nearest nearest;
  nearest.find(points, ColorSet(centers), execution);
  nearest.labels.resize(points.size());
  std::vector<std::array<double, 4>> parts(centers.size());  // In turns, as in Means.
  for (std::size_t i = 0; i < points.size(); ++i) {
    parts[nearest.labels[i]][i % 4] += weights[i];
  }
  Clustering result{{}, {}, std::move(nearest.labels)};
  std::vector<Label> places;
  for (std::size_t k = 0; k < centers.size(); ++k) {
    places.push_back(static_cast<Label>(result.centers.size()));
    if (const double total = std::accumulate(parts[k].begin(), parts[k].end(), 0.0); total > 0) {
      result.centers.push_back(centers[k]);
      result.weights.push_back(total);
    }
  }
  if (result.centers.size() < centers.size()) {
    for (Label& label : result.labels) {
      label = places[label];
    }
  }
  return result;
}

Clustering cluster(const ColorSet& points, const std::vector<double>& weights, const Adaptive& rule,
                   const Execution& execution, Passes passes) {
  const auto radius = static_cast<float>(rule.radius * rule.radius);
  const float separation =
      std::max(radius * static_cast<float>(rule.separation * rule.separation), 1e-6F);
  const std::vector<float> shares = padded_shares(weights);
  const Seeder seeder(points, shares);
  const Points few = thinned(points, shares, std::min(2 * radius, separation));

  std::vector<Lab> centers;
  Nearest nearest;
  for (int pass = 0; pass < passes.rule; ++pass) {
    seeder.extend(centers, separation, execution);
    nearest.find(few.colors, ColorSet(centers), execution);
    Means means(centers.size());
    means.add(few.colors, few.weights, nearest, radius);
    std::vector<Lab> moved = means.survivors(kMinimumShare);
    if (moved.empty() || moved == centers) {
      break;
    }
    centers = std::move(moved);
  }
  // A drawing has few points for each bin, and no fringes.
  if (passes.rebalancing && points.size() > 8 * centers.size()) {
    rebalance(few, centers, separation, execution);
  }
  // The histogram will count the points between the radius and the separation, so they get a say.
  settle(few, centers, {passes.settling, std::max(radius, separation), /*medians=*/false},
         execution);
  return assign(points, weights, std::move(centers), execution);
}

Histogram cluster(const std::vector<Lab>& colors, const std::vector<double>& weights,
                  const Adaptive& rule, const Execution& execution) {
  const std::vector<std::uint32_t> order = spatial_order(colors, weights);
  Clustering result =
      cluster(ColorSet(colors, order), pick(weights.data(), order), rule, execution);
  return Histogram(std::move(result.centers), std::move(result.weights)).ranked();
}

}  // namespace colorhist::detail
