// Finding the best rows of a list of segments, for every kind of search. Each function returns the
// best `k` allowed rows that score at least `min_score`, with ties, as SearchOptions describes.
//
// Scorers are called from several threads. A row that scores below their `floor` is sure to be
// dropped, so they may give it any score below that, and save the work of finding the true one.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

#include "colorhist/segment.hpp"

namespace colorhist::detail {

constexpr std::size_t kScanBlock = 256;
constexpr double kNoFloor = -std::numeric_limits<double>::infinity();

/// Writes the scores of `count` rows (at most kScanBlock) from `first` on. `scores` has padding.
using BlockScorer = std::function<void(const Segment& segment, std::size_t first, std::size_t count,
                                       float floor, float* scores)>;
using RowScorer = std::function<double(const Segment& segment, std::size_t row, double floor)>;

/// `parts`, which points into a column of `segment`. Every read of a column goes through here.
template <class Part>
const Part* checked(const Segment& segment, const Part* parts, std::size_t count = 1) {
  if (segment.blocks != nullptr) {
    segment.blocks->check(parts, count * sizeof(Part));
  }
  return parts;
}

inline bool is_allowed(const Segment& segment, std::size_t row) {
  return segment.allowed == nullptr || segment.allowed[row] != 0;
}

/// Calls visit(segment's number, row) for each allowed row, in order.
template <class Visit>
void each_allowed(const std::vector<Segment>& segments, Visit visit) {
  for (std::size_t i = 0; i < segments.size(); ++i) {
    for (std::size_t row = 0; row < segments[i].size; ++row) {
      if (is_allowed(segments[i], row)) {
        visit(i, row);
      }
    }
  }
}

/// How many rows are allowed.
std::size_t count_rows(const std::vector<Segment>& segments);

/// Over all rows, for scores that take nanoseconds.
std::vector<Match> scan(const std::vector<Segment>& segments, std::size_t k, double min_score,
                        const Execution& execution, const BlockScorer& score_block);

/// Over all rows, for scores that take longer.
std::vector<Match> score_all(const std::vector<Segment>& segments, std::size_t k, double min_score,
                             const Execution& execution, const RowScorer& score_row);

/// Over the rows in `shortlist`.
std::vector<Match> rescore(const std::vector<Segment>& segments,
                           const std::vector<Match>& shortlist, std::size_t k, double min_score,
                           const Execution& execution, const RowScorer& score_row);

/// The best of matches that have their scores already.
std::vector<Match> best_of(const std::vector<Match>& matches, std::size_t k, double min_score);

}  // namespace colorhist::detail
