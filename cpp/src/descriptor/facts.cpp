#include "descriptor/facts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "descriptor/bytes.hpp"
#include "descriptor/color_layout.hpp"
#include "descriptor/monochrome.hpp"

namespace colorhist::detail {
namespace {

/// A hue as a unit vector, and how much of it there is.
struct Hue {
  double a, b, strength;
};

/// The sum of the hues, each counting less the farther it is from `middle`: half at 25°.
Hue gathered(const std::vector<Hue>& hues, const Hue& middle) {
  Hue sum{};
  for (const Hue& hue : hues) {
    double near = std::max(hue.a * middle.a + hue.b * middle.b, 0.0);
    near *= near;
    near *= near;
    const double weight = near * near * hue.strength;
    sum = {sum.a + weight * hue.a, sum.b + weight * hue.b, sum.strength + weight};
  }
  return sum;
}

/// Measured around a diamond. Unlike atan2(), that is the same in every math library.
std::uint8_t turn_of(const Hue& hue) {
  const double rise = hue.b / (std::abs(hue.a) + std::abs(hue.b) + 1e-30);
  const double quarters = hue.a < 0 ? 2 - rise : rise < 0 ? 4 + rise : rise;
  return static_cast<std::uint8_t>(static_cast<int>(64 * quarters));
}

}  // namespace

Facts make_facts(const Thumbnail& image, const BinTable& bins) {
  double lightness = 0, colorfulness = 0;
  std::vector<Hue> hues;
  for (int bin = 0; bin < BinTable::kSize && bins.shares[bin] != 0; ++bin) {
    const Lab color = color_of(bins, bin);
    const double share = static_cast<double>(bins.shares[bin]) / kFullShare;
    const double chroma = std::sqrt(color.a * color.a + color.b * color.b);
    lightness += share * color.l;
    colorfulness += share * chroma;
    if (chroma > 0) {
      hues.push_back({color.a / chroma, color.b / chroma, share * chroma});
    }
  }
  Hue strongest{};
  for (const Hue& hue : hues) {
    const Hue sum = gathered(hues, hue);
    strongest = sum.strength > strongest.strength ? sum : strongest;
  }
  Facts facts{};
  facts.lightness = to_byte(2.55 * lightness);
  facts.colorfulness = to_byte(2 * colorfulness);
  facts.hue = turn_of(strongest);
  facts.hue_strength = to_byte(2 * strongest.strength);
  facts.monochrome = is_monochrome(image) ? 1 : 0;
  return facts;
}

}  // namespace colorhist::detail
