// The cells of CoarseShares.
#pragma once

#include <array>

#include "color/shades.hpp"
#include "colorhist/contents.hpp"

namespace colorhist::detail {

CoarseShares make_coarse(const BinTable& bins);

/// For each cell, a box that holds all the colors that it counts.
const std::array<ColorBox, CoarseShares::kCells>& coarse_cells();

}  // namespace colorhist::detail
