// CIEDE2000, for reporting small color differences. Everything else here measures with delta_e.
#pragma once

#include <cstddef>

#include "colorhist/color.hpp"

namespace colorhist {

/// The CIEDE2000 difference, with kL = kC = kH = 1.
double ciede2000(const Lab& x, const Lab& y);

/// The differences of `count` pairs of colors, each stored as L, a, b.
void ciede2000(const double* x, const double* y, std::size_t count, double* differences);

}  // namespace colorhist
