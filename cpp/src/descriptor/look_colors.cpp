#include "descriptor/look_colors.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/dispatch.hpp"
#include "color/color_set.hpp"
#include "colorhist/descriptor.hpp"
#include "descriptor/bytes.hpp"
#include "descriptor/look_tables.hpp"
#include "kernels/color.hpp"

namespace colorhist::detail {
namespace {

// Counting lightness about half makes exposure and shading matter less.
constexpr float kLightness = 0.45F;
// The rim fades in between these shares of the way from the middle to the edge.
constexpr double kRimStart = 0.7, kRimFull = 0.8;

// The sums of the pixels that share the top four bits of each channel, two to a word.
struct Cell {
  std::uint64_t red_green, blue_whole, center_rim;
};
static_assert(kWorkingPixels * 255 * 255 <= UINT32_MAX);

// How much a row or a column belongs to the center and to the rim, up to 255.
struct Place {
  std::uint32_t center, rim;
};

std::vector<Place> places_along(std::ptrdiff_t size) {
  std::vector<Place> places;
  for (std::ptrdiff_t i = 0; i < size; ++i) {
    const double out = static_cast<double>(std::abs(2 * i + 1 - size)) / static_cast<double>(size);
    const double bell = 1 - out * out;
    places.push_back({to_byte(255 * bell * bell * bell),
                      to_byte(255 * (out - kRimStart) / (kRimFull - kRimStart))});
  }
  return places;
}

std::vector<Cell> sum_pixels(const Thumbnail& image) {
  const std::vector<Place> across = places_along(image.width);
  std::vector<Cell> cells(1 << 12);
  const Pixel* next = image.pixels.data();
  for (const Place row : places_along(image.height)) {
    for (const Place column : across) {
      const std::uint64_t p = *next++, alpha = p >> 24;
      // Every pixel has a little of the center, which a thin ring would otherwise leave empty.
      const std::uint64_t center = (row.center * column.center >> 8) + 1;
      Cell& cell = cells[(p >> 4 & 0xf) | (p >> 8 & 0xf0) | (p >> 12 & 0xf00)];
      cell.red_green += ((p & 0xff) | (p & 0xff00) << 24) * alpha;
      cell.blue_whole += (p >> 16 & 0xff) * alpha | alpha << 32;
      cell.center_rim += (center | std::uint64_t{std::max(row.rim, column.rim)} << 32) * alpha;
    }
  }
  return cells;
}

}  // namespace

LookColors measure_colors(const Thumbnail& image, float reach) {
  enum Region : std::uint8_t { whole, center, rim };
  std::vector<Pixel> means;
  std::vector<PlacedColor> samples;
  double totals[kRegions] = {1e-30, 1e-30, 1e-30};
  for (const Cell& cell : sum_pixels(image)) {
    if (const auto weight = static_cast<std::uint32_t>(cell.blue_whole >> 32); weight != 0) {
      const auto mean = [weight](std::uint64_t sum) {
        return (static_cast<std::uint32_t>(sum) + weight / 2) / weight;
      };
      means.push_back(mean(cell.red_green) | mean(cell.red_green >> 32) << 8 |
                      mean(cell.blue_whole) << 16);
      const auto part = [&](int shift) {
        return static_cast<float>(static_cast<std::uint32_t>(cell.center_rim >> shift));
      };
      samples.push_back({{}, {static_cast<float>(weight), part(0), part(32)}});
      std::transform(totals, totals + kRegions, samples.back().weights, totals, std::plus<>());
    }
  }
  means.resize(samples.size() + kPadding);
  ColorSet colors(samples.size());
  kernels<ColorKernels>().pixels_to_lab(means.data(), samples.size(), colors.lab());

  double mean = 0, square = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const float l = colors.lab().l[i], a = colors.lab().a[i], b = colors.lab().b[i];
    // Chroma is drawn in, so that plain distance follows CIE94.
    const float shrunk = 2 / (1 + std::sqrt(1 + 0.09F * std::sqrt(a * a + b * b)));
    const float place[] = {kLightness * l, shrunk * a, shrunk * b};
    std::copy_n(place, 3, samples[i].place);
    const double share = samples[i].weights[whole] / totals[whole];
    mean += share * l;
    square += share * l * l;
  }

  float landmarks[3][kLandmarkCount], sums[kRegions][kLandmarkCount] = {};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::transform(std::begin(kLandmarks[axis]), std::end(kLandmarks[axis]), landmarks[axis],
                   [](float quarters) { return quarters / 4; });
  }
  kernels<LookKernels>().spread(samples.data(), samples.size(), landmarks, reach, sums);

  LookColors result{{}, {}, square - mean * mean};
  for (std::size_t i = 0; i < kLandmarkCount; ++i) {
    const double inside = sums[center][i] / totals[center], outside = sums[rim][i] / totals[rim];
    const double own = inside / (inside + outside + 1e-30);
    result.whole[i] = sums[whole][i];
    result.subject[i] = inside * own * own;
  }
  return result;
}

}  // namespace colorhist::detail
