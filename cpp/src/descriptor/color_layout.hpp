// Fills the parts of a descriptor that colorhist/contents.hpp lays out.
#pragma once

#include "colorhist/contents.hpp"
#include "extract/cells.hpp"
#include "extract/clustering.hpp"
#include "image/pixel_reader.hpp"

namespace colorhist::detail {

struct Contents {
  WordShares words;
  BinTable bins;
  WindowMap windows;
};

/// `cells` are the image's, and `clustering` is theirs. `labels` has each pixel's cluster, row by
/// row; those of hidden pixels are not read.
Contents describe_contents(const PixelReader& reader, const Cells& cells,
                           const Clustering& clustering, const Label* labels);

/// The color of a stored bin.
Lab color_of(const BinTable& bins, int bin);

}  // namespace colorhist::detail
