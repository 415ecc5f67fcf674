// The colors to choose a palette from, with what a histogram cannot tell about each: whether it is
// one flat color, and whether it lies on edges.
#pragma once

#include <optional>
#include <vector>

#include "extract/clustering.hpp"
#include "image/pixel_reader.hpp"

namespace colorhist::detail {

/// How many colors a palette picks for itself, at most: for a photo, and counting flat colors.
constexpr std::size_t kUsualColors = 8, kMostColors = 12;

/// The contrast of a color that no sampled row has: a speck or a thin line.
constexpr float kUnseen = 256;

struct Traits {
  std::optional<Rgb> flat;  ///< The one color that most of the point's pixels have.
  float contrast = 0;       ///< Of those pixels to their neighbors, from 0 to 255, on average.
  float rim = 0;       ///< The share of them that are nearly transparent, or beside hidden ones.
  bool thick = false;  ///< In an image of a few exact colors: in numbers over a pixel thick.
};

struct ColorTraits {
  Points points;  ///< In an order that keeps similar colors together.
  std::vector<Traits> traits;
  bool averaged = false;  ///< Whether the points are the bins of photos, which only look flat.
  std::optional<Rgb> backdrop{};  ///< Roughly the color of one that was dropped.
};

/// The image's cells, or its exact colors if the cells are too few to choose `colors` from.
ColorTraits measure_traits(const PixelReader& reader, std::size_t colors,
                           const Execution& execution);

/// The histogram's bins, as 8-bit colors.
ColorTraits measure_traits(const Histogram& histogram);

}  // namespace colorhist::detail
