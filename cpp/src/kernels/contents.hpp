// Labels the windows of a WindowMap, and adds up the shares of words.
#pragma once

#include "colorhist/contents.hpp"
#include "colorhist/subject.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

struct ContentKernels {
  /// Labels a row of windows, given the share of each bin in each: BinTable::kSize values a window.
  /// What a label leaves unsaid is owed to the windows beside and below it, as in Floyd-Steinberg
  /// dithering. `owed` has that much for `columns` + 1 windows, starts as zeros and is passed on
  /// from row to row. Every level gives the same labels.
  void (*label_windows)(const float* shares, int columns, float* owed, std::uint8_t* labels);

  /// For each image, the total share of the words whose bits are set, of which there is one at
  /// least. `images` needs no padding.
  void (*sum_words)(const WordShares* images, std::size_t count, std::uint32_t words, int* sums);
  void (*sum_subject_words)(const Subject* images, std::size_t count, std::uint32_t words,
                            int* sums);

  static const ContentKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
