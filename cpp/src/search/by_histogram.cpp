// Search by the plain histogram of each descriptor.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/dispatch.hpp"
#include "colorhist/compare.hpp"
#include "colorhist/search.hpp"
#include "descriptor/mix.hpp"
#include "histogram/correlation.hpp"
#include "kernels/color.hpp"
#include "kernels/mixes.hpp"
#include "kernels/steady_sums.hpp"
#include "search/funnel.hpp"

namespace colorhist {
namespace {

using namespace detail;

static_assert(sizeof(Mix) == kMixBytes);

constexpr Shortlist kAfterEstimate{/*least=*/200, /*rows_per_extra=*/10'000, /*gap=*/0.08};

// The query's density at the colors that MixKernels::score_mixes looks up, on a scale to 255.
std::vector<std::uint8_t> tabulate(const Histogram& query, const Execution& execution) {
  // Cubes of 8 values on a side, in Z order, keep the colors of each group close together.
  constexpr std::uint32_t kCube = 512;
  std::uint32_t offsets[kCube];
  for (std::uint32_t i = 0; i < kCube; ++i) {
    offsets[i] = z_order_cell(i, 6);
  }
  const Prepared& bins = query.prepared();
  // No density exceeds the norm, since no similarity exceeds 1.
  const auto scale = static_cast<float>(255 / bins.norm(kRadius, execution));
  std::vector<std::uint8_t> table(kMixTableSize);
  ColorSet colors(kCube);
  for (std::uint32_t first = 0; first < kMixTableSize; first += kCube) {
    checkpoint(execution);
    const std::uint32_t corner = z_order_cell(first, 6);
    Pixel pixels[kCube + kPadding] = {};
    for (std::uint32_t i = 0; i < kCube; ++i) {
      const std::uint32_t entry = corner | offsets[i];
      const Pixel top = (entry & 0x3f) << 2 | (entry & 0xfc0) << 4 | (entry & 0x3f000) << 6;
      pixels[i] = top | (top >> 6 & 0x030303);
    }
    kernels<ColorKernels>().pixels_to_lab(pixels, kCube, colors.lab());
    colors.prepare(kCube);
    float density[kCube];
    bins.density(colors, 0, colors.groups(), kRadius, density);
    for (std::uint32_t i = 0; i < kCube; ++i) {
      table[corner | offsets[i]] =
          static_cast<std::uint8_t>(std::min(density[i] * scale + 0.999F, 255.0F));
    }
  }
  return table;
}

// No less than the similarity, and cheaper than building a Histogram to find that.
double upper_bound(const Histogram& query, const Mix& mix) {
  ColorSet colors(kDescriptorBins);
  float weights[kDescriptorBins], density[kDescriptorBins];
  colors.prepare(open_mix(mix, colors.lab(), weights));
  const auto weighted = [&] {
    return std::inner_product(weights, weights + colors.size(), density, 0.0F);
  };
  const Prepared& bins = query.prepared();
  bins.density(colors, 0, 1, kRadius, density);
  const double correlation = weighted();
  kernels<SteadySumKernels>().steady_density(colors.planes(), colors.planes(), weights, kRadius,
                                             density);
  return correlation / (std::sqrt(weighted()) * bins.norm(kRadius, {})) + 1e-4;
}

}  // namespace

std::vector<Match> search(const std::vector<Segment>& segments, const Histogram& query,
                          const SearchOptions& options, const Execution& execution) {
  query.prepared();  // Refuses a query with no weight, even if there is nothing to search.
  const auto& mixes = kernels<MixKernels>();
  const auto make_estimator = [&] {
    std::vector<std::uint8_t> entries = tabulate(query, execution);
    const std::uint8_t peak =
        std::accumulate(entries.begin(), entries.end(), std::uint8_t{0},
                        [](std::uint8_t x, std::uint8_t y) { return x > y ? x : y; });
    // Bins lie far apart, so the small ones of an image cannot all be near the query's peak.
    const std::uint32_t hope = peak / 2;
    return
        [&mixes, hope, table = std::move(entries)](const Segment& segment, std::size_t first,
                                                   std::size_t count, float floor, float* scores) {
          mixes.score_mixes(table.data(), hope, checked(segment, segment.mix + first, count), count,
                            floor, scores);
        };
  };
  const auto score = [&](const Segment& segment, std::size_t row, double floor) {
    const Mix& mix = *checked(segment, segment.mix + row);
    return floor > 0 && upper_bound(query, mix) < floor ? 0 : similarity(query, to_histogram(mix));
  };
  return search_funnel(segments, {make_estimator, kAfterEstimate, nullptr, {}, score}, options,
                       execution);
}

}  // namespace colorhist
