#include "colorhist/search.hpp"

#include <algorithm>

#include "../dispatch.hpp"
#include "look.hpp"
#include "scan.hpp"

namespace colorhist {

using namespace detail;

void Collection::add(const Descriptor& descriptor) {
  sketches_.push_back(descriptor.sketch);
  looks_.push_back(descriptor.look);
  mixes_.push_back(descriptor.mix);
  words_.push_back(descriptor.words);
  bins_.push_back(descriptor.bins);
  windows_.push_back(descriptor.windows);
}

std::vector<Segment> Collection::segments() const {
  Segment segment;
  segment.size = size();
  segment.sketches = sketches_.data();
  segment.looks = looks_.data();
  segment.mixes = mixes_.data();
  segment.words = words_.data();
  segment.bins = bins_.data();
  segment.windows = windows_.data();
  return {segment};
}

std::vector<Match> search(const std::vector<Segment>& segments, const Descriptor& query,
                          const SearchOptions& options, const Execution& execution) {
  const OpenLook look(query.look);
  const auto score_row = [&](const Segment& segment, std::size_t row, double floor) {
    return look.similarity(segment.looks[row], floor);
  };
  const std::size_t rows = count_rows(segments);
  const std::size_t length = 1000 + 20 * std::min(options.k, rows) + rows / 1000;
  if (options.exact || rows <= length) {
    return score_all(segments, options.k, options.min_score, execution, score_row);
  }
  const auto score_sketches = kernels<MatchingKernels>().score_sketches;
  const std::vector<Match> shortlist =
      scan(segments, length, kNoFloor, execution,
           [&](const Segment& segment, std::size_t first, std::size_t count, float, float* scores) {
             score_sketches(&query.sketch, segment.sketches + first, count, scores);
           });
  return rescore(segments, shortlist, options.k, options.min_score, execution, score_row);
}

}  // namespace colorhist
