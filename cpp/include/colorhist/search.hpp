// Search over arrays of descriptors. A first pass reads one small column of every row and keeps a
// shortlist, which is then scored exactly: it may miss a match, but never gives a wrong score.
// No result depends on the number of threads, or on how the rows are split into segments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "colorhist/checksums.hpp"
#include "colorhist/descriptor.hpp"
#include "colorhist/execution.hpp"
#include "colorhist/histogram.hpp"

namespace colorhist {

template <class Part>
using ArrayView = const Part*;

/// A view of `size` descriptors, with an array for each part. The caller owns the arrays.
struct Segment : Columns<ArrayView> {
  std::size_t size = 0;
  /// If not null, a byte for each row; rows with 0 are left out before ranking.
  const std::uint8_t* allowed = nullptr;
  /// If not null, the blocks that hold the parts. A search that reads a damaged one throws.
  const CheckedBlocks* blocks = nullptr;
};

/// Descriptors in memory, numbered from 0 in the order they were added.
class Collection {
 public:
  void add(const Descriptor& descriptor);
  std::size_t size() const { return columns_.facts.size(); }

  /// What to pass to a search. Valid until the next add().
  std::vector<Segment> segments() const;

 private:
  template <class Part>
  using Array = std::vector<Part>;

  Columns<Array> columns_;
};

struct Match {
  std::size_t segment;
  std::size_t row;
  double score;  ///< From 0 to 1; higher is better.
};

/// A search returns the best `k` matches, best first, and equal scores in the order of the rows.
/// Of the rows that tie with the last, each segment's first `k` follow, so that a caller who keeps
/// each segment sorted by a key can break ties by that key.
struct SearchOptions {
  std::size_t k = 10;
  double min_score = 0;
  bool exact = false;  ///< Whether to score every row, with no first pass.
};

/// The images that look most like `query`, by similarity(). Exact up to 50,000 allowed rows.
std::vector<Match> search(const std::vector<Segment>& segments, const Look& query,
                          const SearchOptions& options = {}, const Execution& execution = {});

/// The same, but an image's score also rises with how well chains of similar images in the
/// collection join it to the query.
std::vector<Match> search_expanded(const std::vector<Segment>& segments, const Look& query,
                                   const SearchOptions& options = {},
                                   const Execution& execution = {});

/// The images with the closest mix of colors, by the similarity of `query` to their histograms.
std::vector<Match> search(const std::vector<Segment>& segments, const Histogram& query,
                          const SearchOptions& options = {}, const Execution& execution = {});

}  // namespace colorhist
