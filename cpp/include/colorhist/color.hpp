// Colors, and the distance between them. Pixels are sRGB; all arithmetic is in CIELAB (D65).
#pragma once

#include <cstddef>
#include <cstdint>

#include "colorhist/execution.hpp"
#include "colorhist/image.hpp"

namespace colorhist {

struct Rgb {
  std::uint8_t r = 0, g = 0, b = 0;
};

/// L runs from 0 to 100; a and b stay within about -108 to 99 for sRGB colors.
struct Lab {
  double l = 0, a = 0, b = 0;
};

inline bool operator==(const Lab& x, const Lab& y) {
  return x.l == y.l && x.a == y.a && x.b == y.b;
}

Lab to_lab(Rgb color);

/// The nearest 8-bit color; channels outside the sRGB gamut are clipped.
Rgb to_rgb(const Lab& color);

/// Writes L, a, b for each pixel, row by row, to `lab` (3 * width * height values).
/// Alpha is ignored. 16-bit and float samples keep their precision.
void to_lab(const ImageView& image, float* lab, const Execution& execution = {});

/// The symmetric CIE94 distance, which scales by the geometric mean of the two chromas.
double delta_e(const Lab& x, const Lab& y);

/// The distances between `count` pairs of colors, each stored as L, a, b.
void delta_e(const float* x, const float* y, std::size_t count, float* distances);
void delta_e(const double* x, const double* y, std::size_t count, double* distances);

}  // namespace colorhist
