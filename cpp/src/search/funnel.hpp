// Search for scores that have no cheap bound: an estimate for every row, and then ever slower
// measures for ever fewer rows. How many each measure gets is not fixed. It doubles until the best
// rows all come from well inside its list, so a collection that the estimates cannot tell apart is
// scored in full.
#pragma once

#include <functional>
#include <vector>

#include "search/top_k.hpp"

namespace colorhist::detail {

/// How a measure's best rows are passed on to the next.
struct Shortlist {
  /// At first it holds this many rows, and one more for every `rows_per_extra` in the collection.
  std::size_t least, rows_per_extra;
  /// The rows left out must measure this share less than any of the best rows did.
  double gap;
};

struct Funnel {
  /// Called only if there are enough rows to repay it. Estimates are 0 or more, on any scale.
  std::function<BlockScorer()> make_estimator;
  Shortlist after_estimate;
  /// If there is one, a measure between the estimate and the score.
  RowScorer screen;
  Shortlist after_screen;
  RowScorer score;
};

std::vector<Match> search_funnel(const std::vector<Segment>& segments, const Funnel& funnel,
                                 const SearchOptions& options, const Execution& execution);

}  // namespace colorhist::detail
