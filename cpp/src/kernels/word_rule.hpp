// The rule that gives a color its basic word. It decides stored bytes. For kernel sources only.
//
// The hue circle is cut into sectors whose edges bend with lightness, and the warm sectors are cut
// again by lightness and chroma. Each edge is a polyline through a few knots.
#pragma once

#include "colorhist/contents.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

struct Knot {
  float x, y;
};

/// Level beyond the first and last knots.
template <int Count>
inline Floats polyline(Floats x, const Knot (&knots)[Count]) {
  Floats y = splat(knots[0].y);
  for (int i = 1; i < Count; ++i) {
    const Knot from = knots[i - 1], to = knots[i];
    y += (min(max(x, splat(from.x)), splat(to.x)) - from.x) * ((to.y - from.y) / (to.x - from.x));
  }
  return y;
}

/// The hue angle from 0 to 360, to within 0.1 degrees.
inline Floats hue_of(Floats a, Floats b) {
  const Floats x = abs(a), y = abs(b);
  const Floats t = min(x, y) / max(max(x, y), splat(1e-6F));
  Floats angle = t * (45.0F + (1.0F - t) * (14.02F + 3.8F * t));
  angle = y > x ? 90.0F - angle : angle;
  angle = a < 0.0F ? 180.0F - angle : angle;
  return b < 0.0F ? 360.0F - angle : angle;
}

inline Ints word(ColorWord value) { return splat(static_cast<std::int32_t>(value)); }

struct Polar {
  Floats l, chroma, hue;
  Floats saturation;  ///< Stays the same as a color dims.
};

/// Below this chroma a color has no hue to speak of. Bluish and yellowish grays still pass as gray
/// where equally strong greens and pinks do not, and near black all hues fade.
inline Floats neutral_chroma(const Polar& c) {
  constexpr Knot kByHue[] = {{20, 9},  {75, 10.5F},  {105, 15}, {135, 11},
                             {200, 9}, {265, 11.5F}, {310, 13}, {360, 9}};
  constexpr Knot kByLightness[] = {{2, 1.8F},  {10, 1.15F}, {25, 0.95F},
                                   {50, 1.1F}, {75, 1.05F}, {92, 0.82F}};
  return polyline(c.hue, kByHue) * polyline(c.l, kByLightness);
}

inline Ints neutral_word(const Polar& c) {
  const Ints light = c.l < 88.0F ? word(ColorWord::gray) : word(ColorWord::white);
  return c.l < 20.0F ? word(ColorWord::black) : light;
}

/// Light reds are pink, and dull ones take their `warm` word: orange or brown.
inline Ints red_sector_word(const Polar& c, Ints warm) {
  const Floats pink = polyline(c.hue, {{3, 38}, {15, 48}, {25, 56}, {40, 62}}) +
                      polyline(c.chroma, {{20, -3}, {40, 0}, {70, 5}});
  const Floats dull = polyline(c.hue, {{10, 0.3F}, {25, 0.55F}, {35, 0.87F}, {45, 1.1F}}) +
                      polyline(c.l, {{8, 0.6F}, {18, 0}, {38, 0}, {58, -0.3F}});
  const Ints dark = c.saturation > dull ? word(ColorWord::red) : warm;
  return c.l > pink ? word(ColorWord::pink) : dark;
}

/// Oranges and yellows that are dark or dull are brown, down to beige; paler yet, they are white.
inline Ints warm_word(const Polar& c) {
  const Floats yellow_hue = polyline(c.l, {{65, 83}, {90, 78}});
  const Floats least_l = polyline(c.hue, {{45, 43}, {55, 47}, {80, 64}, {100, 68}});
  const Floats least_chroma = polyline(c.l, {{50, 58}, {65, 46}, {75, 36}, {90, 17}, {96, 15}}) -
                              polyline(c.hue, {{45, 7}, {60, 0}});
  const Ints vivid = c.hue < yellow_hue ? word(ColorWord::orange) : word(ColorWord::yellow);
  const Ints dull = c.l < 90.0F ? word(ColorWord::brown) : word(ColorWord::white);
  return min(c.l - least_l, c.chroma - least_chroma) > 0.0F ? vivid : dull;
}

inline Ints word_of(Floats l, Floats a, Floats b) {
  const Floats chroma = sqrt(a * a + b * b), angle = hue_of(a, b);
  // The circle is opened inside blue, so that purple, pink and red lie side by side.
  const Floats hue = angle > 240.0F ? angle - 360.0F : angle;
  const Polar c{l, chroma, hue, chroma / max(l + 16.0F, splat(16.0F))};

  // Lab's blues turn toward purple as they saturate.
  const Floats purple = polyline(l, {{70, -66}, {90, -74}}) + 5.5F * c.saturation;
  const Floats red = polyline(l, {{20, 5}, {38, -8}, {48, -24}, {60, -35}, {85, -38}});
  const Floats orange =
      polyline(l, {{20, 42}, {35, 45}, {55, 45}, {70, 42}, {85, 55}, {92, 66}}) -
      polyline(chroma, {{35, 0}, {50, 4}, {65, 4}, {85, 0}}) * polyline(l, {{45, 0}, {53, 1}});
  const Floats green = polyline(l, {{25, 95}, {60, 94}, {72, 102}, {95, 110}}) +
                       polyline(chroma, {{12, 7}, {35, 0}});
  const Floats blue = polyline(l, {{40, 202}, {60, 196}, {85, 183}});

  const Ints warm = warm_word(c);
  Ints found = word(ColorWord::blue);
  found = hue >= purple ? word(ColorWord::purple) : found;
  found = hue >= red ? red_sector_word(c, warm) : found;
  found = hue >= orange ? warm : found;
  found = hue >= green ? word(ColorWord::green) : found;
  found = hue >= blue ? word(ColorWord::blue) : found;
  return chroma < neutral_chroma({l, chroma, angle, c.saturation}) ? neutral_word(c) : found;
}

}  // namespace
}  // namespace colorhist::detail
