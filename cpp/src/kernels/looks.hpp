// The loops that make and compare looks. Every level gives the same results.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

// These repeat the sizes in colorhist/look.hpp, which a kernel must not include.
constexpr std::size_t kLookValues = 320, kGistValues = 64, kSketchBytes = 8;

constexpr std::size_t kLandmarkCount = 128, kRegions = 3;

/// A color, in the space of the landmarks, and how much of it each region of an image has.
struct PlacedColor {
  float place[3];
  float weights[kRegions];
};

/// Twice the values of a sketch, before rounding: for the low halves of its bytes, and the high.
struct SketchQuery {
  std::uint8_t doubled[2][kSketchBytes];
};

/// A row's mark is the squared distance to its sketch, rounded down and at most this, or more than
/// this if the row is not allowed. Marks fill whole groups, in an order that only the kernels know.
constexpr int kFarSketch = 254;
constexpr std::size_t kMarkGroup = 256;

struct LookKernels {
  /// Shares out each sample's weights among the landmarks, by the squared distance to each. One
  /// that is `reach` squared beyond the nearest gets nothing. No array needs padding.
  void (*spread)(const PlacedColor* samples, std::size_t count,
                 const float (*landmarks)[kLandmarkCount], float reach,
                 float (*sums)[kLandmarkCount]);

  /// `allowed` may be null. Neither it nor `sketches` needs padding.
  void (*mark)(const SketchQuery& query, const void* sketches, const std::uint8_t* allowed,
               std::size_t count, std::uint8_t* marks);
  int (*mark_of)(const std::uint8_t* marks, std::uint32_t row);
  /// Lists the rows whose marks are from `low` to `high`, and returns how many there are.
  std::size_t (*select)(const std::uint8_t* marks, std::size_t count, int low, int high,
                        std::uint32_t* rows);

  /// The squared distances from `query` to some rows of a column. No array needs padding.
  using Compare = void (*)(const std::int8_t* query, const void* column, const std::uint32_t* rows,
                           std::size_t count, std::int32_t* squares);
  Compare compare_gists, compare_looks;
  /// Between two looks.
  std::int32_t (*compare_pair)(const std::int8_t* x, const std::int8_t* y);

  static const LookKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
