#include "kernels/contents.hpp"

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

}  // namespace

const ContentKernels ContentKernels::COLORHIST_LEVEL = {dither_row, add_words};

}  // namespace colorhist::detail
