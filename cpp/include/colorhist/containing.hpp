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

inline constexpr std::size_t kMaxConditions = 100;

/// The two lists must hold from 1 to kMaxConditions colors in all.
struct ContainingQuery {
  std::vector<ColorShare> at_least;
  std::vector<ColorShare> at_most = {};
  double tolerance = 10;  ///< In CIE94 units, from 1 to 100.
};

/// Only the images that meet every condition. The score is the share that the `at_least` colors
/// cover; with none of those, it is the share that the `at_most` colors leave. A pixel that matches
/// both a word and a value counts twice, but no score passes 1.
/// Every row is considered, whatever `options.exact` is.
std::vector<Match> search_containing(const std::vector<Segment>& segments,
                                     const ContainingQuery& query,
                                     const SearchOptions& options = {},
                                     const Execution& execution = {});

}  // namespace colorhist
