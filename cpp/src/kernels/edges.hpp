// How each pixel differs from its four neighbors.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct EdgeKernels {
  /// `rows` are the rows above, at and below the pixels; one pixel before and after is read from
  /// the middle one. A contrast is the widest range in any channel, without neighbors of alpha 0.
  /// A rim is 1 for a pixel that is nearly transparent or has such a neighbor, and else 0.
  void (*measure)(const Pixel* const* rows, std::size_t count, std::int32_t* contrasts,
                  std::int32_t* rims);

  static const EdgeKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
