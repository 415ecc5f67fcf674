// The loops that compare descriptors. Of their arrays, only scores and colors need padding.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

// These repeat the sizes in colorhist/descriptor.hpp, which a kernel must not include.
constexpr std::size_t kLookBins = 32, kLookLevels = 4, kSketchBytes = 32;

/// In a Look, differences in lightness count this much, and bins are spheres of this radius.
constexpr float kLookLightness = 0.5F, kLookRadius = 8;

/// A Look's bins, unpacked.
struct LookBins {
  alignas(64) float l[kLookBins];
  float a[kLookBins], b[kLookBins], chroma[kLookBins], root[kLookBins];
  float weights[kLookLevels][kLookBins];
  std::size_t size;
};

struct MatchingKernels {
  /// From Look::colors and Look::weights; `size` is at most kLookBins.
  void (*unpack)(const void* colors, const void* weights, std::size_t size, LookBins& bins);

  /// The weighted correlation of each level with the same level, summed.
  float (*correlate)(const LookBins& x, const LookBins& y);

  /// Like ProximityKernels::density, but with the same bits at every level, and no pruning.
  void (*steady_density)(const ColorPlanes& points, const ColorPlanes& centers,
                         const float* weights, float radius, float* values);

  /// Adds each row of `rows` times its weight to `sums`, with the same bits at every level.
  void (*add_rows)(const float* rows, const float* weights, std::size_t count, std::size_t width,
                   float* sums);

  /// Minus the squared distance from `query` to each sketch.
  void (*score_sketches)(const void* query, const void* sketches, std::size_t count, float* scores);

  static const MatchingKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
