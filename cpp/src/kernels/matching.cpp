#include "kernels/matching.hpp"

#include "kernels/cie94.hpp"
#include "kernels/simd/run_sums.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

void fetch(const void* bytes, std::size_t size) { fetch_ahead(bytes, size, 0); }

void unpack(const void* __restrict colors, const void* __restrict weights, std::size_t size,
            LookBins& __restrict bins) {
  const auto* lab = static_cast<const std::uint8_t*>(colors);
  const auto* pairs = static_cast<const std::uint8_t*>(weights);
  const auto weight = [](int code) { return static_cast<float>(code * code) * (1.0F / 225); };
  for (std::size_t i = 0; i < kLookBins; ++i) {
    bins.l[i] = static_cast<float>(lab[i]) * (kLookLightness / 2.55F);
    bins.a[i] = static_cast<float>(lab[kLookBins + i] - 128);
    bins.b[i] = static_cast<float>(lab[2 * kLookBins + i] - 128);
    for (std::size_t pair = 0; pair < kLookLevels / 2; ++pair) {
      bins.weights[2 * pair][i] = weight(pairs[pair * kLookBins + i] & 15);
      bins.weights[2 * pair + 1][i] = weight(pairs[pair * kLookBins + i] >> 4);
    }
  }
  for (std::size_t i = 0; i < kLookBins; i += kLanes) {
    const Colors color = with_chroma(Floats{}, load(bins.a + i), load(bins.b + i));
    store(bins.chroma + i, color.chroma);
    store(bins.root + i, color.root);
  }
  bins.size = size;
}

float correlate(const LookBins& x, const LookBins& y) {
  Floats total{};
  for (std::size_t j = 0; j < y.size; j += kLanes) {
    const Colors points{load(y.l + j), load(y.a + j), load(y.b + j), load(y.chroma + j),
                        load(y.root + j)};
    // Two short loops let the CPU overlap more square roots and divisions than one long one.
    Floats squares[kLookBins], densities[kLookLevels]{};
    for (std::size_t i = 0; i < x.size; ++i) {
      const Colors center{splat(x.l[i]), splat(x.a[i]), splat(x.b[i]), splat(x.chroma[i]),
                          splat(x.root[i])};
      squares[i] = distance_squared<float, true>(points, center);
    }
    for (std::size_t i = 0; i < x.size; ++i) {
      const Floats share = overlap_at(squares[i], 1 / kLookRadius);
      for (std::size_t level = 0; level < kLookLevels; ++level) {
        densities[level] = fused(share, splat(x.weights[level][i]), densities[level]);
      }
    }
    for (std::size_t level = 0; level < kLookLevels; ++level) {
      total = fused(densities[level], load(y.weights[level] + j), total);
    }
  }
  return sum(total);
}

void steady_density(const ColorPlanes& points, const ColorPlanes& centers, const float* weights,
                    float radius, float* values) {
  for (std::size_t i = 0; i < points.size; i += kLanes) {
    const Colors point = load_colors(points, i);
    Floats density{};
    for (std::size_t j = 0; j < centers.size; ++j) {
      density += overlap<false>(point, splat_color(centers, j), 1 / radius) * weights[j];
    }
    store(values + i, density);
  }
}

void add_rows(const float* __restrict rows, const float* weights, std::size_t count,
              std::size_t width, float* __restrict sums) {
  for (std::size_t row = 0; row < count; ++row) {
    if (const float weight = weights[row]; weight != 0) {
      for (std::size_t i = 0; i < width; ++i) {
        sums[i] += weight * rows[row * width + i];
      }
    }
  }
}

