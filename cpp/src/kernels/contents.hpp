// Labels the windows of a WindowMap, and reads the share of one color from a BinTable.
#pragma once

#include "colorhist/contents.hpp"
#include "layout.hpp"

namespace colorhist::detail {

/// The colors within `tolerance` CIE94 units of one.
struct ColorBall {
  float l, a, b;
  float tolerance;
};

struct ContentKernels {
  /// Labels a row of windows, given the share of each bin in each: BinTable::kSize values a window.
  /// What a label leaves unsaid is owed to the windows beside and below it, as in Floyd-Steinberg
  /// dithering. `owed` has that much for `columns` + 1 windows, starts as zeros and is passed on
  /// from row to row. Every level gives the same labels.
  void (*label_windows)(const float* shares, int columns, float* owed, std::uint8_t* labels);

  /// The share of the pixels inside the ball, from 0 to about kFullShare. Returns early, with less
  /// than `needed`, once it is clear that the share is less than that.
  float (*share_in)(const BinTable& bins, const ColorBall& ball, float needed);

  static const ContentKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
