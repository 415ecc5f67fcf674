#include "color/shades.hpp"

#include <algorithm>
#include <cmath>

namespace colorhist::detail {
namespace {

/// Under this chroma a color's hue is an accident.
constexpr double kLeastChroma = 2;

void widen(Span& span, double value) {
  span = {std::min(span.low, value), std::max(span.high, value)};
}

double gap(const Span& x, const Span& y) { return std::max({x.low - y.high, y.low - x.high, 0.0}); }

}  // namespace

ColorBox box_around(const std::vector<Lab>& colors) {
  const double hue = std::atan2(colors[0].b, colors[0].a);
  Span l{100, 0}, chroma{kMostChroma, 0}, turn{0, 0};
  for (const Lab& color : colors) {
    widen(l, color.l);
    widen(chroma, std::hypot(color.a, color.b));
    widen(turn, std::remainder(std::atan2(color.b, color.a) - hue, 2 * kPi));
  }
  const bool any_hue = colors.size() > 1 && chroma.low < kLeastChroma;
  return {l, chroma, hue + (turn.low + turn.high) / 2, any_hue ? kPi : (turn.high - turn.low) / 2};
}

// Each of the three terms is least at its own corner: that of chroma where the boxes are nearest,
// and that of hue where they are dullest.
double least_square_distance(const ColorBox& x, const ColorBox& y, double graying, double turning) {
  const double lightness = gap(x.l, y.l);
  const double nearest =
      std::sqrt(std::max(x.chroma.low, y.chroma.low) * std::min(x.chroma.high, y.chroma.high));
  const double chroma = gap(x.chroma, y.chroma) * (y.chroma.high < x.chroma.low ? graying : 1) /
                        (1 + 0.045 * nearest);
  const double turn = std::abs(std::remainder(x.hue - y.hue, 2 * kPi));
  const double dullest = std::sqrt(x.chroma.low * y.chroma.low);
  const double hue = 2 * dullest * std::sin(std::max(turn - x.half_width - y.half_width, 0.0) / 2) /
                     (1 + 0.015 * dullest);
  return lightness * lightness + chroma * chroma + turning * turning * hue * hue;
}

}  // namespace colorhist::detail
