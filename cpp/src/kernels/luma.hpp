// The pixel loops that make a Miniature. Every level gives the same bits.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// A rectangle of bytes. At least kLumaPadding more follow the last.
struct LumaView {
  const std::uint8_t* bytes;
  std::ptrdiff_t width, height, stride;
};

constexpr std::size_t kLumaPadding = 64;

struct LumaKernels {
  /// The luma of pixels that lie on a gray `ground`.
  void (*to_luma)(const Pixel* pixels, std::size_t count, int ground, std::uint8_t* luma);

  /// The highest value less the lowest, in each row or each column. `ranges` has kLumaPadding.
  void (*row_ranges)(const LumaView& view, std::uint8_t* ranges);
  void (*column_ranges)(const LumaView& view, std::uint8_t* ranges);

  /// How many values differ from the one below, but by no more than `most`.
  std::ptrdiff_t (*count_shaded)(const LumaView& view, int most);

  /// For each column, the sum of its values times their rows' weights.
  void (*sum_rows)(const LumaView& view, const float* weights, float* sums);

  static const LumaKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
