// Finding a subject and naming its colors. Every level gives the same bits.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct SubjectKernels {
  /// Each pixel's largest second difference, across or down and in any channel, up to 255. Its four
  /// neighbors are read; rows are `width` apart.
  void (*bends)(const Pixel* pixels, std::ptrdiff_t width, std::size_t count, std::int32_t* bends);

  /// Each color's odds of each word, the likeliest at 1, in rows `stride` apart. `plain` has the
  /// words of WordKernels::name. `context` has a value for each column of kContextWeights.
  void (*word_odds)(LabPlanes colors, const Label* plain, const float* context, std::size_t count,
                    std::size_t stride, float* odds);

  static const SubjectKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
