// Finds the images that are made of some typed colors, each in about its amount.
#pragma once

#include <vector>

#include "colorhist/containing.hpp"

namespace colorhist {

struct ColorQuery {
  /// From 1 to kMaxConditions. Here the shares are amounts on any scale, and not all 0.
  std::vector<ColorShare> colors;
  bool subject = false;  ///< Whether to look at the subject alone.
};

/// The score is 1 for an image that has each color in its amount, and near 0 if it lacks one.
/// Typical shades of a word count more than others. `options.exact` changes no result.
std::vector<Match> search_colors(const std::vector<Segment>& segments, const ColorQuery& query,
                                 const SearchOptions& options = {},
                                 const Execution& execution = {});

}  // namespace colorhist
