// What is stored about an image as a whole.
#pragma once

#include <cstdint>

namespace colorhist {

/// Plain, little-endian bytes, safe to read in any pattern.
struct Facts {
  /// Of the upright image, in pixels. Both are 0 if unknown, as in an upgraded descriptor.
  std::uint32_t width, height;
  std::uint8_t lightness;     ///< The mean L, times 2.55.
  std::uint8_t colorfulness;  ///< The mean chroma, times 2.
  std::uint8_t hue;  ///< The hue that stands out: 0 on the a axis, 64 on the b axis, and on.
  std::uint8_t hue_strength;  ///< The part of `colorfulness` that is near that hue.
  std::uint8_t monochrome;    ///< Not 0 for shades of gray or of one faint tint, or sepia.
  /// Not 0 if the descriptor was upgraded or made from a preview: the image would give a better
  /// one.
  std::uint8_t provisional;
  std::uint8_t unused[2];
};

}  // namespace colorhist
