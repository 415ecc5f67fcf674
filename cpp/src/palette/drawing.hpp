// The parts of a drawing: fills, then strokes and shading, with blends along the edges between
// them.
#pragma once

#include <cstdint>
#include <vector>

#include "palette/color_traits.hpp"

namespace colorhist::detail {

enum class Role : std::uint8_t {
  shade,  ///< A range of colors, as all of a photo's are.
  fill,   ///< One flat color.
  stray,  ///< Along the rim of a cut-out, where rounding and the old backdrop make up colors.
  blend,
};

struct Parts {
  Clustering bins;          ///< Their weights are shares.
  std::vector<Role> roles;  ///< Of each bin.
};

/// Adaptive bins after one pass, which is enough for what will be joined and moved anyway.
inline Clustering rough_bins(const Points& points, const Execution& execution) {
  constexpr Passes kOnePass{/*rule=*/1, /*settling=*/0};
  return cluster(points.colors, points.weights, Adaptive{}, execution, kOnePass);
}

/// A drawing's fills, and adaptive bins of all else. `shares` are those of its points.
Parts parts_of_drawing(const ColorTraits& seen, const std::vector<float>& shares,
                       const Execution& execution);

}  // namespace colorhist::detail
