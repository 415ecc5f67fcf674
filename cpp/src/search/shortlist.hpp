// Search in two passes: a cheap estimate for every row, then exact scores for the most promising.
#pragma once

#include <functional>
#include <vector>

#include "search/top_k.hpp"

namespace colorhist::detail {

struct TwoPasses {
  /// Called only if there are enough rows to repay a first pass. Estimates may be on any scale.
  std::function<BlockScorer()> make_estimator;
  /// Starts loading what `score` will read.
  std::function<void(const Segment& segment, std::size_t row)> fetch;
  RowScorer score;
  /// Scoring stops after a long run of rows that all fall below this share of the k-th best score.
  double patience;
};

std::vector<Match> search_in_two_passes(const std::vector<Segment>& segments,
                                        const TwoPasses& passes, const SearchOptions& options,
                                        const Execution& execution);

}  // namespace colorhist::detail
