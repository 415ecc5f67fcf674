#include "palette/drawing.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "palette/blends.hpp"

namespace colorhist::detail {
namespace {

// Fills this far apart, in CIE94 units, look different side by side.
constexpr double kFillsDiffer = 4;
// A fill is a peak of plain pixels. Within kCore units, which hold JPEG's noise, it has kPeak times
// as many as from there to kShell. A gradient has about as many.
constexpr double kCore = 2.5;
constexpr double kShell = 6;
constexpr double kPeak = 3;
// A smaller share can be flat by chance.
constexpr double kLeastFill = 2e-4;
// Enough for the most fills that a palette holds, and the blends that look like them.
constexpr std::size_t kMostFills = 32;
// After this many peaks that are none, the rest is shading, and not worth the time.
constexpr int kMostMisses = 6;
// A stray bin lies mostly along the rim, and is too small to be an outline.
constexpr double kStrayRim = 0.5;
constexpr double kStrayShare = 0.02;

std::vector<Lab> find_fills(const ColorTraits& seen, const std::vector<float>& shares) {
  const ColorSet& colors = seen.points.colors;
  std::vector<double> plain(colors.size());
  for (std::size_t i = 0; i < plain.size(); ++i) {
    plain[i] = shares[i] * (seen.traits[i].exact ? 1 : seen.traits[i].calm);
  }
  std::vector<double> untried = plain;
  std::vector<Lab> fills;
  Nearest nearest;
  for (int misses = 0; misses < kMostMisses && fills.size() < kMostFills;) {
    const auto peak = static_cast<std::size_t>(std::max_element(untried.begin(), untried.end()) -
                                               untried.begin());
    if (untried[peak] < kLeastFill) {
      break;
    }
    nearest.find(colors, ColorSet(std::vector<Lab>{colors[peak]}));
    Means core(1);
    double shell = 0;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (const double square = nearest.squares[i]; square < kShell * kShell) {
        core.add(i, 0, colors[i], square < kCore * kCore ? plain[i] : 0);
        // An exact color nearby is another fill, and no sign of a gradient.
        shell += square < kCore * kCore || seen.traits[i].exact ? 0 : plain[i];
        untried[i] = square < kFillsDiffer * kFillsDiffer ? 0 : untried[i];
      }
    }
    if (core.weight(0) > kPeak * shell) {
      fills.push_back(seen.traits[peak].exact ? colors[peak] : core.mean(0));
    } else {
      ++misses;
    }
  }
  return fills;
}

// The fills come first, with the points that look like them. The weights are left to the caller.
Clustering bins_around(std::vector<Lab> fills, const Points& points, const Execution& execution) {
  if (fills.empty()) {
    return rough_bins(points, execution);
  }
  Nearest nearest;
  nearest.find(points.colors, ColorSet(fills), execution);
  Clustering bins{std::move(fills), {}, std::move(nearest.labels)};
  bins.labels.resize(points.weights.size());
  Points rest{ColorSet(points.weights.size()), {}};
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < points.weights.size(); ++i) {
    if (nearest.squares[i] >= kFillsDiffer * kFillsDiffer) {
      rest.colors.set(places.size(), points.colors[i]);
      rest.weights.push_back(points.weights[i]);
      places.push_back(i);
    }
  }
  if (!places.empty()) {
    rest.colors.prepare(places.size());
    const Clustering shades = rough_bins(rest, execution);
    for (std::size_t i = 0; i < places.size(); ++i) {
      bins.labels[places[i]] = static_cast<Label>(bins.centers.size() + shades.labels[i]);
    }
    bins.centers.insert(bins.centers.end(), shades.centers.begin(), shades.centers.end());
  }
  return bins;
}

}  // namespace

Parts parts_of_drawing(const ColorTraits& seen, const std::vector<float>& shares,
                       const Execution& execution) {
  const std::vector<Lab> fills = find_fills(seen, shares);
  Parts parts{bins_around(fills, seen.points, execution), {}};
  std::vector<Bin> bins;
  bins.reserve(parts.bins.centers.size());
  for (const Lab& center : parts.bins.centers) {
    // Never 0, though a fill may have lost all its points to those around it.
    bins.push_back({to_rgb(center), bins.size() < fills.size(), std::numeric_limits<float>::min()});
  }
  for (std::size_t i = 0; i < seen.traits.size(); ++i) {
    Bin& bin = bins[parts.bins.labels[i]];
    bin.share += shares[i];
    bin.calm += shares[i] * seen.traits[i].calm;
    bin.rim += shares[i] * seen.traits[i].rim;
  }
  for (Bin& bin : bins) {
    bin.calm /= bin.share;
    bin.rim /= bin.share;
  }
  const std::vector<bool> blends = find_blends(bins, seen);
  parts.bins.weights.resize(bins.size());
  for (std::size_t k = 0; k < bins.size(); ++k) {
    const bool stray = bins[k].rim > kStrayRim && bins[k].share < kStrayShare;
    parts.bins.weights[k] = bins[k].share;
    parts.roles.push_back(blends[k]      ? Role::blend
                          : stray        ? Role::stray
                          : bins[k].fill ? Role::fill
                                         : Role::shade);
  }
  return parts;
}

}  // namespace colorhist::detail
