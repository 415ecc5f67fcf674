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
  const std::size_t rows = count_rows(segments), k = std::min(options.k, rows);
  const std::size_t length = 1000 + 20 * k + rows / 300;
  if (options.exact || rows <= length) {
    return score_all(segments, options.k, options.min_score, execution, score_row);
  }
  const auto& matching = kernels<MatchingKernels>();
  const std::vector<Match> shortlist =
      scan(segments, length, kNoFloor, execution,
           [&](const Segment& segment, std::size_t first, std::size_t count, float, float* scores) {
             matching.score_sketches(&query.sketch, segment.sketches + first, count, scores);
           });

  // Most queries need only the head of the shortlist. It is scored in rounds, each as long as all
  // before it, until one brings nothing that comes near the best k.
  constexpr double kNear = 0.95;
  std::vector<Match> best;
  for (std::size_t done = 0, end = 100 + 4 * k; done < shortlist.size(); done = end, end *= 2) {
    end = std::min(end, shortlist.size());
    while (end < shortlist.size() && shortlist[end].score == shortlist[end - 1].score) {
      ++end;
    }
    const std::vector<Match> round(&shortlist[done], &shortlist[end - 1] + 1);
    for (const Match& match : round) {
      matching.fetch(&segments[match.segment].looks[match.row], sizeof(Look));
    }
    const double close = kNear * (best.size() >= k ? best.back().score : options.min_score);
    const std::vector<Match> found = rescore(segments, round, k, close, execution, score_row);
    if (found.empty() && done > 0) {
      break;
    }
    best.insert(best.end(), found.begin(), found.end());
    best = best_of(best, k, options.min_score);
  }
  return best;
}

}  // namespace colorhist
