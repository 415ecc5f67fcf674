// How the backdrop's model compares pixels: by the largest difference in any channel.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "colorhist/color.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

/// Red, green, blue or alpha.
inline int byte_of(Pixel pixel, int channel) {
  return static_cast<int>(pixel >> 8 * channel & 255);
}

inline Rgb rgb_of(Pixel pixel) {
  const auto byte = [pixel](int k) { return static_cast<std::uint8_t>(byte_of(pixel, k)); };
  return {byte(0), byte(1), byte(2)};
}

inline int difference(Pixel p, Pixel q) {
  const auto apart = [&](int k) { return std::abs(byte_of(p, k) - byte_of(q, k)); };
  return std::max(std::max(apart(0), apart(1)), apart(2));
}

/// How much longer the way from one color to another is by way of a third: 0 if that is a blend.
inline int detour(Pixel from, Pixel by, Pixel to) {
  return difference(from, by) + difference(by, to) - difference(from, to);
}

inline int light_of(Pixel pixel) {
  return byte_of(pixel, 0) + byte_of(pixel, 1) + byte_of(pixel, 2);
}

inline int chroma_of(Pixel pixel) { return difference(pixel, (pixel >> 8 & 0xffff) | pixel << 16); }

/// `color` in the light that makes it most like `other`. A gray in other light could be any gray
/// thing, so the light may change only as far as the color is saturated.
inline Pixel relit(Pixel color, Pixel other) {
  constexpr float kFreedom = 0.8F;
  const int r = byte_of(color, 0), g = byte_of(color, 1), b = byte_of(color, 2);
  const float range = kFreedom * static_cast<float>(chroma_of(color)) / std::max({r, g, b, 1});
  const float light = std::clamp(static_cast<float>(light_of(other)) / std::max(r + g + b, 1),
                                 1 - range, 1 + range);
  const auto lit = [&](int v) { return static_cast<Pixel>(std::min(v * light + 0.5F, 255.0F)); };
  return lit(r) | lit(g) << 8 | lit(b) << 16;
}

}  // namespace colorhist::detail
