// A small copy of an image in which no colors are blended.
#pragma once

#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

/// `small`, which is the image averaged down, with each visible pixel in the color of one visible
/// pixel of its area. The place in the area changes from row to row, so stripes get their due.
Thumbnail sample_pixels(const PixelReader& reader, Thumbnail small, const Execution& execution);

}  // namespace colorhist::detail
