// Conversions for single colors that need not be 8-bit, or inside the sRGB gamut.
#pragma once

#include <array>

#include "colorhist/color.hpp"

namespace colorhist::detail {

/// The linear light of an sRGB value, both from 0 to 1.
double decode_srgb(double value);

/// Linear R, G and B; outside 0 to 1 for a color that sRGB lacks.
std::array<double, 3> to_linear(const Lab& color);

bool in_gamut(const Lab& color);

/// The linear light of sample values from 0 to 255 in steps of 1 / kLightSteps.
constexpr int kLightSteps = 16;
const float* fine_light_table();

}  // namespace colorhist::detail
