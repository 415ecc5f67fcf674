// What every search takes and gives: arrays of descriptors, options and matches. Scores are always
// exact. No result depends on the number of threads, or on how the rows are split into segments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "colorhist/checksums.hpp"
#include "colorhist/descriptor.hpp"
#include "colorhist/execution.hpp"

namespace colorhist {

template <class Part>
using ArrayView = const Part*;

/// A view of `size` descriptors, with an array for each part. The caller owns the arrays.
struct Segment : Columns<ArrayView> {
  std::size_t size = 0;
  /// If not null, a byte for each row; rows with 0 are left out before ranking.
  const std::uint8_t* allowed = nullptr;
  /// If not null, the blocks that hold the parts. A search that reads a damaged one throws.
  const CheckedBlocks* blocks = nullptr;
};

struct Match {
  std::size_t segment;
  std::size_t row;
  double score;  ///< From 0 to 1; higher is better.
};

/// A search returns the best `k` matches, best first, and equal scores in the order of the rows.
/// Of the rows that tie with the last, each segment's first `k` follow, so that a caller who keeps
/// each segment sorted by a key can break ties by that key.
struct SearchOptions {
  std::size_t k = 10;
  double min_score = 0;
  bool exact = false;  ///< Whether to score every row, with no first pass.
};

}  // namespace colorhist
