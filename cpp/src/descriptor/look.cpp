#include "descriptor/look.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/dispatch.hpp"
#include "descriptor/bytes.hpp"
#include "descriptor/look_colors.hpp"
#include "descriptor/look_tables.hpp"
#include "kernels/looks.hpp"

namespace colorhist {
namespace detail {
namespace {

constexpr std::size_t kTextureValues = std::size(kTextureAxes);
constexpr std::ptrdiff_t kGrid = 6;
static_assert(2 * kLandmarkCount + kTextureValues + kGrid * kGrid == Look::kValues);
static_assert(kLookValues == Look::kValues && kGistValues == Gist::kValues);

// The lengths of the parts, which is how much they count. Those of texture and layout vary, and
// approach these limits; in a usual photo they are about 0.7 and 0.25.
constexpr double kWholeLength = 0.8, kSubjectLength = 0.75, kTextureLimit = 1.5, kLayoutLimit = 1.2;

// What is transparent counts as this much lighter than the rest, where white is 2 above black. An
// outline is all that a flat icon has; it counts half as much once L has this variance.
constexpr double kOutlineContrast = 4, kOutlineVariance = 64;

// What is visible, in the middle of the smallest frame that has the image's proportions. Then it
// does not matter where a cutout lies, or how much room it was given.
Thumbnail reframed(const Thumbnail& image) {
  std::ptrdiff_t left = image.width, right = 0, top = image.height, bottom = 0;
  for (std::ptrdiff_t y = 0; y < image.height; ++y) {
    for (std::ptrdiff_t x = 0; x < image.width; ++x) {
      if (image.pixels[y * image.width + x] >> 24 != 0) {
        left = std::min(left, x), right = std::max(right, x + 1);
        top = std::min(top, y), bottom = y + 1;
      }
    }
  }
  const std::ptrdiff_t width = right - left, height = bottom - top;
  const auto beside = std::max<std::ptrdiff_t>(height * image.width / image.height - width, 0) / 2;
  const auto above = std::max<std::ptrdiff_t>(width * image.height / image.width - height, 0) / 2;
  Thumbnail frame{width + 2 * beside, height + 2 * above, {}, false};
  frame.pixels.resize(frame.size() + kPadding);
  for (std::ptrdiff_t y = 0; y < height; ++y) {
    std::copy_n(&image.pixels[(top + y) * image.width + left], width,
                &frame.pixels[(above + y) * frame.width + beside]);
  }
  return frame;
}

double square_of(const double* values, std::size_t count) {
  return std::inner_product(values, values + count, values, 0.0);
}

// Leaves a short vector as it is, and a long one shorter than `limit`. Then scales it.
double* cap(double* values, std::size_t count, double limit, double factor = 1) {
  factor /= std::sqrt(1 + square_of(values, count) / (limit * limit));
  return std::transform(values, values + count, values, [=](double x) { return x * factor; });
}

// Each of these writes a part, and returns its end.

// Fourth roots keep large areas from drowning the rest.
double* write_colors(const LookColors::Amounts& amounts, const std::int16_t* usual, double length,
                     double* values) {
  std::transform(amounts.begin(), amounts.end(), values,
                 [](double amount) { return std::sqrt(std::sqrt(amount)); });
  const double scale = 1 / std::sqrt(square_of(values, amounts.size()) + 1e-30);
  return std::transform(values, values + amounts.size(), usual, values,
                        [=](double x, double mean) { return length * (x * scale - mean / 4096); });
}

// Texture counts as far as the image has any: flatness does not make two colors alike.
double* write_texture(const Texture& texture, double* values) {
  std::array<std::int16_t, kTextureClasses> unusual{};
  std::transform(texture.begin(), texture.end(), kUsualTexture, unusual.begin(), std::minus<>());
  for (std::size_t i = 0; i < kTextureValues; ++i) {
    values[i] = std::inner_product(unusual.begin(), unusual.end(), kTextureAxes[i], 0) / 8192.0;
  }
  return cap(values, kTextureValues, kTextureLimit, std::sqrt(busy_share(texture)));
}

// Lightness on a coarse grid. The sum and the gap of two opposite cells survive mirroring.
double* write_layout(const Thumbnail& image, double lightness_variance, double* values) {
  const Thumbnail grid = shrink(PixelReader(image.view()), std::min(image.width, kGrid),
                                std::min(image.height, kGrid), {1});
  std::array<double, kGrid * kGrid> lumas{}, covers{}, cells{};
  for (std::ptrdiff_t i = 0; i < kGrid * kGrid; ++i) {
    const auto nearest = [](auto cell, auto size) { return (2 * cell + 1) * size / (2 * kGrid); };
    const Pixel p =
        grid.pixels[nearest(i / kGrid, grid.height) * grid.width + nearest(i % kGrid, grid.width)];
    lumas[i] = (77 * (p & 255) + 150 * (p >> 8 & 255) + 29 * (p >> 16 & 255)) / (256.0 * 128);
    covers[i] = (p >> 24) / 255.0;
  }
  const double cover = std::accumulate(covers.begin(), covers.end(), 0.0);
  const double luma = std::inner_product(lumas.begin(), lumas.end(), covers.begin(), 0.0) / cover;
  const double outline = kOutlineContrast / (1 + lightness_variance / kOutlineVariance);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = covers[i] * (lumas[i] - luma) + outline * (cover / (kGrid * kGrid) - covers[i]);
  }
  const double scale = 1 / (kGrid * std::sqrt(2.0));
  double* next = values;
  for (const double* row = cells.data(); row != cells.data() + cells.size(); row += kGrid) {
    for (std::ptrdiff_t x = 0; x < kGrid / 2; ++x) {
      *next++ = scale * (row[x] + row[kGrid - 1 - x]);
      *next++ = scale * std::abs(row[x] - row[kGrid - 1 - x]);
    }
  }
  return cap(values, cells.size(), kLayoutLimit);
}

}  // namespace

Look make_look(const Thumbnail& whole, const Texture& texture, float reach) {
  const Thumbnail& image = whole.opaque ? whole : reframed(whole);
  const LookColors colors = measure_colors(image, reach);
  LookValues values{};
  double* next = write_colors(colors.whole, kUsualColors[0], kWholeLength, values.data());
  next = write_colors(colors.subject, kUsualColors[1], kSubjectLength, next);
  next = write_texture(texture, next);
  write_layout(image, colors.lightness_variance, next);
  return to_look(values);
}

Look to_look(const LookValues& values) {
  const double scale = Look::kLength / std::sqrt(square_of(values.data(), values.size()) + 1e-30);
  Look look{};
  std::transform(values.begin(), values.end(), look.values,
                 [=](double value) { return to_signed_byte(value * scale); });
  return look;
}

}  // namespace detail

Look describe_query(const ImageView& image, const Execution& execution) {
  const detail::Thumbnail small = shrink_to_working_size(detail::PixelReader(image), execution);
  return make_look(small, measure_texture(small));
}

}  // namespace colorhist
