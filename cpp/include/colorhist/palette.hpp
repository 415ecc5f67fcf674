// A few colors that stand for an image, for people to look at. It starts from the cells and bins of
// histogram(); docs/palettes.md describes the rest.
#pragma once

#include <cstddef>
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

/// The place of the color that stands out: the most vivid, with a little regard to its share.
/// Nothing if all are gray, or nearly so.
std::optional<std::size_t> accent(const Histogram& colors);

/// Black or white, whichever has more contrast on `background`. That is always over 4.5.
Rgb text_color(Rgb background);

/// WCAG 2's contrast, from 1 to 21. Its level AA asks 4.5 of body text, and AAA asks 7.
double contrast_ratio(Rgb x, Rgb y);

/// As in CSS: lightness from 0 to 1, chroma from 0 to about 0.32, hue in degrees (0 for a gray).
struct Oklch {
  double lightness = 0, chroma = 0, hue = 0;
};

Oklch to_oklch(Rgb color);

/// Writes 0 for each pixel of a plain or softly shaded backdrop that joins the border, and 1 for
/// the others, row by row (width * height values). Returns whether there is such a backdrop.
bool background_mask(const ImageView& image, std::uint8_t* keep, const Execution& execution = {});

}  // namespace colorhist
