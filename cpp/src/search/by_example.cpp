#include "colorhist/search.hpp"

#include "base/dispatch.hpp"
#include "descriptor/look.hpp"
#include "kernels/scan.hpp"
#include "search/shortlist.hpp"

namespace colorhist {

using namespace detail;

std::vector<Match> search(const std::vector<Segment>& segments, const Descriptor& query,
                          const SearchOptions& options, const Execution& execution) {
  const OpenLook look(query.look);
  const auto& matching = kernels<MatchingKernels>();
  const auto estimate = [&](const Segment& segment, std::size_t first, std::size_t count, float,
                            float* scores) {
    matching.score_sketches(&query.sketch, checked(segment, segment.sketch + first, count), count,
                            scores);
  };
  const auto fetch = [&](const Segment& segment, std::size_t row) {
    kernels<ScanKernels>().fetch(segment.look + row, sizeof(Look));
  };
  const auto score = [&](const Segment& segment, std::size_t row, double floor) {
    return look.similarity(*checked(segment, segment.look + row), floor);
  };
  return search_in_two_passes(segments, {[&] { return estimate; }, fetch, score, 0.95}, options,
                              execution);
}

}  // namespace colorhist
