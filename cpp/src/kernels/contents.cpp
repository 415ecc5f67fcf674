#include "kernels/contents.hpp"

#include "kernels/bin_table.hpp"
#include "kernels/simd/run_sums.hpp"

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

void add_words(const WordShares* images, std::size_t count, std::uint32_t words, int* sums) {
  std::size_t done = 0;
#if COLORHIST_LANES > 1
  // An image is read as eight pairs of shares, the last few of which are the next image's.
  constexpr int kPairs = 8;
  alignas(64) std::uint16_t masks[4 * kPairs];
  for (int i = 0; i < 4 * kPairs; ++i) {
    masks[i] = (words >> i % (2 * kPairs) & 1U) != 0 ? 0xffff : 0;
  }
  for (; done + kLanes < count; done += kLanes) {
    fetch_ahead(images + done, kLanes * sizeof(WordShares), kReadAhead);
    alignas(64) std::uint16_t spaced[kLanes][2 * kPairs];
    COLORHIST_UNROLL
    for (int i = 0; i < kLanes; ++i) {
      std::memcpy(spaced[i], reinterpret_cast<const char*>(images + done + i), sizeof spaced[i]);
    }
    const Uints totals = run_sums<kPairs>([&](int v) {
      const Uints chosen = load<Uints>(reinterpret_cast<const char*>(spaced) + v * sizeof(Uints)) &
                           load<Uints>(masks + v * kLanes % kPairs * 2);
      return (chosen & 0xffffU) + (chosen >> 16);
    });
    store(sums + done, totals);
  }
#endif
  for (; done < count; ++done) {
    sums[done] = 0;
    for (std::uint32_t left = words; left != 0; left &= left - 1) {
      sums[done] += images[done].of[lowest_bit(left)];
    }
  }
}

/// A vector of an image's bins, on its way through `sift`.
struct OpenBins {
  Colors colors;
  // A bin's pixels are taken to lie evenly around its color. Their squared distances from a center
  // then spread about their mean, over a range that grows with the bin and the ball.
  Floats edge, slope;
  Floats inside;  ///< How much of each bin lies in the balls so far.
};

constexpr std::size_t kBatch = 16;

/// Measures the bins from `first` on for up to kBatch images. Each step has a loop of its own,
/// since one long chain of roots and divisions would leave the CPU nothing to overlap.
void sift_batch(const BinTable* tables, int first, const ColorBalls& balls, bool wanted,
                Sifted* images, std::size_t count, const Sifted* last) {
  // Fetches are spread over the loops, since the CPU drops some of a burst.
  const auto later = [&](std::size_t i) -> const BinTable& {
    return tables[images[min<std::ptrdiff_t>(i + 2 * kBatch, last - images)].row];
  };
  OpenBins open[kBatch];
  for (std::size_t i = 0; i < count; ++i) {
    prefetch(later(i).colors + first);
    const BinTable& bins = tables[images[i].row];
    const Floats spread = bin_spreads(bins, first);
    open[i] = {bin_colors(bins, first), balls.tolerance * balls.tolerance - spread * spread * 0.5F,
               1.0F / (spread * (4 * balls.tolerance) + 1e-3F), Floats{}};
  }
  for (const auto* at = balls.centers; at != balls.centers + balls.count; ++at) {
    const Colors center{splat(at->l), splat(at->a), splat(at->b), splat(at->chroma),
                        splat(at->root)};
    for (OpenBins* bins = open; bins != open + count; ++bins) {
      const Floats depth = bins->edge - distance_squared<float, true>(center, bins->colors);
      bins->inside += max(fused(depth, bins->slope, splat(0.5F)), Floats{});
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    prefetch(later(i).shares + first);
    const Floats shares = bin_shares(tables[images[i].row], first);
    // Whole numbers add up exactly, so the slack is a true bound.
    const Floats parts = (shares * min(open[i].inside, splat(1.0F)) + 0x1p23F) - 0x1p23F;
    images[i].slack -= static_cast<int>(sum(wanted ? shares - parts : parts));
  }
}

std::size_t sift_images(const BinTable* tables, const ColorBalls& balls, bool wanted,
                        Sifted* images, std::size_t count) {
  // Only the slack is kept up to date; what it loses gives the share inside.
  for (std::size_t i = 0; i < count; ++i) {
    images[i].inside = images[i].slack;
  }
  // One pass for each vector of bins, since leaving a loop over bins early would be mispredicted.
  bool more = true;
  for (int first = 0; first < kBins && more; first += kLanes) {
    for (std::size_t i = 0; i < min(2 * kBatch, count); ++i) {
      prefetch(tables[images[i].row].colors + first);
      prefetch(tables[images[i].row].shares + first);
    }
    for (std::size_t start = 0; start < count; start += kBatch) {
      sift_batch(tables, first, balls, wanted, images + start, min(kBatch, count - start),
                 images + count - 1);
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      images[kept] = images[i];
      kept += static_cast<std::size_t>(images[i].slack >= 0);
    }
    count = kept;
    more = false;
    for (std::size_t i = 0; i < count; ++i) {
      more |= tables[images[i].row].shares[first + kLanes - 1] != 0;
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    Floats shares{};
    for (int first = 0; wanted && first < kBins; first += kLanes) {
      shares += bin_shares(tables[images[i].row], first);
    }
    const int lost = images[i].inside - images[i].slack;
    images[i].inside = wanted ? static_cast<int>(sum(shares)) - lost : lost;
  }
  return count;
}

}  // namespace

const ContentKernels ContentKernels::COLORHIST_LEVEL = {dither_row, add_words, sift_images};

}  // namespace colorhist::detail
