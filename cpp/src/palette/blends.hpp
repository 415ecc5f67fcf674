// Which of a drawing's bins are no colors of their own, but what its edges leave between two
// others.
#pragma once

#include <vector>

#include "palette/color_traits.hpp"

namespace colorhist::detail {

struct Bin {
  Rgb color;
  bool fill;
  double share = 0;
  double calm = 0, rim = 0;  ///< As in Traits.
};

/// At least one of `bins` is no blend.
std::vector<bool> find_blends(std::vector<Bin> bins, const ColorTraits& seen);

}  // namespace colorhist::detail
