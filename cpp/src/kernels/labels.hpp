// From colors to their places in a regular grid, numbered in C order.
#pragma once

#include "layout.hpp"

namespace colorhist::detail {

/// The box around the sRGB gamut, along L, a and b.
constexpr double kGamutLow[3] = {0, -86.18271642, -107.86016175};
constexpr double kGamutHigh[3] = {100, 98.23431189, 94.47797505};

/// `intervals` has three values, each from 1 to 256.
struct LabelKernels {
  void (*rgb)(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels);
  void (*hsv)(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels);
  void (*lab)(LabPlanes colors, std::size_t count, const int* intervals, Label* labels);
  /// Replaces each label by its entry in `table`.
  void (*look_up)(const Label* table, std::size_t count, Label* labels);

  static const LabelKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
