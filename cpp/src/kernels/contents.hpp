// Labels the windows of a WindowMap, and reads the shares of given colors from a BinTable.
#pragma once

#include "colorhist/contents.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

/// The colors within `tolerance` CIE94 units of any of the centers.
struct ColorBalls {
  struct Center {
    float l, a, b, chroma, root;  ///< `root` is the square root of the chroma.
  };
  const Center* centers;
  std::size_t count;
  float tolerance;
};

/// An image on its way through `sift`. Shares are from 0 to about kFullShare.
struct Sifted {
  std::uint32_t row;
  int slack;   ///< The share that may still turn out to be on the wrong side.
  int inside;  ///< The result: the share in the balls.
};

struct ContentKernels {
  /// Labels a row of windows, given the share of each bin in each: BinTable::kSize values a window.
  /// What a label leaves unsaid is owed to the windows beside and below it, as in Floyd-Steinberg
  /// dithering. `owed` has that much for `columns` + 1 windows, starts as zeros and is passed on
  /// from row to row. Every level gives the same labels.
  void (*label_windows)(const float* shares, int columns, float* owed, std::uint8_t* labels);

  /// For each image, the total share of the words whose bits are set. `images` needs no padding.
  void (*sum_words)(const WordShares* images, std::size_t count, std::uint32_t words, int* sums);

  /// Measures the share inside the balls for each of the images, and drops those that use up their
  /// slack, on pixels outside the balls if they are `wanted` and inside otherwise. Returns how many
  /// are left. Bins are read largest first, and most images drop out after a few.
  std::size_t (*sift)(const BinTable* tables, const ColorBalls& balls, bool wanted, Sifted* images,
                      std::size_t count);

  static const ContentKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
