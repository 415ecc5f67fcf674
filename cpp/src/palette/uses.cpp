// What a designer asks of a palette's colors: which is the accent, and what text reads on each.
#include <algorithm>
#include <array>
#include <cmath>

#include "color/gamut.hpp"
#include "colorhist/palette.hpp"

namespace colorhist {
namespace {

// Under this chroma in OKLCH, a color passes for a gray or an off-white.
constexpr double kLeastAccentChroma = 0.04;
// So weak a power that a color twice as vivid makes up for a 256th of the share.
constexpr double kSharePower = 0.125;

using Triple = std::array<double, 3>;

double dot(const Triple& p, const Triple& q) { return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]; }

Triple light_of(Rgb color) {
  const auto light = [](std::uint8_t value) { return detail::decode_srgb(value / 255.0); };
  return {light(color.r), light(color.g), light(color.b)};
}

}  // namespace

// The matrices are Björn Ottosson's, as in CSS Color 4.
Oklch to_oklch(Rgb color) {
  const Triple light = light_of(color);
  const Triple cones{std::cbrt(dot(light, {0.4122214708, 0.5363325363, 0.0514459929})),
                     std::cbrt(dot(light, {0.2119034982, 0.6806995451, 0.1073969566})),
                     std::cbrt(dot(light, {0.0883024619, 0.2817188376, 0.6299787005}))};
  const double lightness = dot(cones, {0.2104542553, 0.7936177850, -0.0040720468});
  if (color.r == color.g && color.g == color.b) {
    return {lightness, 0, 0};
  }
  const double a = dot(cones, {1.9779984951, -2.4285922050, 0.4505937099});
  const double b = dot(cones, {0.0259040371, 0.7827717662, -0.8086757660});
  const double hue = std::atan2(b, a) * 180 / std::acos(-1.0);
  return {lightness, std::hypot(a, b), hue < 0 ? hue + 360 : hue};
}

double contrast_ratio(Rgb x, Rgb y) {
  const auto with_flare = [](Rgb c) { return dot(light_of(c), {0.2126, 0.7152, 0.0722}) + 0.05; };
  return std::max(with_flare(x) / with_flare(y), with_flare(y) / with_flare(x));
}

Rgb text_color(Rgb background) {
  const Rgb black{0, 0, 0}, white{255, 255, 255};
  return contrast_ratio(white, background) > contrast_ratio(black, background) ? white : black;
}

std::optional<std::size_t> accent(const Histogram& colors) {
  std::optional<std::size_t> best;
  double most = 0;
  for (std::size_t i = 0; i < colors.size(); ++i) {
    const double chroma = to_oklch(to_rgb(colors.colors()[i])).chroma;
    const double score = chroma * std::pow(colors.weights()[i], kSharePower);
    if (chroma >= kLeastAccentChroma && score > most) {
      most = score;
      best = i;
    }
  }
  return best;
}

}  // namespace colorhist
