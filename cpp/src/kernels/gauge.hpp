// How much of some typed colors an image holds. Every level gives the same numbers.
// Shares are from 0 to kFullShare.
#pragma once

#include "colorhist/contents.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

constexpr std::size_t kMaxGauged = 100;

/// The weight of a cell whose bins may count in full.
constexpr int kFullCell = 128;

/// A typed color, ready for the kernels. A bin counts by its distance from a box.
struct GaugedColor {
  struct Ends {
    float low, high;
  };
  Ends l, chroma, root;  ///< `root` is the square root of the chroma.
  float hue_cos, hue_sin, width_cos, width_sin;
  float graying;  ///< Multiplies the chroma that a bin lacks. At least 1.

  /// If `fades`, a bin counts less and less up to this distance. If not, its pixels count within
  /// it, and they are taken to lie around its color by its spread, or at most `blur`.
  float reach, blur;
  bool fades;

  std::uint32_t words;  ///< A bit for each word that a bin must have one of, or 0 for any.
  float least;          ///< What a pixel with such a word counts for, however far from the box.
  float amount;         ///< How much of it is wanted, which is its claim on a disputed bin.

  /// For each cell of CoarseShares, the most that a bin in it can count.
  std::uint8_t cells[CoarseShares::kCells];
};

struct GaugedImage {
  const BinTable* bins;
  const std::uint8_t* subject_bins;  ///< If not null, Subject::bins, which replace the shares.
  const WordShares* words;
};

struct GaugeKernels {
  /// For each image, the most that its bins can count. `images` needs no padding.
  void (*bound)(const CoarseShares* images, std::size_t count, const GaugedColor& color, int* most);

  /// Writes the share of each color taken `alone`, and its `own` share once the bins that several
  /// colors match are divided among them.
  void (*measure)(const GaugedImage& image, const GaugedColor* colors, std::size_t count,
                  int* alone, int* own);

  static const GaugeKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
