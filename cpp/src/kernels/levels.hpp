// Reads a stored Miniature. For kernel sources only.
#pragma once

#include "colorhist/miniature.hpp"

namespace colorhist::detail {
namespace {

constexpr int kSide = Miniature::kSide;

inline void unpack_levels(const Miniature& __restrict miniature, float* __restrict levels) {
  constexpr int kQuarter = kSide * kSide / 4;
  const auto& bytes = miniature.levels;
  for (int i = 0; i < kQuarter; ++i) {
    const int first = bytes[0][i], second = bytes[1][i], third = bytes[2][i];
    levels[i] = static_cast<float>(first & 63);
    levels[kQuarter + i] = static_cast<float>(second & 63);
    levels[2 * kQuarter + i] = static_cast<float>(third & 63);
    levels[3 * kQuarter + i] = static_cast<float>(first >> 6 | second >> 6 << 2 | third >> 6 << 4);
  }
}

}  // namespace
}  // namespace colorhist::detail
