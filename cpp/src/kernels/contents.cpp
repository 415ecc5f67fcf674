#include "contents.hpp"

#include "bin_table.hpp"

namespace colorhist::detail {
namespace {

constexpr std::ptrdiff_t kBins = BinTable::kSize;
constexpr int kVectors = kBins / kLanes;

void dither_row(const float* shares, int columns, float* owed, std::uint8_t* labels) {
  // What the window to the left had left over.
  Floats left[kVectors] = {};
  for (int x = 0; x < columns; ++x, shares += kBins) {
    owed += kBins;
    Floats due[kVectors], claims[kVectors], most = splat(-1e30F);
    for (int v = 0, i = 0; v < kVectors; ++v, i += kLanes) {
      const Floats share = load(shares + i);
      due[v] = share + load(owed + i) + left[v] * (7.0F / 16);
      // A window never takes a color that it lacks, so debts cannot smear an edge.
      claims[v] = share > 0.0F ? due[v] : splat(-1e30F);
      most = max(most, claims[v]);
    }
    most = splat(highest(most));
    Floats first = splat(static_cast<float>(WindowMap::kEmpty));
    for (int v = 0, i = 0; v < kVectors; ++v, i += kLanes) {
      first = claims[v] == most ? min(first, convert<Floats>(lane_numbers() + i)) : first;
    }
    const int label = static_cast<int>(lowest(first));
    labels[x] = static_cast<std::uint8_t>(label);
    for (int v = 0, i = 0; v < kVectors; ++v, i += kLanes) {
      Floats rest = lane_numbers() + i == label ? due[v] - 1.0F : due[v];
      // Debts fade with distance, and would end as subnormal numbers, which are slow.
      rest = (rest + 64.0F) - 64.0F;
      store(owed - kBins + i, load(owed - kBins + i) + rest * (3.0F / 16));
      store(owed + i, rest * (5.0F / 16) + left[v] * (1.0F / 16));
      left[v] = rest;
    }
  }
}

float share_in_ball(const BinTable& bins, const ColorBall& ball, float needed) {
  const Colors center = with_chroma(splat(ball.l), splat(ball.a), splat(ball.b));
  Floats inside{}, outside{};
  for (int i = 0; i < kBins && bins.shares[i] != 0; i += kLanes) {
    // A bin's pixels are taken to lie evenly around its color. Their squared distances from the
    // center then spread about this mean, over a range that grows with the bin and the ball.
    const Floats spread = bin_spreads(bins, i), shares = bin_shares(bins, i);
    const Floats mean =
        distance_squared<float>(center, bin_colors(bins, i)) + spread * spread * 0.5F;
    const Floats range = spread * (4 * ball.tolerance) + 1e-3F;
    const Floats depth = (ball.tolerance * ball.tolerance - mean) / range + 0.5F;
    const Floats found = shares * min(max(depth, Floats{}), splat(1.0F));
    inside += found;
    outside += shares - found;
    // Shares are rounded up, so they can add up to one more than the whole for each bin.
    if (kFullShare + kBins - sum(outside) < needed) {
      return 0;
    }
  }
  return sum(inside);
}

}  // namespace

const ContentKernels ContentKernels::COLORHIST_LEVEL = {dither_row, share_in_ball};

}  // namespace colorhist::detail
