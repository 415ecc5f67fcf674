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

/// How much of each of the bins from `first` on lies in the balls, from 0 to 1.
inline Floats fractions_inside(const BinTable& bins, int first, const ColorBalls& balls) {
  // A bin's pixels are taken to lie evenly around its color. Their squared distances from a center
  // then spread about their mean, over a range that grows with the bin and the ball.
  const Colors colors = bin_colors(bins, first);
  const Floats spread = bin_spreads(bins, first);
  const Floats slope = 1.0F / (spread * (4 * balls.tolerance) + 1e-3F);
  const Floats edge = balls.tolerance * balls.tolerance - spread * spread * 0.5F;
  Floats fractions{};
  for (std::size_t i = 0; i < balls.count; ++i) {
    const ColorBalls::Center& at = balls.centers[i];
    const Colors center{splat(at.l), splat(at.a), splat(at.b), splat(at.chroma), splat(at.root)};
    fractions += max((edge - distance_squared<float>(center, colors)) * slope + 0.5F, Floats{});
  }
  return min(fractions, splat(1.0F));
}

std::size_t sift_images(const BinTable* tables, const ColorBalls& balls, bool wanted,
                        Sifted* images, std::size_t count) {
  constexpr std::size_t kAhead = 16;
  // One pass for each vector of bins, since leaving a loop over bins early would be mispredicted.
  for (int first = 0; first < kBins; first += kLanes) {
    const auto fetch = [&](std::size_t i) {
      prefetch(tables[images[i].row].colors + first);
      prefetch(tables[images[i].row].shares + first);
    };
    for (std::size_t i = 0; i < min(kAhead, count); ++i) {
      fetch(i);
    }
    bool more = false;
    for (std::size_t i = 0; i < count; ++i) {
      fetch(min(i + kAhead, count - 1));
      Sifted& image = images[i];
      const BinTable& bins = tables[image.row];
      const Floats shares = bin_shares(bins, first);
      // Whole numbers add up to the same at every level.
      const Floats parts = (shares * fractions_inside(bins, first, balls) + 0x1p23F) - 0x1p23F;
      image.inside += static_cast<int>(sum(parts));
      image.slack -= static_cast<int>(sum(wanted ? shares - parts : parts));
      more |= bins.shares[first + kLanes - 1] != 0;
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      images[kept] = images[i];
      kept += static_cast<std::size_t>(images[i].slack >= 0);
    }
    count = kept;
    if (!more) {
      break;
    }
  }
  return count;
}

}  // namespace

const ContentKernels ContentKernels::COLORHIST_LEVEL = {dither_row, sift_images};

}  // namespace colorhist::detail
