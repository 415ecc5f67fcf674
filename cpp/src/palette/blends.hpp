// Which of an image's bins are no colors of their own, but what its edges leave between two others.
#pragma once

#include <array>
#include <vector>

#include "palette/color_traits.hpp"

namespace colorhist::detail {

struct Bin {
  Lab lab;
  std::array<double, 3> rgb;
  double share;
  bool flat;
  bool thick = false;  ///< This and the next two are as in Traits.
  double contrast = 0, rim = 0;
  std::size_t peak = 0;  ///< Its heaviest point, and that point's part of it.
  double peak_part = 0;
};

/// `labels` has the bin of each point of the image.
std::vector<bool> find_blends(const std::vector<Bin>& bins, const ColorTraits& seen,
                              const std::vector<Label>& labels);

}  // namespace colorhist::detail
