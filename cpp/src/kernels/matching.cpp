#include "matching.hpp"

#include "cie94.hpp"
#include "simd.hpp"

namespace colorhist::detail {
namespace {

// The hardware's own prefetching stops at each page, which halves the speed of a long scan.
inline void fetch_ahead([[maybe_unused]] const std::uint8_t* bytes) {
#if COLORHIST_LANES > 1
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(bytes) + 2048));
#endif
}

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
    Floats shares[kLookBins], densities[kLookLevels]{};
    for (std::size_t i = 0; i < x.size; ++i) {
      const Colors center{splat(x.l[i]), splat(x.a[i]), splat(x.b[i]), splat(x.chroma[i]),
                          splat(x.root[i])};
      shares[i] = overlap(points, center, 1 / kLookRadius);
    }
    for (std::size_t i = 0; i < x.size; ++i) {
      for (std::size_t level = 0; level < kLookLevels; ++level) {
        densities[level] = fused(shares[i], splat(x.weights[level][i]), densities[level]);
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

void score_sketches(const void* query, const void* sketches, std::size_t count,
                    float* __restrict scores) {
  std::int16_t wanted[kSketchBytes];
  for (std::size_t i = 0; i < kSketchBytes; ++i) {
    wanted[i] = static_cast<const std::uint8_t*>(query)[i];
  }
  const auto* bytes = static_cast<const std::uint8_t*>(sketches);
  for (std::size_t row = 0; row < count; ++row, bytes += kSketchBytes) {
    fetch_ahead(bytes);
    // In this form, compilers use the instruction that multiplies and adds 16-bit pairs.
    std::int32_t total = 0;
    for (std::size_t i = 0; i < kSketchBytes; ++i) {
      const auto difference = static_cast<std::int16_t>(bytes[i] - wanted[i]);
      total += difference * difference;
    }
    scores[row] = static_cast<float>(-total);
  }
}

void score_mixes(const std::uint8_t* table, const void* mixes, std::size_t count, float* scores) {
  const auto* bytes = static_cast<const std::uint8_t*>(mixes);
  for (std::size_t row = 0; row < count; ++row, bytes += kMixBytes) {
    for (std::size_t line = 0; line < kMixBytes; line += 64) {
      fetch_ahead(bytes + line);
    }
    std::uint32_t entries[kLookBins];
    for (std::size_t i = 0; i < kLookBins; i += kLanes) {
      const auto p = load<Uints>(bytes + 4 * i);
      store(entries + i, (p >> 2 & 0x3fU) | (p >> 4 & 0xfc0U) | (p >> 6 & 0x3f000U));
    }
    std::int32_t total = 0;
    for (std::size_t i = 0; i < kLookBins; ++i) {
      total += table[entries[i]] * bytes[4 * i + 3];
    }
    scores[row] = static_cast<float>(total);
  }
}

constexpr MatchingKernels kKernels = {unpack,   correlate,      steady_density,
                                      add_rows, score_sketches, score_mixes};

}  // namespace

const MatchingKernels MatchingKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
