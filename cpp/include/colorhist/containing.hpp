// Finds the images that hold at least so much of some colors, and at most so much of others.
// Similarity cannot answer this: a gray street with a red door is unlike pure red.
#pragma once

#include <variant>
#include <vector>

#include "colorhist/color.hpp"
#include "colorhist/contents.hpp"
#include "colorhist/search.hpp"

namespace colorhist {

struct ColorShare {
  /// A word stands for all the shades it names; a color, for those within the query's tolerance.
  std::variant<ColorWord, Rgb> color;
  double share = 0.01;  ///< Of the image's visible pixels, from 0 to 1.
};

/// At least one of the lists must hold something.
struct ContainingQuery {
  std::vector<ColorShare> at_least;
  std::vector<ColorShare> at_most = {};
  double tolerance = 10;  ///< In CIE94 units, from 1 to 100.
};

/// Only the images that meet every condition. The score is the sum of the shares of the `at_least`
/// colors, up to 1; with none of those, it is 1 minus that sum for the `at_most` colors.
/// Every row is considered, whatever `options.exact` is.
std::vector<Match> search_containing(const std::vector<Segment>& segments,
                                     const ContainingQuery& query,
                                     const SearchOptions& options = {},
                                     const Execution& execution = {});

}  // namespace colorhist
