#include "search/top_k.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "base/require.hpp"
#include "kernels/scan.hpp"

namespace colorhist::detail {
namespace {

// The rows in a task: for a BlockScorer, and for a RowScorer.
constexpr std::size_t kScanGrain = 1 << 16, kRowGrain = 512;

bool ranks_before(const Match& x, const Match& y) {
  return std::tie(y.score, x.segment, x.row) < std::tie(x.score, y.segment, y.row);
}

// The best matches so far. Letting them pile up and dropping many at once is cheaper than a heap.
class alignas(64) Best {
 public:
  Best(std::size_t k, double min_score) : k_(k), floor_(min_score) {
    require(k >= 1, "k must be at least 1");
    require(!std::isnan(min_score), "min_score must be a number");
  }

  double floor() const { return floor_; }

  void offer(const Match& match) {
    if (match.score > floor_ || (match.score == floor_ && !is_surplus(match))) {
      matches_.push_back(match);
      if (matches_.size() / 2 >= std::max(k_, kept_)) {
        trim();
      }
    }
  }

  void offer(const std::vector<Match>& matches) {
    for (const Match& match : matches) {
      offer(match);
    }
  }

  std::vector<Match> finish() {
    trim();
    std::sort(matches_.begin(), matches_.end(),
              [](auto& x, auto& y) { return ranks_before(x, y); });
    return std::move(matches_);
  }

 private:
  void trim() {
    if (matches_.size() > k_) {
      const auto last = matches_.begin() + static_cast<std::ptrdiff_t>(k_ - 1);
      std::nth_element(matches_.begin(), last, matches_.end(),
                       [](const Match& x, const Match& y) { return x.score > y.score; });
      floor_ = last->score;
      auto end =
          std::remove_if(last, matches_.end(), [&](const Match& x) { return x.score < floor_; });
      const auto ties =
          std::partition(matches_.begin(), end, [&](const Match& x) { return x.score > floor_; });
      std::sort(ties, end, ranks_before);
      const auto all_ties = std::exchange(end, ties);
      std::size_t run = 0;
      for (auto tie = ties; tie != all_ties; ++tie) {
        run = end != ties && tie->segment == end[-1].segment ? run + 1 : 1;
        if (run <= k_) {
          *end++ = *tie;
          last_tie_ = run == k_ ? *tie : last_tie_;
        }
      }
      matches_.erase(end, matches_.end());
    }
    kept_ = matches_.size();
  }

  // Turns away most of the ties that trim() would drop: a million rows can score 0.
  bool is_surplus(const Match& match) const {
    return match.score == last_tie_.score && match.segment == last_tie_.segment &&
           match.row > last_tie_.row;
  }

