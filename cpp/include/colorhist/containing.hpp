// Finds the images that hold at least so much of some colors, and at most so much of others.
// Similarity cannot answer this: a gray street with a red door is unlike pure red.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "colorhist/color.hpp"
#include "colorhist/contents.hpp"
#include "colorhist/segment.hpp"

namespace colorhist {

struct ColorShare {
  /// A word or a name (see vocabulary.hpp) stands for all its shades; a value, for those near it.
  std::variant<ColorWord, Rgb, std::string> color;
  double share = 0.01;  ///< Of the image's visible pixels, from 0 to 1.
};

inline constexpr std::size_t kMaxConditions = 100;

/// The two lists must hold from 1 to kMaxConditions colors in all.
struct ContainingQuery {
  std::vector<ColorShare> at_least;
  std::vector<ColorShare> at_most = {};
  double tolerance = 10;  ///< In CIE94 units, from 1 to 100.
  bool subject = false;   ///< Whether shares are of the subject alone.
};

/// For each segment, a byte for each row: 1 if it is allowed and meets every condition, else 0.
/// Any search takes these as Segment::allowed.
std::vector<std::vector<std::uint8_t>> select_containing(const std::vector<Segment>& segments,
                                                         const ContainingQuery& query,
                                                         const Execution& execution = {});

/// For each query, how many allowed rows meet it. One pass over the rows serves them all.
std::vector<std::size_t> count_containing(const std::vector<Segment>& segments,
                                          const std::vector<ContainingQuery>& queries,
                                          const Execution& execution = {});

/// Only the images that meet every condition. The score is the share that the `at_least` colors
/// cover, with no pixel counted twice, and less the more their shares differ. With none of those,
/// it is the share that the `at_most` colors leave. `options.exact` changes no result.
std::vector<Match> search_containing(const std::vector<Segment>& segments,
                                     const ContainingQuery& query,
                                     const SearchOptions& options = {},
                                     const Execution& execution = {});

/// For each match in turn, its share of each `at_least` color, as the conditions measure it.
std::vector<double> color_shares(const std::vector<Segment>& segments,
                                 const std::vector<Match>& matches, const ContainingQuery& query);

}  // namespace colorhist
