#include "kernels/contents.hpp"

#include "kernels/simd/vectors.hpp"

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

// This waits on memory, so vectors would gain nothing.
void add_words(const WordShares* images, std::size_t count, std::uint32_t words, int* sums) {
  constexpr std::size_t kStep = 32;
  const int word = lowest_bit(words);
  std::size_t done = 0;
  for (; done + kStep <= count; done += kStep) {
    fetch_ahead(images + done, kStep * sizeof(WordShares), kReadAhead);
    COLORHIST_UNROLL
    for (std::size_t i = done; i != done + kStep; ++i) {
      sums[i] = pinned<int>(images[i].of[word]);
    }
  }
  for (; done < count; ++done) {
    sums[done] = images[done].of[word];
  }
  for (std::uint32_t left = words & (words - 1); left != 0; left &= left - 1) {
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] += pinned<int>(images[i].of[lowest_bit(left)]);
    }
  }
}

}  // namespace

const ContentKernels ContentKernels::COLORHIST_LEVEL = {dither_row, add_words};

}  // namespace colorhist::detail
