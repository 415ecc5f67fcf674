// What is stored about which colors an image holds, and where. Searching for colors and for regions
// reads nothing else. The structs are plain, little-endian bytes, safe to read in any pattern.
#pragma once

#include <cstdint>

namespace colorhist {

enum class ColorWord : std::uint8_t {
  black,
  gray,
  white,
  red,
  orange,
  yellow,
  green,
  blue,
  purple,
  pink,
  brown
};
inline constexpr int kColorWords = 11;

/// The stored share of the whole image. Shares are rounded up, so that an image that is exactly a
/// quarter red has at least a quarter.
inline constexpr int kFullShare = 65535;

/// The share of the pixels that each color word names.
struct WordShares {
  std::uint16_t of[kColorWords];
};

/// The image's colors, largest first. Unused bins are all zero, as the last always is.
struct BinTable {
  static constexpr int kSize = 64;
  static constexpr float kLightnessSteps = 2.55F;  ///< In one unit of L.
  static constexpr float kSpreadSteps = 16;        ///< In one CIE94 unit.

  /// From the lowest byte: L, a + 128, b + 128, and the spread, which is the root mean square
  /// distance of the bin's pixels from its color.
  std::uint32_t colors[kSize];
  std::uint16_t shares[kSize];
};

/// A BinTable summed into fixed cells of lightness, chroma and hue, which rules out most images for
/// a color without reading their bins.
struct CoarseShares {
  static constexpr int kCells = 64;
  static constexpr int kUnit = 258;  ///< The share that 1 stands for. Shares are rounded up.

  std::uint8_t of[kCells];
};

/// A grid of about a thousand near-square windows, each labeled with one bin that occurs in it.
/// The labels are chosen so that every group of windows has close to its true mix of bins.
struct WindowMap {
  static constexpr int kMaxBlocks = 256;
  static constexpr int kEmpty = BinTable::kSize - 1;  ///< The label of a transparent window.

  /// In blocks of 2 by 2 windows.
  std::uint8_t columns, rows;
  /// Row by row. Each has four 6-bit labels, from the lowest bit: top left, top right, bottom left
  /// and bottom right.
  std::uint8_t blocks[kMaxBlocks][3];
};

}  // namespace colorhist
