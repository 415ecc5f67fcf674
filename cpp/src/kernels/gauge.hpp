// How much of some typed colors an image holds. Every level gives the same numbers.
// Shares are from 0 to kFullShare.
#pragma once

#include "colorhist/contents.hpp"
#include "colorhist/subject.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

constexpr std::size_t kMaxGauged = 100;

/// The weight of a cell whose bins may count in full.
constexpr int kFullCell = 127;

/// More than floats can lose of a squared distance that matters.
constexpr float kGaugeRounding = 0.05F;

/// A bin that would count for less does not count. Its powers would be subnormal, and slow.
constexpr float kLeastPart = 0.002F;

/// A typed color, ready for the kernels. A bin counts by its distance from a box.
struct GaugedColor {
  struct Ends {
    float low, high;
  };
  Ends l, chroma, root;  ///< `root` is the square root of the chroma.
  float hue_cos, hue_sin, width_cos, width_sin;
  float graying;  ///< Multiplies the chroma that a bin lacks. At least 1.
  float turning;  ///< Multiplies the difference in hue.

  /// If `fades`, a bin counts less and less up to this distance. If not, its pixels count within
  /// it, and they are taken to lie around its color by its spread, or at most `blur`.
  float reach, blur;
  bool fades;

  bool is_point;  ///< Whether the box is one color, to which the distance is plain CIE94.

  bool checks_bins;     ///< Whether each bin must have one of the words, and not just the image.
  std::uint32_t words;  ///< A bit for each word that its pixels may have, or 0 for any.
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

/// What a color costs a row: `weight` over the square of c + `trace`, where c is its share up to
/// `cap`. With less than `least`, it costs kOut.
struct Demand {
  float weight, trace, cap, least;
};
constexpr float kOut = 1e30F;

/// What is asked of some consecutive rows, and what is known of them. The arrays have a value for
/// each row, and those of the colors lie `stride` apart.
struct Sieve {
  const Demand* demands;
  float budget;     ///< The most that a row may cost.
  const int* most;  ///< For each color, a bound. For a word, it is the word's share.
  int* near;        ///< For each color, the most that the bins read so far count; then their share.
  std::size_t stride;
};

/// The largest bins of an image lie in two lines of the cache, and settle most rows.
constexpr int kSiftedBins = 16;

struct GaugeKernels {
  /// For each image, the most that its bins can count, up to its limit if there are `limits`.
  /// `images` needs no padding.
  void (*bound)(const CoarseShares* images, std::size_t count, const GaugedColor& color,
                const int* limits, int* most);

  /// Takes what each share costs from its budget.
  void (*charge)(const int* shares, std::size_t count, const Demand& demand, float* budgets);

  /// Reads kSiftedBins more bins, from `first` on, and keeps those of `rows` that may still keep
  /// to the budget. Returns how many there are. `subjects`, if not null, replace the bins' shares.
  std::size_t (*sift)(const BinTable* tables, const Subject* subjects, int first,
                      const GaugedColor* colors, std::size_t color_count, const Sieve& sieve,
                      std::uint32_t* rows, std::size_t count);

  /// Writes the share of each color taken `alone`, and its `own` share once the bins that several
  /// colors match are divided among them.
  void (*measure)(const GaugedImage& image, const GaugedColor* colors, std::size_t count,
                  int* alone, int* own);

  static const GaugeKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
