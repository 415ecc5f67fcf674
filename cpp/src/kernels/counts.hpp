// Adds a span of pixels to a table of sums.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// Pixel i is added at (label << shift) + offsets[i]. The offsets choose its window, and one of
/// several copies of each sum: neighbors often share a bin, and would wait for each other.
struct Slots {
  const std::int32_t* offsets;
  int shift;
};

struct CountKernels {
  void (*pixels)(const Label* labels, std::size_t count, Slots slots, std::uint32_t* sums);
  /// Labels the pixels too, as LabelKernels does, in time that the additions leave unused.
  using Unlabeled = void (*)(PackedPixels pixels, const int* intervals, std::size_t count,
                             Slots slots, std::uint32_t* sums);
  Unlabeled rgb_pixels, hsv_pixels;

  /// If `coverage` is null, each pixel has `full`.
  void (*coverage)(const Label* labels, const std::uint32_t* coverage, std::uint32_t full,
                   std::size_t count, Slots slots, std::int64_t* sums);
  void (*floats)(const Label* labels, const float* weights, std::size_t count, Slots slots,
                 double* sums);
  void (*doubles)(const Label* labels, const double* weights, std::size_t count, Slots slots,
                  double* sums);

  static const CountKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
