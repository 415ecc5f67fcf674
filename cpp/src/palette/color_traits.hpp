// The colors to choose a palette from, the kind of image that they make, and what a histogram
// cannot tell about each: whether it is one exact color, and whether it lies on edges.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "extract/clustering.hpp"
#include "image/pixel_reader.hpp"

namespace colorhist::detail {

/// How many colors a palette picks for itself, at most: for a photo, and counting fills.
constexpr std::size_t kUsualColors = 8, kMostColors = 12;

enum class Kind : std::uint8_t {
  photo,      ///< No few colors cover much of it. Every pixel counts as it is.
  drawing,    ///< It has plain areas, whose edges hold blends. It may hold a photo too.
  pixel_art,  ///< A drawing in a few exact colors, where even a lone pixel is meant.
};

/// Calm is 1 for a pixel that equals its neighbors, and a half at this contrast: JPEG's ripples.
/// A few calm pixels outweigh many busy ones in its mean, so a fill with much edge is no blend.
constexpr double kRipple = 8;
inline double calm_at(double contrast) {
  return 1 / (1 + contrast * contrast / (kRipple * kRipple));
}
inline double contrast_at(double calm) { return kRipple * std::sqrt(std::max(1 / calm - 1, 0.0)); }

/// As they start, those of a color that no sampled row has: a speck or a thin line.
struct Traits {
  bool exact = false;          ///< Whether many of the point's pixels have just its color.
  double calm = calm_at(255);  ///< On average.
  double rim = 0;              ///< The share of its pixels along the edge of a cut-out.
};

struct ColorTraits {
  Kind kind;
  Points points;                  ///< In an order that keeps similar colors together.
  std::vector<Traits> traits;     ///< Of each point, but none for a photo.
  std::optional<Rgb> backdrop{};  ///< Roughly the color of one that was dropped.
};

/// The image's cells, or its exact colors if the cells are too few to choose `colors` from.
ColorTraits measure_traits(const PixelReader& reader, std::optional<Rgb> backdrop,
                           std::size_t colors, const Execution& execution);

/// The histogram's bins, as 8-bit colors.
ColorTraits measure_traits(const Histogram& histogram);

}  // namespace colorhist::detail