  std::size_t k_, kept_ = 0;
  double floor_;
  Match last_tie_{0, 0, kNoFloor};  // The k-th of its segment with its score.
  std::vector<Match> matches_;
};

// Calls run(task, best, worker) for each task, with a Best for each thread, and joins those.
template <class Run>
std::vector<Match> gather(std::size_t tasks, const Best& empty, const Execution& execution,
                          Run run) {
  std::vector<Best> bests(worker_count(tasks, execution), empty);
  parallel_for(tasks, execution, [&](std::size_t task, const Worker& worker) {
    run(task, bests[worker.index], worker);
  });
  for (std::size_t i = 1; i < bests.size(); ++i) {
    bests[0].offer(bests[i].finish());
  }
  return bests[0].finish();
}

// Calls run(segment, first, count, best) on blocks of rows, with `grain` rows to a task.
template <class Run>
std::vector<Match> each_block(const std::vector<Segment>& segments, std::size_t grain,
                              const Best& empty, const Execution& execution, Run run) {
  std::vector<std::size_t> starts{0};
  for (const Segment& segment : segments) {
    starts.push_back(starts.back() + segment.size);
  }
  const std::size_t total = starts.back();
  return gather((total + grain - 1) / grain, empty, execution,
                [&](std::size_t task, Best& best, const Worker& worker) {
                  const std::size_t end = std::min(total, (task + 1) * grain);
                  for (std::size_t at = task * grain, segment = 0, blocks = 0; at < end; ++blocks) {
                    if (blocks % 16 == 0) {
                      checkpoint(worker.execution);
                    }
                    while (starts[segment + 1] <= at) {
                      ++segment;
                    }
                    const std::size_t count =
                        std::min({kScanBlock, end - at, starts[segment + 1] - at});
                    run(segment, at - starts[segment], count, best);
                    at += count;
                  }
                });
}

std::size_t count_allowed(const Segment& segment, std::size_t first, std::size_t count) {
  if (segment.allowed == nullptr) {
    return count;
  }
  // A narrow sum vectorizes several times better.
  std::uint16_t allowed = 0;
  for (std::size_t row = first; row < first + count; ++row) {
    allowed += segment.allowed[row] != 0 ? 1 : 0;
  }
  return allowed;
}

// The largest float that is not above `value`.
float round_down(double value) {
  const auto nearest = static_cast<float>(std::clamp(value, -1e38, 1e38));
  return nearest > value ? std::nextafter(nearest, -std::numeric_limits<float>::infinity())
                         : nearest;
}

void scan_block(const Segment& segment, std::size_t index, std::size_t first, std::size_t count,
                const BlockScorer& score_block, Best& best) {
  const float floor = round_down(best.floor());
  alignas(64) float scores[kScanBlock + kPadding];
  if (const std::size_t allowed = count_allowed(segment, first, count); allowed * 8 < count) {
    for (std::size_t row = first; allowed > 0 && row < first + count; ++row) {
      if (is_allowed(segment, row)) {
        score_block(segment, row, 1, floor, scores);
        best.offer({index, row, scores[0]});
      }
    }
    return;
  }
  score_block(segment, first, count, floor, scores);
  std::uint32_t found[kScanBlock];
  const std::size_t size = kernels<ScanKernels>().select(scores, count, floor, found);
  for (std::size_t i = 0; i < size; ++i) {
    if (const std::size_t row = first + found[i]; is_allowed(segment, row)) {
      best.offer({index, row, scores[found[i]]});
    }
  }
}

}  // namespace

std::size_t count_rows(const std::vector<Segment>& segments) {
  constexpr std::size_t kStep = 1 << 15;
  std::size_t rows = 0;
  for (const Segment& segment : segments) {
    for (std::size_t first = 0; first < segment.size; first += kStep) {
      rows += count_allowed(segment, first, std::min(kStep, segment.size - first));
    }
  }
  return rows;
}

std::vector<Match> scan(const std::vector<Segment>& segments, std::size_t k, double min_score,
                        const Execution& execution, const BlockScorer& score_block) {
  const auto run = [&](std::size_t index, std::size_t first, std::size_t count, Best& best) {
    scan_block(segments[index], index, first, count, score_block, best);
  };
  // The longer the list, the more rows enter it only to be dropped. A sample of the blocks suggests
  // a floor that spares most of them; if too few rows reach that, the scan starts over.
  constexpr std::size_t kSampling = 32, kLongList = 500, kLeastRowsPerMatch = 50;
  if (const std::size_t rows = count_rows(segments);
      k >= kLongList && rows / kLeastRowsPerMatch >= k) {
    const std::size_t wanted = 2 * k / kSampling;
    const auto run_some = [&](std::size_t index, std::size_t first, std::size_t count, Best& best) {
      if ((first / kScanBlock + index) % kSampling == 0) {
        run(index, first, count, best);
      }
    };
    const std::vector<Match> sample =
        each_block(segments, rows, Best(wanted, min_score), execution, run_some);
    if (sample.size() >= wanted) {
      std::vector<Match> found =
          each_block(segments, kScanGrain, Best(k, sample.back().score), execution, run);
      if (found.size() >= k) {
        return found;
      }
    }
  }
  return each_block(segments, kScanGrain, Best(k, min_score), execution, run);
}

std::vector<Match> score_all(const std::vector<Segment>& segments, std::size_t k, double min_score,
                             const Execution& execution, const RowScorer& score_row) {
  return each_block(segments, kRowGrain, Best(k, min_score), execution,
                    [&](std::size_t index, std::size_t first, std::size_t count, Best& best) {
                      for (std::size_t row = first; row < first + count; ++row) {
                        if (is_allowed(segments[index], row)) {
                          best.offer({index, row, score_row(segments[index], row, best.floor())});
                        }
                      }
                    });
}

std::vector<Match> rescore(const std::vector<Segment>& segments,
                           const std::vector<Match>& shortlist, std::size_t k, double min_score,
                           const Execution& execution, const RowScorer& score_row) {
  const std::size_t size = shortlist.size();
  return gather((size + kRowGrain - 1) / kRowGrain, Best(k, min_score), execution,
                [&](std::size_t task, Best& best, const Worker& worker) {
                  checkpoint(worker.execution);
                  for (std::size_t i = task * kRowGrain; i < std::min(size, (task + 1) * kRowGrain);
                       ++i) {
                    const Match& match = shortlist[i];
                    best.offer({match.segment, match.row,
                                score_row(segments[match.segment], match.row, best.floor())});
                  }
                });
}

std::vector<Match> best_of(const std::vector<Match>& matches, std::size_t k, double min_score) {
  Best best(k, min_score);
  best.offer(matches);
  return best.finish();
}

}  // namespace colorhist::detail
