// Sums over colors that have the same bits at every level. Only colors need padding.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct SteadySumKernels {
  /// Like ProximityKernels::density, but with the same bits at every level, and no pruning.
  void (*steady_density)(const ColorPlanes& points, const ColorPlanes& centers,
                         const float* weights, float radius, float* values);

  /// Adds each row of `rows` times its weight to `sums`, with the same bits at every level.
  void (*add_rows)(const float* rows, const float* weights, std::size_t count, std::size_t width,
                   float* sums);

  static const SteadySumKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
