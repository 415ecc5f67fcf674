// From colors to their places in a regular grid, numbered in C order.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// The box around the sRGB gamut, along L, a and b.
constexpr double kGamutLow[3] = {0, -86.18271642, -107.86016175};
constexpr double kGamutHigh[3] = {100, 98.23431189, 94.47797505};

/// A table of known colors has this many entries, which start as 0, and holds this many bins.
constexpr std::size_t kKnownColors = 1 << 18, kMostKnownBins = 1 << 24;

/// `intervals` has three values, each from 1 to 256.
struct LabelKernels {
  void (*rgb)(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels);
  void (*hsv)(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels);
  void (*lab)(LabPlanes colors, std::size_t count, const int* intervals, Label* labels);
  /// Replaces each label by its entry in `table`.
  void (*look_up)(const Label* table, std::size_t count, Label* labels);

  /// Labels the pixels whose colors are `known`. Lists the others and their places, and returns how
  /// many there are. Only `pixels` needs padding.
  std::size_t (*recall)(const Label* known, const Pixel* pixels, std::size_t count, Label* labels,
                        Pixel* others, std::uint32_t* places);
  /// Adds colors to `known`, in place of any that have the same entry.
  void (*remember)(const Pixel* colors, const Label* labels, std::size_t count, Label* known);

  static const LabelKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
