#include "descriptor/monochrome.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/dispatch.hpp"
#include "color/color_set.hpp"
#include "kernels/color.hpp"

namespace colorhist::detail {
namespace {

/// The image is averaged into about this many patches, which leaves little of a scan's noise.
constexpr double kPatches = 768;

/// The tint is a broken line over lightness, with this many pieces.
constexpr int kPieces = 12;

// In CIE94 units. `python bench/facts_quality.py` shows what they let through.
constexpr double kMostCast = 10;    ///< The chroma of a cast of any hue.
constexpr double kMostSepia = 42;   ///< And of a brown one.
constexpr double kMostStray = 1.0;  ///< From the tint, counting only what neighbors agree on.
constexpr double kSpot = 4.5;       ///< A patch this far from the tint has a color of its own.
constexpr double kMostSpots = 0.004;

/// Each lightness's tint may be off the mean hue by this much, plus this share of the mean chroma.
constexpr double kMostTurn = 1, kMostTurnPerChroma = 0.15;

struct Tint {
  double a = 0, b = 0;

  double dot(const Tint& other) const { return a * other.a + b * other.b; }
  Tint plus(const Tint& other, double times) const {
    return {a + times * other.a, b + times * other.b};
  }
};

/// The least-squares broken line through tints.
class TintCurve {
 public:
  void add(double lightness, const Tint& tint, double weight) {
    const auto [piece, part] = place(lightness);
    diagonal_[piece] += weight * (1 - part) * (1 - part);
    diagonal_[piece + 1] += weight * part * part;
    beside_[piece] += weight * part * (1 - part);
    knots_[piece] = knots_[piece].plus(tint, weight * (1 - part));
    knots_[piece + 1] = knots_[piece + 1].plus(tint, weight * part);
  }

  void solve() {
    constexpr double kRidge = 1e-3;  // For a lightness that does not occur.
    diagonal_[0] += kRidge;
    for (int i = 1; i <= kPieces; ++i) {
      const double factor = beside_[i - 1] / diagonal_[i - 1];
      diagonal_[i] += kRidge - factor * beside_[i - 1];
      knots_[i] = knots_[i].plus(knots_[i - 1], -factor);
    }
    Tint next;
    for (int i = kPieces; i >= 0; --i) {
      knots_[i] = next = Tint{}.plus(knots_[i].plus(next, -beside_[i]), 1 / diagonal_[i]);
    }
  }

  Tint at(double lightness) const {
    const auto [piece, part] = place(lightness);
    return Tint{}.plus(knots_[piece], 1 - part).plus(knots_[piece + 1], part);
  }

 private:
  static std::pair<int, double> place(double lightness) {
    const double position = std::clamp(lightness, 0.0, 99.99) * (kPieces / 100.0);
    return {static_cast<int>(position), position - static_cast<int>(position)};
  }

  std::array<double, kPieces + 1> diagonal_{}, beside_{};
  std::array<Tint, kPieces + 1> knots_{};
};

/// From a hue of 45° to one of 110°.
bool is_brown(const Tint& tint) { return tint.b >= tint.a && tint.b >= -2.75 * tint.a; }

}  // namespace

bool is_monochrome(const Thumbnail& image) {
  const double scale = std::min(std::sqrt(kPatches / static_cast<double>(image.size())), 1.0);
  const auto side = [&](std::ptrdiff_t pixels) {
    return std::max<std::ptrdiff_t>(std::lround(static_cast<double>(pixels) * scale), 1);
  };
  const Thumbnail patches =
      shrink(PixelReader(image.view()), side(image.width), side(image.height), Execution{1});
  ColorSet colors(patches.size());
  kernels<ColorKernels>().pixels_to_lab(patches.pixels.data(), patches.size(), colors.lab());
  const auto weight = [&](std::size_t i) { return (patches.pixels[i] >> 24) / 255.0; };

  TintCurve curve;
  Tint mean;
  double total = 0;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const Lab color = colors[i];
    curve.add(color.l, {color.a, color.b}, weight(i));
    mean = mean.plus({color.a, color.b}, weight(i));
    total += weight(i);
  }
  const double length = std::sqrt(mean.dot(mean)), chroma = length / total;
  const double most_chroma = is_brown(mean) ? kMostSepia : kMostCast;
  if (chroma > most_chroma) {
    return false;
  }
  curve.solve();

  const Tint hue = Tint{}.plus(mean, 1 / std::max(length, 1e-9));
  double stray = 0, spots = 0, turn = 0;
  Tint previous;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const Lab color = colors[i];
    const Tint fitted = curve.at(color.l);
    const double own_chroma = std::sqrt(fitted.dot(fitted));
    // As in CIE94, a difference matters less in a stronger color, here or in the whole picture.
    const double unit = 1 + 0.045 * (own_chroma + chroma);
    const Tint off = Tint{}.plus(Tint{color.a, color.b}.plus(fitted, -1), weight(i) / unit);
    stray += off.dot(previous);
    // Where clipped highlights meet shadows, a toned picture is paler than its curve: no spot.
    const bool is_spot = off.dot(off) > kSpot * kSpot &&
                         color.a * color.a + color.b * color.b > own_chroma * own_chroma;
    spots += is_spot || own_chroma > most_chroma ? weight(i) : 0;
    previous = off;
    const Tint across = fitted.plus(hue, -std::max(fitted.dot(hue), 0.0));
    turn += weight(i) * across.dot(across);
  }
  return stray <= kMostStray * kMostStray * total && spots <= kMostSpots * total &&
         std::sqrt(turn / total) <= kMostTurn + kMostTurnPerChroma * chroma;
}

}  // namespace colorhist::detail
