#include "descriptor/mix.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/dispatch.hpp"
#include "color/color_set.hpp"
#include "colorhist/compare.hpp"
#include "kernels/color.hpp"
#include "kernels/steady_sums.hpp"

namespace colorhist {

using namespace detail;

std::size_t detail::open_mix(const Mix& mix, LabPlanes colors, float* weights) {
  Pixel pixels[kDescriptorBins + kPadding] = {};
  std::memcpy(pixels, mix.bins, sizeof mix.bins);
  kernels<ColorKernels>().pixels_to_lab(pixels, kDescriptorBins, colors);
  for (std::size_t i = 0; i < kDescriptorBins; ++i) {
    weights[i] = static_cast<float>(mix.bins[i][3] << 8 | mix.low_bytes[i]);
  }
  // Even damaged bytes must give a histogram that has some weight.
  weights[0] = std::max(weights[0], 1.0F);
  return std::find(weights, weights + kDescriptorBins, 0.0F) - weights;
}

Mix detail::make_mix(const Histogram& histogram) {
  const Histogram ranked = histogram.ranked();
  const std::vector<double> exact_shares = ranked.shares();
  const std::vector<float> shares(exact_shares.begin(), exact_shares.end());
  const ColorSet colors(ranked.colors());
  float density[kDescriptorBins];
  kernels<SteadySumKernels>().steady_density(colors.planes(), colors.planes(), shares.data(),
                                             kRadius, density);
  const double norm = std::sqrt(std::inner_product(shares.begin(), shares.end(), density, 0.0));

  Mix mix{};
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Rgb color = to_rgb(ranked.colors()[i]);
    const long weight = std::min(std::lround(65535 * exact_shares[i] / norm), 65535L);
    const std::uint8_t bin[] = {color.r, color.g, color.b, static_cast<std::uint8_t>(weight >> 8)};
    std::copy_n(bin, 4, mix.bins[i]);
    mix.low_bytes[i] = static_cast<std::uint8_t>(weight);
  }
  return mix;
}

Histogram to_histogram(const Mix& mix) {
  float l[kDescriptorBins], a[kDescriptorBins], b[kDescriptorBins], weights[kDescriptorBins];
  const std::size_t size = open_mix(mix, {l, a, b}, weights);
  const double total = std::accumulate(weights, weights + size, 0.0);
  std::vector<Lab> colors(size);
  std::vector<double> shares(size);
  for (std::size_t i = 0; i < size; ++i) {
    colors[i] = {l[i], a[i], b[i]};
    shares[i] = weights[i] / total;
  }
  return {std::move(colors), std::move(shares)};
}

}  // namespace colorhist
