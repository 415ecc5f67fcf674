// Fills the parts of a descriptor that colorhist/contents.hpp lays out.
#pragma once

#include "colorhist/contents.hpp"
#include "colorhist/histogram.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

struct Contents {
  WordShares words;
  BinTable bins;
  WindowMap windows;
  Histogram mix;  ///< With at most kDescriptorBins bins.
};

/// Colors are counted on all the pixels of `reader`, since averaging would turn red and white
/// stripes pink. `small` is the same image at the working size.
Contents describe_contents(const PixelReader& reader, const Thumbnail& small,
                           const Execution& execution);

/// The color of a stored bin.
Lab color_of(const BinTable& bins, int bin);

}  // namespace colorhist::detail
