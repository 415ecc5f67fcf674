// Conversions for single colors that need not be 8-bit, or inside the sRGB gamut.
#pragma once

#include <array>

#include "colorhist/color.hpp"

namespace colorhist::detail {

/// Linear R, G and B; outside 0 to 1 for a color that sRGB lacks.
std::array<double, 3> to_linear(const Lab& color);

bool in_gamut(const Lab& color);

/// The linear light of a sample value from 0 to 255. Exact at whole values.
inline float linear_light(const float* table, float value) {
  const int below = static_cast<int>(value);
  return table[below] + (value - static_cast<float>(below)) * (table[below + 1] - table[below]);
}

}  // namespace colorhist::detail
