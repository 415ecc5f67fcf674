// Many colors ("points") against a set of bins ("centers") under CIE94: which center is nearest,
// which points a center covers, and how much the centers overlap each point.
//
// CIE94 is no metric, so the triangle inequality cannot prune. A box can. Since S_H <= S_C, the
// distance is least when ΔL and Δa² + Δb² are as small as the box allows, as much of the latter as
// it allows is chroma and not hue, and both scales are those of its most colorful point.
// Pruning changes no result.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct ProximityKernels {
  /// Given L, a and b, pads the last group with copies of the last color and fills in the rest.
  void (*prepare)(const ColorPlanes& points, const GroupBoxes& boxes);

  /// The nearest center to each point of groups `first` to `last` - 1, the first of equals, and its
  /// squared distance. `scratch` holds a value for each center. Every level gives the same bits.
  void (*nearest)(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
                  std::size_t last, const ColorPlanes& centers, float* scratch, Label* labels,
                  float* squares);

  /// Zeroes the keys of the points whose squared distance to center `index` is under `reach`, and
  /// keeps `peaks`, each group's largest key, up to date. Padding must be 0 in both.
  void (*cover)(const ColorPlanes& points, const GroupBoxes& boxes, const ColorPlanes& centers,
                std::size_t index, float reach, float* keys, float* peaks);

  /// The position of the first of the largest values; `count` is a multiple of kGroup.
  std::size_t (*largest)(const float* values, std::size_t count);

  /// For each point of groups `first` to `last` - 1, the sum of each center's weight times its
  /// overlap with the point. `values` starts at group `first`.
  void (*density)(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
                  std::size_t last, const ColorPlanes& centers, const float* weights, float radius,
                  float* values);

  /// The sum of that density times `point_weights`, whose padding must be 0.
  double (*correlate)(const ColorPlanes& points, const GroupBoxes& boxes, std::size_t first,
                      std::size_t last, const float* point_weights, const ColorPlanes& centers,
                      const float* weights, float radius);

  static const ProximityKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
