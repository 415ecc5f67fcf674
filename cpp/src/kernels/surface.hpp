// How pixels differ from their surroundings: always the largest difference in any channel.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// For each channel, a + b x + c x² along a span.
struct Parabolas {
  float terms[3][3];
};

struct SurfaceKernels {
  /// The range of each pixel and its four neighbors, leaving out those with alpha 0. `rows` are the
  /// rows above, at and below the pixels; one pixel before and after is read from the middle one.
  void (*contrast)(const Pixel* const* rows, std::size_t count, std::int32_t* contrasts);

  /// Each pixel's difference from the expected color, which is clipped to 0 to 255.
  void (*deviation)(const Pixel* pixels, std::size_t count, const Parabolas& expected,
                    std::int32_t* deviations);

  static const SurfaceKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
