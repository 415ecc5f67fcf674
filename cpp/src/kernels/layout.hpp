// The plain data that kernels exchange with the rest of the core.
//
// Kernels work in whole vectors, and have no loop for a remainder. Unless a kernel says otherwise,
// every array that it takes must have room for kPadding values past its end.
#pragma once

#include <cstddef>
#include <cstdint>

namespace colorhist::detail {

constexpr std::size_t kPadding = 32;

/// How far rounding may have carried a float sample outside 0 to 1.
constexpr float kFloatSlack = 1e-4F;

/// Red in the lowest byte, then green, blue and alpha.
using Pixel = std::uint32_t;

/// A bin's number, or kHidden for a pixel that is masked or fully transparent.
using Label = std::int32_t;
constexpr Label kHidden = -1;

struct LabPlanes {
  float* l;
  float* a;
  float* b;
};

/// Lab colors with the terms of CIE94 that depend on one color only.
struct ColorPlanes {
  float* l;
  float* a;
  float* b;
  float* chroma;
  float* root;  ///< The square root of the chroma.
  std::size_t size;
};

/// Colors are handled in groups of this many, so that far groups can be skipped whole.
constexpr std::size_t kGroup = 32;

/// A box around each group: its middle and half its extent along L, a and b.
struct GroupBoxes {
  float* middle[3];
  float* half[3];
  float* root;  ///< The largest in the group.
};

}  // namespace colorhist::detail
