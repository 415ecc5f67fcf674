// CIEDE2000, as Sharma, Wu and Dalal (2005) state it. For kernel sources only.
//
// Hues are unit vectors in place of angles, which leaves three functions to compute by series.
#pragma once

#include "kernels/cie94.hpp"

namespace colorhist::detail {
namespace {

constexpr double kDegree = 3.141592653589793 / 180;

template <class V>
struct Hue {
  V cos, sin;
};
constexpr Hue<double> kMinus30Degrees{0.8660254037844386, -0.5};
constexpr Hue<double> k6Degrees{0.9945218953682733, 0.10452846326765347};
constexpr Hue<double> kMinus63Degrees{0.4539904997395468, -0.8910065241883679};
constexpr Hue<double> kMinus275Degrees{0.08715574274765817, 0.9961946980917455};

template <class V>
inline Hue<Doubles> turned(const Hue<Doubles>& hue, const Hue<V>& by) {
  return {hue.cos * by.cos - hue.sin * by.sin, hue.sin * by.cos + hue.cos * by.sin};
}

inline Doubles length(Doubles a, Doubles b) { return sqrt(a * a + b * b); }

/// A gray gets (0, 0).
inline Hue<Doubles> hue_of(Doubles a, Doubles b, Doubles chroma) {
  const Doubles inverse = 1.0 / max(chroma, splat(1e-150));
  return {a * inverse, b * inverse};
}

/// In radians, for angles up to 140 degrees either way.
inline Doubles angle_of(const Hue<Doubles>& hue) {
  Doubles tangent = hue.sin / (1.0 + hue.cos);  // of half the angle, and then of an eighth
  for (int k = 0; k < 2; ++k) {
    tangent = tangent / (1.0 + sqrt(1.0 + tangent * tangent));
  }
  Doubles series{};
  for (int k = 13; k > 0; k -= 2) {
    series = 1.0 / k - series * (tangent * tangent);
  }
  return 8.0 * tangent * series;
}

/// e^-x for x from 0 to 32, as the 64th power of a short series.
inline Doubles decay(Doubles x) {
  Doubles power = splat(1.0);
  for (int k = 6; k > 0; --k) {
    power = 1.0 - power * (x * (1.0 / (64 * k)));
  }
  for (int k = 0; k < 6; ++k) {
    power = power * power;
  }
  return power;
}

/// For up to 60 degrees, given in radians.
inline Doubles sine(Doubles x) {
  Doubles series = splat(1.0);
  for (int k = 12; k > 0; k -= 2) {
    series = 1.0 - series * (x * x * (1.0 / (k * (k + 1))));
  }
  return x * series;
}

/// The root of C^7 / (C^7 + 25^7).
inline Doubles vividness(Doubles chroma) {
  const Doubles c = chroma * (1.0 / 25), cube = c * c * c, seventh = cube * cube * c;
  return sqrt(seventh / (seventh + 1.0));
}

/// T, which scales the hue difference.
inline Doubles hue_weight(const Hue<Doubles>& hue) {
  const Hue<Doubles> twice = turned(hue, hue);
  return 1.0 - 0.17 * turned(hue, kMinus30Degrees).cos + 0.24 * twice.cos +
         0.32 * turned(turned(twice, hue), k6Degrees).cos -
         0.20 * turned(turned(twice, twice), kMinus63Degrees).cos;
}

/// sin(2Δθ), which tilts the tolerances of blues. It is under 1e-13 from 0 to 135 degrees.
inline Doubles blue_tilt(const Hue<Doubles>& hue) {
  const Doubles steps = angle_of(turned(hue, kMinus275Degrees)) * (1 / (25 * kDegree));
  return min(hue.sin, hue.sin + hue.cos) >= 0.0 ? Doubles{}
                                                : sine(60 * kDegree * decay(steps * steps));
}

inline Doubles ciede2000_squared(const ColorLanes<Doubles>& x, const ColorLanes<Doubles>& y) {
  const Doubles stretch = 1.5 - 0.5 * vividness(0.5 * (x.chroma + y.chroma));
  const Doubles c1 = length(x.a * stretch, x.b), c2 = length(y.a * stretch, y.b);
  const Hue<Doubles> h1 = hue_of(x.a * stretch, x.b, c1), h2 = hue_of(y.a * stretch, y.b, c2);

  // Between opposite hues, the way from x to y is the one that does not pass 0 degrees.
  const Doubles cross = x.a * y.b - y.a * x.b;
  const Doubles way = cross != 0.0 ? cross : (x.b != 0.0 ? x.b : x.a);
  const Doubles sign = way < 0.0 ? splat(-1.0) : splat(1.0);
  // The sum and the turned chord both point at the mean hue, and never vanish together.
  const Doubles chord_a = h2.cos - h1.cos, chord_b = h2.sin - h1.sin;
  const Doubles a = h1.cos + h2.cos + sign * chord_b, b = h1.sin + h2.sin - sign * chord_a;
  const Hue<Doubles> hue = hue_of(a, b, length(a, b));

  const Doubles chroma = 0.5 * (c1 + c2), l = 0.5 * (x.l + y.l) - 50.0;
  const Doubles dl = (y.l - x.l) / (1.0 + 0.015 * l * l / sqrt(20.0 + l * l));
  const Doubles dc = (c2 - c1) / (1.0 + kChromaWeight * chroma);
  const Doubles dh = sign * sqrt(c1 * c2 * (chord_a * chord_a + chord_b * chord_b)) /
                     (1.0 + kHueWeight * chroma * hue_weight(hue));
  return dl * dl + dc * dc + dh * dh - 2.0 * vividness(chroma) * blue_tilt(hue) * dc * dh;
}

}  // namespace
}  // namespace colorhist::detail
