#include "kernels/tables.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

template <std::size_t Columns>
inline void sum_columns(const float* table, std::size_t width, const std::uint32_t* rows,
                        const float* weights, std::size_t count, float* sums) {
  Floats totals[Columns / kLanes] = {};
  for (std::size_t i = 0; i < count; ++i) {
    const float* row = table + rows[i] * width;
    for (std::size_t line = 0; line < Columns; line += kTableWidthStep) {
      prefetch(table, (rows[i + kTableLookAhead] * width + line) * sizeof(float));
    }
    for (std::size_t v = 0; v < Columns / kLanes; ++v) {
      totals[v] += load(row + v * kLanes) * weights[i];
    }
  }
  std::memcpy(sums, totals, sizeof totals);
}

void sum_rows(const float* table, std::size_t width, const std::uint32_t* rows,
              const float* weights, std::size_t count, float* sums) {
  std::size_t column = 0;
  for (; column + 4 * kTableWidthStep <= width; column += 4 * kTableWidthStep) {
    sum_columns<4 * kTableWidthStep>(table + column, width, rows, weights, count, sums + column);
  }
  for (; column < width; column += kTableWidthStep) {
    sum_columns<kTableWidthStep>(table + column, width, rows, weights, count, sums + column);
  }
}

constexpr TableKernels kKernels = {sum_rows};

}  // namespace

const TableKernels TableKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
