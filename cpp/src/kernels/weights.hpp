// Pixel weights from a small neighborhood, in which a hidden neighbor counts as a copy of the
// center.
//
// A 3×3 kernel takes the rows above, at and below the pixels, and reads one value before and after
// each row. At 5×5 and 7×7 there are too many pairs of places to compare afresh, so each pixel's
// counts are kept as the squares move down, and only the rows that enter and leave are compared.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// The lightness that marks a hidden pixel in a row of Lab colors.
constexpr float kHiddenLightness = -100;

constexpr int kLargestSquare = 7;
/// The low 16 bits of a Label, which fit twice as many to a vector.
using ShortLabel = std::int16_t;
constexpr std::size_t kMostShortLabels = 0xffff;  // kHidden is the other one.

/// The 5×5 or 7×7 squares along a row, just after they moved down. Square x starts at column x.
/// Each row of labels has kPadding more on both sides, which may hold anything.
struct Squares {
  int side;
  bool hidden;  ///< Whether any label may be kHidden. A hidden pixel gets some finite weight.
  const ShortLabel* left;                    ///< The row that has just left.
  const ShortLabel* labels[kLargestSquare];  ///< From the top. The last has just entered.
  /// For each row, at j * stride + x: how many places have the label of its pixel x, in the square
  /// that starts j columns before it. An entering row's are found afresh, so none need clearing.
  std::int16_t* counts[kLargestSquare];
  std::size_t stride;
};

struct WeightKernels {
  /// `hidden` says whether any pixel may be marked as hidden.
  using FromColors = void (*)(const LabPlanes* rows, std::size_t count, bool hidden,
                              float* weights);
  struct FromLabels {
    void (*three)(const Label* const* rows, std::size_t count, float* weights);
    /// Brings the counts up to date. `weights` is null while the first rows enter.
    void (*wider)(const Squares& squares, std::size_t count, float* weights);
  };

  FromColors laplacian_squared, laplacian, inverse_laplacian;
  FromLabels probability, entropy, fuzzy_probability, fuzzy_entropy;

  static const WeightKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
