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

/// 8-bit colors as they lie in a caller's memory, `step` (3 or 4) bytes apart.
struct PackedPixels {
  const std::uint8_t* bytes;
  int step;
  bool bgr;
};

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

/// A box around each group: its middle and half its extent along L, a, b and chroma.
struct GroupBoxes {
  float* middle[4];
  float* half[4];
  float* root;  ///< The largest in the group.
};

/// The cell at `rank` along a Z curve through a cube with 2^bits cells on a side, as
/// x << 2 bits | y << bits | z. Static, so that kernels may call it.
static constexpr std::uint32_t z_order_cell(std::uint32_t rank, int bits) {
  std::uint32_t cell = 0;
  for (int bit = 0; rank != 0; ++bit, rank >>= 3) {
    cell |= ((rank >> 2 & 1) << 2 * bits | (rank >> 1 & 1) << bits | (rank & 1)) << bit;
  }
  return cell;
}

}  // namespace colorhist::detail
