// Finds the best rows by typed colors, with the same result as measuring every row.
#pragma once

#include <vector>

#include "search/color_condition.hpp"
#include "search/color_ranking.hpp"

namespace colorhist::detail {

/// The rows that meet both conditions, ranked by the colors of the first.
std::vector<Match> scan_colors(const std::vector<Segment>& segments, const ColorCondition& wanted,
                               const ColorCondition& unwanted, const ColorRanking& ranking,
                               const SearchOptions& options, const Execution& execution);

}  // namespace colorhist::detail
