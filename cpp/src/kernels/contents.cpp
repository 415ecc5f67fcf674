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
template <class Image, class WordsOf>
void add_words(const Image* images, std::size_t count, std::uint32_t words, int* sums,
               WordsOf words_of) {
  constexpr std::size_t kStep = 32;
  const auto share = [&](std::size_t i, int word) {
    return pinned<int>(words_of(images[i]).of[word]);
  };
  const int word = lowest_bit(words);
  std::size_t done = 0;
  for (; done + kStep <= count; done += kStep) {
    fetch_ahead(images + done, kStep * sizeof(Image), kReadAhead);
    COLORHIST_UNROLL
    for (std::size_t i = 0; i < kStep; ++i) {
      sums[done + i] = share(done + i, word);
    }
  }
  for (; done < count; ++done) {
    sums[done] = share(done, word);
  }
  for (std::uint32_t left = words & (words - 1); left != 0; left &= left - 1) {
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] += share(i, lowest_bit(left));
    }
  }
}

void add_image_words(const WordShares* images, std::size_t count, std::uint32_t words, int* sums) {
  add_words(images, count, words, sums, [](const WordShares& own) -> auto& { return own; });
}

void add_subject_words(const Subject* images, std::size_t count, std::uint32_t words, int* sums) {
  add_words(images, count, words, sums, [](const Subject& own) -> auto& { return own.words; });
}

}  // namespace

const ContentKernels ContentKernels::COLORHIST_LEVEL = {dither_row, add_image_words,
                                                        add_subject_words};

}  // namespace colorhist::detail
