#include "kernels/matching.hpp"

#include "kernels/cie94.hpp"
#include "kernels/simd/run_sums.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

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

constexpr MatchingKernels kKernels = {unpack, correlate, steady_density, add_rows, score_sketches};

}  // namespace

const MatchingKernels MatchingKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
