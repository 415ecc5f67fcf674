#include "colorhist/color.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/dispatch.hpp"
#include "color/gamut.hpp"
#include "colorhist/ciede2000.hpp"
#include "image/pixel_reader.hpp"
#include "kernels/cie94.hpp"
#include "kernels/color.hpp"

namespace colorhist {

using namespace detail;

namespace {

template <std::size_t Steps>
const float* light_table() {
  static const auto table = [] {
    std::array<float, 255 * Steps + 1> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(decode_srgb(static_cast<double>(i) / (255 * Steps)));
    }
    return values;
  }();
  return table.data();
}

}  // namespace

double detail::decode_srgb(double value) {
  return value <= kSrgbKnee ? value / kSrgbSlope : std::pow((value + 0.055) / 1.055, 2.4);
}

const float* detail::linear_light_table() { return light_table<1>(); }
const float* detail::fine_light_table() { return light_table<kLightSteps>(); }

std::array<double, 3> detail::to_linear(const Lab& color) {
  const auto uncurve = [](double f) {
    return f * f * f > kLabKnee ? f * f * f : (f - kLabOffset) / kLabSlope;
  };
  const double fy = (color.l + 16) / 116;
  const double xyz[3] = {uncurve(fy + color.a / 500), uncurve(fy), uncurve(fy - color.b / 200)};
  const auto cofactor = [](int row, int column) {
    const int r = (row + 1) % 3, s = (row + 2) % 3, c = (column + 1) % 3, d = (column + 2) % 3;
    return kToXyz[r][c] * kToXyz[s][d] - kToXyz[r][d] * kToXyz[s][c];
  };
  std::array<double, 3> rgb{};
  for (int channel = 0; channel < 3; ++channel) {
    double determinant = 0;
    for (int row = 0; row < 3; ++row) {
      rgb[channel] += cofactor(row, channel) * xyz[row];
      determinant += cofactor(row, channel) * kToXyz[row][channel];
    }
    rgb[channel] /= determinant;
  }
  return rgb;
}

bool detail::in_gamut(const Lab& color) {
  const std::array<double, 3> rgb = to_linear(color);
  return std::all_of(rgb.begin(), rgb.end(), [](double x) { return x >= 0 && x <= 1; });
}

Lab to_lab(Rgb color) {
  Pixel pixels[kPadding] = {Pixel{color.r} | color.g << 8 | color.b << 16};
  float l[kPadding], a[kPadding], b[kPadding];
  kernels<ColorKernels>().pixels_to_lab(pixels, 1, {l, a, b});
  return {l[0], a[0], b[0]};
}

Rgb to_rgb(const Lab& color) {
  const auto encode = [](double linear) {
    const double x = linear > 0 ? std::min(linear, 1.0) : 0.0;
    const double value =
        x * kSrgbSlope <= kSrgbKnee ? x * kSrgbSlope : 1.055 * std::pow(x, 1 / 2.4) - 0.055;
    return static_cast<std::uint8_t>(std::lround(value * 255));
  };
  const std::array<double, 3> rgb = to_linear(color);
  return {encode(rgb[0]), encode(rgb[1]), encode(rgb[2])};
}

void to_lab(const ImageView& image, float* lab, const Execution& execution) {
  PixelReader(image).map(execution,
                         [&](const PixelReader& reader, std::ptrdiff_t y, std::ptrdiff_t x,
                             std::size_t count, std::ptrdiff_t position,
                             const Worker&) { reader.read_lab(y, x, count, lab + 3 * position); });
}

double delta_e(const Lab& x, const Lab& y) {
  // Every level gives the same bits, and the baseline's narrow vectors have the fastest roots.
  const auto lanes = [](const Lab& c) { return with_chroma(splat(c.l), splat(c.a), splat(c.b)); };
  return std::sqrt(Lanes<double>(distance_squared<double>(lanes(x), lanes(y))).at[0]);
}

void delta_e(const float* x, const float* y, std::size_t count, float* distances) {
  kernels<ColorKernels>().delta_e_float(x, y, count, distances);
}

void delta_e(const double* x, const double* y, std::size_t count, double* distances) {
  kernels<ColorKernels>().delta_e_double(x, y, count, distances);
}

double ciede2000(const Lab& x, const Lab& y) {
  const double first[] = {x.l, x.a, x.b}, second[] = {y.l, y.a, y.b};
  double difference = 0;
  ciede2000(first, second, 1, &difference);
  return difference;
}

void ciede2000(const double* x, const double* y, std::size_t count, double* differences) {
  kernels<ColorKernels>().ciede2000(x, y, count, differences);
}

}  // namespace colorhist
