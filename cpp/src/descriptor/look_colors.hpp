// The colors of a thumbnail, as a Look sees them.
#pragma once

#include <array>

#include "descriptor/thumbnail.hpp"
#include "kernels/looks.hpp"

namespace colorhist::detail {

struct LookColors {
  /// For each landmark, how much of that color there is, on any scale.
  using Amounts = std::array<double, kLandmarkCount>;

  Amounts whole;
  Amounts subject;  ///< The colors of the center, less so the more the rim has them too.
  double lightness_variance;
};

/// `image` has at most kWorkingPixels that are visible.
LookColors measure_colors(const Thumbnail& image, float reach);

}  // namespace colorhist::detail
