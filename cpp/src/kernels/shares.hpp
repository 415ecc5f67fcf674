// Bin-by-bin sums over two rows of shares, whose length is a multiple of kPadding.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct ShareKernels {
  using Sum = double (*)(const double* g, const double* h, std::size_t count);

  Sum absolute;  ///< Of |g - h|.
  Sum squared;   ///< Of (g - h)².
  Sum mixture;   ///< Of (g + h) ln(g + h), with 0 ln 0 = 0.

  static const ShareKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
