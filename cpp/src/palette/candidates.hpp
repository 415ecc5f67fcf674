// The candidates for a palette, and how much each matters to the eye.
#pragma once

#include <vector>

#include "palette/color_traits.hpp"

namespace colorhist::detail {

struct PaletteCandidate {
  Lab color;
  double importance;  ///< Its share, raised for an accent.
  bool fill;
};

struct PaletteCandidates {
  std::vector<PaletteCandidate> bins;  ///< Without the blends of antialiased edges.
  std::vector<float> importance;       ///< Of each point of the image, padded with zeros.
};

PaletteCandidates find_candidates(const ColorTraits& seen, const Execution& execution);

/// Joins the two candidates that cost least to join, until at most `limit` are left and any further
/// step would lose something that shows. With `distinct`, they also end up clearly different.
void join(std::vector<PaletteCandidate>& bins, std::size_t limit, bool distinct);

}  // namespace colorhist::detail
