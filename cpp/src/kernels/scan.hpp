// What every scan over rows needs. Scores need padding.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct ScanKernels {
  /// Lists the positions of the scores that are at least `floor`, and returns how many there are.
  std::size_t (*select)(const float* scores, std::size_t count, float floor, std::uint32_t* found);

  /// Starts loading `size` bytes into the cache.
  void (*fetch)(const void* bytes, std::size_t size);

  static const ScanKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
