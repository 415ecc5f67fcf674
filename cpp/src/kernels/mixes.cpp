#include "kernels/mixes.hpp"

#include "kernels/simd/run_sums.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

// Bins come largest first, so most rows are out of reach after a few. They are looked up eight at a
// time, for the rows still in reach.
void score_mixes(const std::uint8_t* table, std::uint32_t hope, const void* mixes,
                 std::size_t count, float floor, float* scores) {
  constexpr std::size_t kRows = 32, kStage = 8, kRun = kLanes < 8 ? kLanes : 8;
  constexpr std::size_t kAhead = kRows * kMixBytes;  // Fetches are spread over two of the loops.
  using Stage = Vector<std::uint32_t, kRun>;
  const auto needed = static_cast<std::int32_t>(max(floor, 0.0F));
  const auto* bytes = static_cast<const std::uint8_t*>(mixes);
  for (std::size_t first = 0; first < count; first += kRows, bytes += kRows * kMixBytes) {
    const std::size_t rows = min(kRows, count - first);
    alignas(64) std::uint32_t entries[kRows][kStage], totals[kRows], unread[kRows];
    alignas(64) std::int32_t estimates[kRows];
    for (std::size_t row = 0; row < rows; row += kLanes) {
      store(totals + row, Uints{});
      store(estimates + row, splat(INT32_MAX));
      store(unread + row, run_sums<kLanes>([&](int k) {
              const std::uint8_t* bins = bytes + min(row + k, rows - 1) * kMixBytes;
              prefetch(bins, kAhead);
              Uints weights{};
              for (std::size_t i = 0; i < kMixBins; i += kLanes) {
                weights += load<Uints>(bins + 4 * i) >> 24;
              }
              return weights;
            }));
    }
    std::uint32_t alive = ~0U >> (kRows - rows);
    for (std::size_t start = 0; start < kMixBins && alive != 0; start += kStage) {
      const auto bins_of = [&](int row) { return bytes + row * kMixBytes + 4 * start; };
      for (std::uint32_t left = alive; left != 0; left &= left - 1) {
        for (std::size_t i = 0; i < kStage; i += kRun) {
          const auto p = load<Stage>(bins_of(lowest_bit(left)) + 4 * i);
          store(entries[lowest_bit(left)] + i,
                (p >> 2 & 0x3fU) | (p >> 4 & 0xfc0U) | (p >> 6 & 0x3f000U));
        }
      }
      for (std::uint32_t left = alive; left != 0; left &= left - 1) {
        const int row = lowest_bit(left);
        if (start == 0) {
          fetch_ahead(bins_of(row), kMixBytes - 64, kAhead + 64);
        }
        std::uint32_t total = 0, read = 0;
        COLORHIST_UNROLL
        for (std::size_t i = 0; i < kStage; ++i) {
          const auto weight = pinned<std::uint32_t>(bins_of(row)[4 * i + 3]);
          total += table[entries[row][i]] * weight;
          read += weight;
        }
        totals[row] += total;
        unread[row] -= read;
      }
      std::uint32_t in_reach = 0;
      for (std::size_t row = 0; row < rows; row += kLanes) {
        const Uints hoped = load(totals + row) + load(unread + row) * hope;
        const Ints estimate = min(load(estimates + row), bits_as<Ints>(hoped));
        store(estimates + row, estimate);
        in_reach |= true_lanes(estimate >= needed) << row;
      }
      alive &= in_reach;
    }
    for (std::size_t row = 0; row < rows; row += kLanes) {
      store(scores + first + row, convert<Floats>(load(estimates + row)));
    }
  }
}

constexpr MixKernels kKernels = {score_mixes};

}  // namespace

const MixKernels MixKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
