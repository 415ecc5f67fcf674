// Weighted sums of the rows of a table.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// A table's width is a multiple of this.
constexpr std::size_t kTableWidthStep = 16;

/// Rows are fetched this far ahead, so the list of rows must go on for that long past its end.
constexpr std::size_t kTableLookAhead = 16;

struct TableKernels {
  /// sums = Σ weights[i] * (row rows[i] of the table).
  void (*sum_rows)(const float* table, std::size_t width, const std::uint32_t* rows,
                   const float* weights, std::size_t count, float* sums);

  static const TableKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
