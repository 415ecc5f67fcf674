// What is stored to tell an image's copies from images that only look like it.
#pragma once

#include <cstdint>

namespace colorhist {

/// The luma of an image's content, without the margins, bars and text around it, squeezed into a
/// square. Plain bytes, safe to read in any pattern.
struct Miniature {
  static constexpr int kSide = 32;
  static constexpr int kTopLevel = 63;
  /// A pixel at distance d, in cells, counts in a cell by (1 - (d / kReach)²)³.
  static constexpr float kReach = 1.6F;

  /// Row by row, from 0 for the darkest to kTopLevel for the lightest. Each array has a quarter of
  /// the rows in its low six bits, and two bits of the last quarter, lowest first, in the others.
  std::uint8_t levels[3][kSide * kSide / 4];
  std::uint8_t contrast;  ///< The luma from the darkest to the lightest, from 0 to 255.
  std::uint8_t box[4];    ///< The content's left, top, right and bottom, in 255ths of the image.
  std::uint8_t shape;     ///< Its width, in 255ths of its width plus its height.
  std::uint8_t rough;     ///< Not 0 if it was made from a WindowMap, and so is speckled.
};

}  // namespace colorhist
