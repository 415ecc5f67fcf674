#include "kernels/copy_keys.hpp"

#include "kernels/levels.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

constexpr int kRow = kKeyWaves + 1, kRowLanes = kLanes < kRow ? kLanes : kRow;
using Row = Vector<float, kRowLanes>;

// Below this norm, what is left of a window is rounding.
constexpr float kBlankNorm = 1e-3F;

void transform_down(const float* levels, const Waves& waves, float (*sums)[kSide]) {
  for (int x = 0; x < kSide; x += kLanes) {
    Floats totals[kKeyWaves] = {};
    for (int y = waves.first; y < waves.last; ++y) {
      const Floats values = load(levels + y * kSide + x);
      COLORHIST_UNROLL
      for (int v = 0; v < kKeyWaves; ++v) {
        totals[v] += values * waves.at[y][v];
      }
    }
    for (int v = 0; v < kKeyWaves; ++v) {
      store(sums[v] + x, totals[v]);
    }
  }
}

void transform_across(const float (*sums)[kSide], const Waves& waves, const float* gains,
                      CopyKey& key) {
  float terms[kKeyWaves * kRow + kRow] = {}, squares[kRow];
  for (int u = 0; u < kRow; u += kRowLanes) {
    Row totals[kKeyWaves] = {}, square{};
    for (int x = waves.first; x < waves.last; ++x) {
      const auto wave = load<Row>(waves.at[x] + u);
      COLORHIST_UNROLL
      for (int v = 0; v < kKeyWaves; ++v) {
        totals[v] += wave * sums[v][x];
      }
    }
    COLORHIST_UNROLL
    for (int v = 0; v < kKeyWaves; ++v) {
      const Row term = totals[v] * load<Row>(gains + v * kRow + u);
      store(terms + v * kRow + u, term);
      square += term * term;
    }
    store(squares + u, square);
  }
  float total = 0;
  for (const float square : squares) {
    total += square;
  }
  const float norm = Lanes<float>(sqrt(splat(total))).at[0];
  const float scale = norm > kBlankNorm ? kKeyNorm / norm : 0;
  std::int8_t rounded[kRow * kRow];
  for (int i = 0; i < kRow * kRow; ++i) {
    rounded[i] = static_cast<std::int8_t>(static_cast<int>(terms[i] * scale + 128.5F) - 128);
  }
  std::memcpy(key.terms, rounded + 1, kKeyWaves - 1);
  for (int v = 1; v < kKeyWaves; ++v) {
    std::memcpy(key.terms + v * kKeyWaves - 1, rounded + v * kRow, kKeyWaves);
  }
}

void make_keys(const Miniature& miniature, const Waves* waves, const float* gains,
               const Window* windows, std::size_t count, CopyKey* keys) {
  alignas(64) float levels[kSide * kSide], sums[kKeyWaves][kSide];
  unpack_levels(miniature, levels);
  for (std::size_t i = 0; i < count; ++i) {
    if (i == 0 || windows[i].down != windows[i - 1].down) {
      transform_down(levels, waves[windows[i].down], sums);
    }
    transform_across(sums, waves[windows[i].across], gains, keys[i]);
  }
}

// Sums are taken modulo 2^16, which no true product reaches.
using Words = Vector<std::uint16_t>;
using Shorts = Vector<std::int16_t>;
constexpr std::size_t kWords = sizeof(Words) / 2, kRows = KeyBlock::kRows;

// Two terms of a key, in the form that is cheapest to multiply each pair of bytes by.
#if defined(COLORHIST_X86) && defined(__SSSE3__)
struct Factors {
  std::uint32_t twice;

  void set(const std::int8_t* terms) { twice = load<std::uint16_t>(terms) * 0x10001U; }
  Words times(Words pairs) const {
    using Native = decltype(COLORHIST_X86(set1_epi32)(0));
    return bits_as<Words>(
        COLORHIST_X86(maddubs_epi16)(bits_as<Native>(pairs), bits_as<Native>(splat(twice))));
  }
};
#else
struct Factors {
  Words first, second;

