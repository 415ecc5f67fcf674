// Pixels summed into the cells of a grid on the RGB cube. A photo of any size fills a few thousand
// cells, and clustering those costs less than reading the pixels. All sums are integers, so the
// cells do not depend on the order of the pixels.
#pragma once

#include <cstdint>
#include <vector>

#include "color/color_set.hpp"
#include "image/pixel_reader.hpp"

namespace colorhist::detail {

/// The cells that hold any weight, in an order that keeps similar colors together.
struct Cells {
  int bits;                            ///< The grid has 2^bits cells on a side.
  ColorSet colors;                     ///< Of each cell's mean pixel.
  std::vector<double> weights;         ///< In pixels.
  std::vector<std::uint32_t> numbers;  ///< As PixelKernels::cell_numbers gives them.
};

/// The coarsest grid (5 to 7 bits) on which colors this far apart never share a cell.
int cell_bits(double distance);

/// Throws if no pixel has any coverage.
Cells sum_cells(const PixelReader& reader, int bits, const Execution& execution);

/// The error for an image whose pixels are all hidden.
inline constexpr const char* kNothingVisible =
    "image has no visible pixels: all are fully transparent or masked out";

}  // namespace colorhist::detail