// |x - q|² = |x|² - 2 x·q + |q|², modulo 2^16, which no true distance reaches. A word shifted right
// by 4k bits is its k-th value plus 16 times the word shifted further, so factors can be chosen
// that cancel the higher values, and no masking is needed.
void score_sketches(const void* query, const void* sketches, std::size_t count, float* scores) {
  using Words = Vector<std::uint16_t, kLanes == 1 ? 1 : kLanes == 4 ? 8 : 16>;
  constexpr std::size_t kWords = kSketchBytes / 2;
  constexpr std::size_t kStep = sizeof(Words) / 2;
  static constexpr std::uint16_t kLastWord[kWords] = {0, 0, 0, 0, 0, 0, 0, 0,
                                                      0, 0, 0, 0, 0, 0, 0, 1};
  const auto* wanted = static_cast<const std::uint8_t*>(query);
  alignas(64) std::uint16_t factors[4][2 * kWords];  // Twice over, for vectors of two sketches.
  for (std::size_t i = 0; i < kWords; i += kStep) {
    const auto last = load<Words>(kLastWord + i);
    const Words values = load<Words>(wanted + 2 * i) & (last - 1);
    Words below{};
    for (int k = 0; k < 4; ++k) {
      const Words factor = -(values >> 4 * k & 15) * 2;
      const Words net = factor - below * 16 + (k == 0 ? last : Words{});
      store(factors[k] + i, net);
      store(factors[k] + kWords + i, net);
      below = factor;
    }
  }
  const std::int32_t square = load<std::uint16_t>(wanted + kSketchBytes - 2);

  const auto products = [&factors](auto words, std::size_t first) {
    decltype(words) total{};
    for (int k = 0; k < 4; ++k) {
      total += 1U * (words >> 4 * k) * load<decltype(words)>(factors[k] + first);
    }
    return total;
  };

  const auto* bytes = static_cast<const std::uint8_t*>(sketches);
  std::size_t done = 0;
#if COLORHIST_LANES > 1
  using Wide = Vector<std::uint16_t>;
  for (; done + kLanes <= count; done += kLanes, bytes += kLanes * kSketchBytes) {
    fetch_ahead(bytes, kLanes * kSketchBytes, kReadAhead);
    const Uints halves = run_sums<kSketchBytes / 4>(
        [&](int v) {
          return bits_as<Uints>(
              products(load<Wide>(bytes + v * sizeof(Wide)), v * sizeof(Wide) / 2 % kWords));
        },
        [](Uints x, Uints y) { return bits_as<Uints>(bits_as<Wide>(x) + bits_as<Wide>(y)); });
    store(scores + done, (halves + (halves >> 16)) & 0xffffU);
  }
#endif
  for (; done < count; ++done, bytes += kSketchBytes) {
    Words total{};
    for (std::size_t i = 0; i < kWords; i += kStep) {
      total += products(load<Words>(bytes + 2 * i), i);
    }
    const auto add = [](auto x, auto y) { return static_cast<decltype(x)>(x + y); };
    store(scores + done, std::int32_t{reduce<std::uint16_t>(total, add)});
  }
  for (std::size_t row = 0; row < count; row += kLanes) {
    store(scores + row, convert<Floats>(-((load<Ints>(scores + row) + square) & 0xffff)));
  }
}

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
              for (std::size_t i = 0; i < kLookBins; i += kLanes) {
                weights += load<Uints>(bins + 4 * i) >> 24;
              }
              return weights;
            }));
    }
    std::uint32_t alive = ~0U >> (kRows - rows);
    for (std::size_t start = 0; start < kLookBins && alive != 0; start += kStage) {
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

std::size_t select(const float* scores, std::size_t count, float floor, std::uint32_t* found) {
  std::size_t size = 0;
  for (std::size_t start = 0; start < count; start += kGroup) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < kGroup; i += kLanes) {
      bits |= true_lanes(load(scores + start + i) >= floor) << i;
    }
    for (bits &= ~0U >> (kGroup - min(kGroup, count - start)); bits != 0; bits &= bits - 1) {
      found[size++] = static_cast<std::uint32_t>(start + lowest_bit(bits));
    }
  }
  return size;
}

constexpr MatchingKernels kKernels = {unpack,         correlate,   steady_density, add_rows,
                                      score_sketches, score_mixes, select,         fetch};

}  // namespace

const MatchingKernels MatchingKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
