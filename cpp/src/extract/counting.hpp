// From labels and weights to the weight of each bin in each window.
#pragma once

#include <vector>

#include "colorhist/extract.hpp"
#include "extract/labeler.hpp"
#include "image/pixel_reader.hpp"

namespace colorhist::detail {

/// For each window of `grid`, row by row in the upright image, a weight for each bin.
/// The result is the same at any thread count.
std::vector<double> count_windows(const PixelReader& reader, const Bins& bins, Grid grid,
                                  Weighting weighting, int neighborhood,
                                  const Execution& execution);

}  // namespace colorhist::detail