  void set(const std::int8_t* terms) {
    first = splat(static_cast<std::uint16_t>(terms[0]));
    second = splat(static_cast<std::uint16_t>(terms[1]));
  }
  Words times(Words pairs) const {
    return static_cast<Words>((pairs & 255) * first + (pairs >> 8) * second);
  }
};
#endif

void score_keys(const CopyKey* const* keys, const KeyBlock* blocks, std::size_t count,
                std::int16_t* scores, std::int16_t* highest) {
  constexpr std::size_t kWide = kWords < kRows ? 2 : 1;
  Factors factors[kKeysAtOnce][kKeySize / 2];
  Words starts[kKeysAtOnce];
  Shorts best[kKeysAtOnce] = {};
  for (std::size_t k = 0; k < kKeysAtOnce; ++k) {
    const CopyKey key = *keys[k];
    int total = 0;
    for (const std::int8_t term : key.terms) {
      total += term;
    }
    starts[k] = splat(static_cast<std::uint16_t>(-128 * total));
    for (int pair = 0; pair < kKeySize / 2; ++pair) {
      factors[k][pair].set(key.terms + 2 * pair);
    }
  }
  const std::size_t rows = count * kRows;
  for (std::size_t row = 0; row < rows; row += kWide * kWords) {
    Words sums[kKeysAtOnce * kWide];
    COLORHIST_UNROLL
    for (std::size_t i = 0; i < kKeysAtOnce * kWide; ++i) {
      sums[i] = starts[i / kWide];
    }
    const std::uint8_t* bytes = blocks[row / kRows].pairs[0][row % kRows];
    for (int pair = 0; pair < kKeySize / 2; ++pair, bytes += 2 * kRows) {
      COLORHIST_UNROLL
      for (std::size_t i = 0; i < kKeysAtOnce * kWide; ++i) {
        sums[i] += factors[i / kWide][pair].times(load<Words>(bytes + i % kWide * sizeof(Words)));
      }
    }
    COLORHIST_UNROLL
    for (std::size_t i = 0; i < kKeysAtOnce * kWide; ++i) {
      store(pinned(scores + i / kWide * rows + row) + i % kWide * kWords, sums[i]);
      best[i / kWide] = max(best[i / kWide], bits_as<Shorts>(sums[i]));
    }
  }
  for (std::size_t k = 0; k < kKeysAtOnce; ++k) {
    highest[k] = reduce<std::int16_t>(best[k], [](auto p, auto q) { return max(p, q); });
  }
}

// A bit for each row of a block.
inline std::uint32_t reaching_in_block(const std::int16_t* scores, std::int16_t floor) {
#if defined(COLORHIST_X86) && COLORHIST_LANES == 8
  const auto reached = [&](int row) {
    return bits_as<__m256i>(load<Shorts>(scores + row) >= floor);
  };
  return _mm256_movemask_epi8(
      _mm256_permute4x64_epi64(_mm256_packs_epi16(reached(0), reached(16)), 0xd8));
#else
  std::uint32_t bits = 0;
  COLORHIST_UNROLL
  for (std::size_t row = 0; row < kRows; row += kLanes) {
    const auto wide = convert<Ints>(load<Vector<std::int16_t, kLanes> >(scores + row));
    bits |= true_lanes(wide >= floor) << row;
  }
  return bits;
#endif
}

std::size_t reaching(const std::int16_t* scores, std::size_t count, std::int16_t floor,
                     std::uint32_t* positions) {
  std::size_t found = 0;
  for (std::size_t first = 0; first < count; first += kRows) {
    for (std::uint32_t bits = reaching_in_block(scores + first, floor); bits != 0;
         bits &= bits - 1) {
      positions[found++] = static_cast<std::uint32_t>(first) + lowest_bit(bits);
    }
  }
  return found;
}

constexpr CopyKeyKernels kKernels = {make_keys, score_keys, reaching};

}  // namespace

const CopyKeyKernels CopyKeyKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
