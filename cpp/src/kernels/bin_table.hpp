// Reads a stored BinTable into vectors. For kernel sources only.
#pragma once

#include "colorhist/contents.hpp"
#include "kernels/cie94.hpp"

namespace colorhist::detail {
namespace {

static_assert(BinTable::kSize % kLanes == 0);

inline Floats color_byte(const BinTable& bins, int first, int byte) {
  return convert<Floats>(channel(load(bins.colors + first), byte));
}

/// Bins `first`, `first` + 1 and so on.
inline Colors bin_colors(const BinTable& bins, int first) {
  return with_chroma(color_byte(bins, first, 0) * (1 / BinTable::kLightnessSteps),
                     color_byte(bins, first, 1) - 128.0F, color_byte(bins, first, 2) - 128.0F);
}

inline Floats bin_spreads(const BinTable& bins, int first) {
  return color_byte(bins, first, 3) * (1 / BinTable::kSpreadSteps);
}

/// From 0 to kFullShare.
inline Floats bin_shares(const BinTable& bins, int first) {
  return convert<Floats>(convert<Ints>(load<Vector<std::uint16_t, kLanes>>(bins.shares + first)));
}

}  // namespace
}  // namespace colorhist::detail
