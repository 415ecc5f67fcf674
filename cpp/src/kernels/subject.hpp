// Finding a subject and naming its colors. Every level gives the same bits.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct SubjectKernels {
  /// Each pixel's largest second difference, across or down and in any channel, up to 255. Its four
  /// neighbors are read; rows are `width` apart.
  void (*bends)(const Pixel* pixels, std::ptrdiff_t width, std::size_t count, std::int32_t* bends);

  static const SubjectKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
