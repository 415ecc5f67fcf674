// What a typed color stands for: a box in lightness, chroma and hue, and the words it may take.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "colorhist/color.hpp"
#include "colorhist/contents.hpp"

namespace colorhist::detail {

inline constexpr double kPi = 3.141592653589793;
inline constexpr double kMostChroma = 182;  ///< Of any stored bin.
inline constexpr std::uint32_t kAllWords = (1U << kColorWords) - 1;

struct Span {
  double low, high;
};

struct ColorBox {
  Span l, chroma;
  double hue, half_width;  ///< In radians. A half width of π takes in every hue.
};

/// The smallest box with all these colors. Their hues must lie within a half turn of the first's.
ColorBox box_around(const std::vector<Lab>& colors);

/// No two colors of these boxes have a smaller squared CIE94 distance. For two points it is exact.
/// The chroma that `y` lacks is multiplied by `graying`, and the difference in hue by `turning`.
double least_square_distance(const ColorBox& x, const ColorBox& y, double graying = 1,
                             double turning = 1);

struct Shades {
  enum class Kind : std::uint8_t {
    word,   ///< All colors with its word. The box holds the typical ones.
    name,   ///< The colors in the box that have one of its words.
    value,  ///< The box is a point.
  };
  Kind kind;
  ColorBox box;
  std::uint32_t words;  ///< A bit for each ColorWord.
  Rgb typical;
};

Shades shades_of(Rgb value);
Shades shades_of(ColorWord word);
std::optional<Shades> shades_of(std::string_view name);

}  // namespace colorhist::detail
