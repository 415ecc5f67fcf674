#include "colorhist/search.hpp"

#include "base/dispatch.hpp"
#include "descriptor/look.hpp"
#include "search/shortlist.hpp"

namespace colorhist {

using namespace detail;

void Collection::add(const Descriptor& descriptor) {
  sketches_.push_back(descriptor.sketch);
  looks_.push_back(descriptor.look);
  mixes_.push_back(descriptor.mix);
  words_.push_back(descriptor.words);
  tones_.push_back(descriptor.tones);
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
  segment.tones = tones_.data();
  segment.bins = bins_.data();
  segment.windows = windows_.data();
  return {segment};
}

std::vector<Match> search(const std::vector<Segment>& segments, const Descriptor& query,
                          const SearchOptions& options, const Execution& execution) {
  const OpenLook look(query.look);
  const auto& matching = kernels<MatchingKernels>();
  const auto estimate = [&](const Segment& segment, std::size_t first, std::size_t count, float,
                            float* scores) {
    matching.score_sketches(&query.sketch, checked(segment, segment.sketches + first, count), count,
                            scores);
  };
  const auto fetch = [&](const Segment& segment, std::size_t row) {
    matching.fetch(segment.looks + row, sizeof(Look));
  };
  const auto score = [&](const Segment& segment, std::size_t row, double floor) {
    return look.similarity(*checked(segment, segment.looks + row), floor);
  };
  return search_in_two_passes(segments, {[&] { return estimate; }, fetch, score, 0.95}, options,
                              execution);
}

}  // namespace colorhist
