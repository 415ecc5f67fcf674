// Finds the box of a window map whose colors are most like a query's.
//
// The query is reduced to kKeys key colors. Each of an image's bins belongs in part to the keys
// near it, so that every box of the image has a mix of keys, read in constant time from a table of
// running sums. Two mixes are compared by the Bhattacharyya coefficient, the sum of sqrt(q * h).
#pragma once

#include "colorhist/contents.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

constexpr int kKeys = 16;

/// A difference in lightness counts this much, since lighting changes lightness most.
constexpr float kLightnessWeight = 0.35F;

/// A box is also compared part by part, on a grid with this many parts to a side.
constexpr int kPartsAcross = 4;

/// In windows; `right` and `bottom` are one past the last.
struct WindowBox {
  int left, top, right, bottom;
};

struct alignas(64) RegionPattern {
  /// The key colors. `used` is 1, or 0 past the last key.
  float l[kKeys], a[kKeys], b[kKeys], used[kKeys];

  // The rest is filled in by `learn`.
  float chroma[kKeys], chroma_weight[kKeys], hue_weight[kKeys];
  float whole[kKeys];  ///< The square roots of the query's mix.
  float parts[kPartsAcross * kPartsAcross][kKeys];
  float mass;        ///< The sum of the mix: 0 if the query is empty, and low if it has holes.
  float aspect;      ///< Width over height.
  float brightness;  ///< The mean of L + 16, which a change of lighting scales.

  struct Shape {
    int columns, rows;  ///< In blocks.
  };
  static constexpr int kShapes = 10;
  Shape shapes[kShapes];
};

/// One for each thread. It needs no initializing.
struct alignas(64) RegionScratch {
  float memberships[BinTable::kSize][kKeys];
  /// The most corners are those of a grid one block wide.
  float sums[3 * (2 * WindowMap::kMaxBlocks + 1)][kKeys];
  std::uint8_t labels[4 * WindowMap::kMaxBlocks];
};

struct RegionFit {
  float score;  ///< From 0 to 1.
  WindowBox box;
  int columns, rows;  ///< The size of the map, in windows.
};

/// The colors that can belong to any key, in cells of kTableStep units of a and b from the first.
/// Lightness, which counts less, has kTableLightnesses cells in all.
struct KeyReach {
  int first_a, first_b;  ///< As a BinTable stores them.
  int a_count, b_count;
};
constexpr int kTableStep = 2, kTableLightnesses = 16;

/// `presence`, `sweep` and `fit` are ever slower and better measures of how well an image holds the
/// query.
struct RegionKernels {
  void (*learn)(const BinTable& bins, const WindowMap& windows, RegionScratch& scratch,
                RegionPattern& pattern);

  KeyReach (*reach)(const RegionPattern& pattern);
  /// Writes how much each cell of `box` belongs to each of the kKeys keys.
  void (*tabulate)(const RegionPattern& pattern, const KeyReach& box, RegionScratch& scratch,
                   std::uint16_t* table);

  /// Whether each image has enough of each key color, wherever it may be.
  void (*presence)(const RegionPattern& pattern, const KeyReach& box, const std::uint16_t* table,
                   const BinTable* images, std::size_t count, float* scores);
  /// The score of the best box among those on a coarse lattice.
  float (*sweep)(const RegionPattern& pattern, const BinTable& bins, const WindowMap& windows,
                 RegionScratch& scratch);
  /// That box with its edges and the lighting adjusted for as long as the score improves.
  RegionFit (*fit)(const RegionPattern& pattern, const BinTable& bins, const WindowMap& windows,
                   RegionScratch& scratch);

  static const RegionKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
