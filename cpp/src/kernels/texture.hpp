// The pixel loops of describe(). Every level gives the same bits.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// An image as planes of `size` values, with rows `stride` apart. The two values after each row,
/// and two rows above and below the image, must be readable and have no cover. A neighbor's
/// difference from a pixel counts in proportion to its cover, so borders need no code of their own.
struct TexturePlanes {
  float* luma;  ///< 0 to 255, like the two opponent channels' ranges on either side of 0.
  float* red_green;
  float* yellow_blue;
  float* cover;  ///< Alpha, from 0 to 1.
  std::ptrdiff_t stride;
  std::size_t size;
};

/// A measure is placed on a logarithmic scale of four levels, in steps from 0 to kLastStep.
constexpr int kStepsPerLevel = 5, kLastStep = 3 * kStepsPerLevel, kSteps = kLastStep + 1;

struct TextureKernels {
  /// Adds `weight` times each of the pixels' bytes to `sums`, and times `coverage` if not null.
  void (*add_pixels)(const Pixel* pixels, const std::uint32_t* coverage, std::size_t count,
                     float weight, float* sums);

  /// From such sums to pixels, with alpha 255 where the last sum is `most`. Returns whether all
  /// are opaque. `sums` needs no padding.
  bool (*round_pixels)(const float* sums, std::size_t count, float most, Pixel* pixels);

  void (*split)(const Pixel* pixels, const TexturePlanes& planes);

  /// A bit for each neighbor that is brighter than the pixel, clockwise from the one above; and the
  /// neighbors' mean difference from the pixel, times its cover.
  void (*patterns)(const TexturePlanes& planes, Label* codes, float* contrasts);

  /// The step of the luma gradient, times kSteps, plus the step of the color gradient.
  void (*edges)(const TexturePlanes& planes, Label* steps);

  static const TextureKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
