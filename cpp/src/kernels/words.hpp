// Gives colors their basic words. Every level gives the same words.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

struct WordKernels {
  /// Writes the values of ColorWord.
  void (*name)(LabPlanes colors, std::size_t count, Label* words);

  static const WordKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
