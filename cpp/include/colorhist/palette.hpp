// A few colors that stand for an image, for people to look at. It starts from the cells and bins of
// histogram(); docs/palettes.md describes the rest.
#pragma once

#include <cstdint>
#include <optional>

#include "colorhist/execution.hpp"
#include "colorhist/histogram.hpp"
#include "colorhist/image.hpp"

namespace colorhist {

inline constexpr int kMaxPaletteColors = 1024;

struct PaletteOptions {
  /// Exactly this many colors, or all there are if fewer. With 0, as many as are clearly different.
  int colors = 0;
  bool drop_background = false;   ///< Whether to leave out what background_mask() finds.
  std::optional<ImageView> mask;  ///< As in HistogramOptions.
};

/// Different 8-bit colors, largest first, each weighted by the pixels nearest to it.
Histogram palette(const ImageView& image, const PaletteOptions& options = {},
                  const Execution& execution = {});

/// The same from a histogram's bins, such as the mean of many images.
Histogram palette(const Histogram& histogram, int colors = 0, const Execution& execution = {});

/// Writes 0 for each pixel of a plain or softly shaded backdrop that joins the border, and 1 for
/// the others, row by row (width * height values). Returns whether there is such a backdrop.
bool background_mask(const ImageView& image, std::uint8_t* keep, const Execution& execution = {});

}  // namespace colorhist
