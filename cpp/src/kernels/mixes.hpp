// The first pass of a search by histogram.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// These repeat the sizes of a Mix, whose header a kernel must not include.
constexpr std::size_t kMixBins = 32, kMixBytes = 5 * kMixBins;

/// Mixes are estimated from a table with an entry for each value of the top 6 bits of blue, green
/// and red, in that order.
constexpr std::size_t kMixTableSize = 1 << 18;

struct MixKernels {
  /// For each Mix, the sum of its bins' entries in `table` times their weights' high bytes.
  /// A row is given up, and comes out below `floor`, once it would fall short even if all its
  /// unread bins had the entry `hope`.
  void (*score_mixes)(const std::uint8_t* table, std::uint32_t hope, const void* mixes,
                      std::size_t count, float floor, float* scores);

  static const MixKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
