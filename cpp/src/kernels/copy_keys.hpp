// The first pass of a search for copies. Every level gives the same bits.
#pragma once

#include "colorhist/miniature.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

constexpr int kKeyWaves = 7;  ///< Along each axis, the constant one included.
constexpr int kKeySize = kKeyWaves * kKeyWaves - 1;

/// Small enough that two products with a table's bytes fit in 16 bits.
constexpr int kKeyNorm = 96;

/// The lowest terms of the cosine transform of a window, row by row, without the mean. Their norm
/// is kKeyNorm, or 0 if the window is blank.
struct CopyKey {
  std::int8_t terms[kKeySize];
};

/// The waves over a stretch of one axis, at each of the miniature's cells.
struct Waves {
  int first, last;  ///< They are 0 before the first cell, and from the last on.
  float at[Miniature::kSide][kKeyWaves + 1];
};

/// The numbers of a window's Waves.
struct Window {
  std::uint8_t across, down;
};

/// Keys side by side, two terms at a time, each plus 128.
struct alignas(64) KeyBlock {
  static constexpr std::size_t kRows = 32;
  std::uint8_t pairs[kKeySize / 2][kRows][2];
};

/// Keys are scored this many at once, so that each block is read once for all of them.
constexpr std::size_t kKeysAtOnce = 4;

struct CopyKeyKernels {
  /// `gains` scales each term, in rows of kKeyWaves + 1. Sort `windows` by `down` for speed.
  void (*make_keys)(const Miniature& miniature, const Waves* waves, const float* gains,
                    const Window* windows, std::size_t count, CopyKey* keys);

  /// For each of the keys, its products with all the rows of `count` blocks, and the highest.
  void (*score_keys)(const CopyKey* const* keys, const KeyBlock* blocks, std::size_t count,
                     std::int16_t* scores, std::int16_t* highest);

  /// Lists the positions of the scores that reach `floor`, and returns how many there are. `count`
  /// is a multiple of KeyBlock::kRows.
  std::size_t (*reaching)(const std::int16_t* scores, std::size_t count, std::int16_t floor,
                          std::uint32_t* positions);

  static const CopyKeyKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
