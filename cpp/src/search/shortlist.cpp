#include "search/shortlist.hpp"

#include <algorithm>

namespace colorhist::detail {

std::vector<Match> search_in_two_passes(const std::vector<Segment>& segments,
                                        const TwoPasses& passes, const SearchOptions& options,
                                        const Execution& execution) {
  const std::size_t rows = count_rows(segments), k = std::min(options.k, rows);
  const std::size_t length = 1000 + 20 * k + rows / 1000;
  if (options.exact || rows <= length || k == 0) {
    return score_all(segments, options.k, options.min_score, execution, passes.score);
  }
  const std::vector<Match> shortlist =
      scan(segments, length, kNoFloor, execution, passes.make_estimator());

  // Most queries need only the head of the shortlist. Each round is as long as all before it.
  std::vector<Match> best;
  for (std::size_t done = 0, end = 100 + 4 * k; done < shortlist.size(); done = end, end *= 2) {
    end = std::min(end, shortlist.size());
    // The order of equal estimates depends on where rows are stored, so no round may part them.
    while (end < shortlist.size() && shortlist[end].score == shortlist[end - 1].score) {
      ++end;
    }
    const std::vector<Match> round(shortlist.data() + done, shortlist.data() + end);
    for (const Match& match : round) {
      passes.fetch(segments[match.segment], match.row);
    }
    const double floor =
        passes.patience * (best.size() >= k ? best.back().score : options.min_score);
    const std::vector<Match> found = rescore(segments, round, k, floor, execution, passes.score);
    if (found.empty() && done > 0) {
      break;
    }
    best.insert(best.end(), found.begin(), found.end());
    best = best_of(best, k, options.min_score);
  }
  return best;
}

}  // namespace colorhist::detail
