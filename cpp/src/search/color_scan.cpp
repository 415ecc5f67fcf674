// A row is passed over as soon as a bound shows that it cannot win: first by its words or coarse
// shares, then by its bins, largest first. Rows go through each step some thousands at a time, so
// that the bins of one are fetched while others are worked on.
#include "search/color_scan.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "kernels/scan.hpp"

namespace colorhist::detail {
namespace {

constexpr std::size_t kLongestRun = 16 * kScanBlock;

struct Question {
  const ColorCondition &wanted, &unwanted;
  const ColorRanking& ranking;

  /// Under 0 if the row fails a condition or is under the floor.
  double score(const Segment& segment, std::size_t row, double floor) const {
    Reading reading;
    wanted.gauge().read(segment, row, reading);
    const double found = ranking.score(reading);
    return found >= floor && wanted.is_met(reading) && unwanted.is_met(segment, row) ? found : -1;
  }
};

/// One thread's best rows among those that have some of the colors.
class Scanner {
 public:
  Scanner(const Question& question, std::size_t longest_run, std::size_t k, double floor)
      : question_(question),
        gauge_(question.wanted.gauge()),
        stride_(longest_run + kPadding),
        most_(gauge_.size() * stride_),
        near_(most_.size() + stride_),
        left_(stride_),
        k_(k),
        floor_(floor) {
    for (std::size_t color = 0; color < gauge_.size(); ++color) {
      demands_.push_back(question.ranking.demand(color, question.wanted.share(color)));
    }
  }

  void scan(const Rows& rows, std::size_t number) {
    const float budget = question_.ranking.budget(floor_);
    std::size_t count = 0;
    for (std::size_t start = 0; start < rows.count; start += kScanBlock) {
      const Rows block{rows.segment, rows.first + start, std::min(kScanBlock, rows.count - start)};
      count += screen(block, start, budget, &left_[count]);
    }
    count = gauge_.sift(rows, {demands_.data(), budget, most_.data(), near_.data(), stride_},
                        left_.data(), count);
    for (std::size_t n = 0; n < count; ++n) {
      const std::size_t row = rows.first + left_[n];
      if (const double score = question_.score(rows.segment, row, floor_); score > 0) {
        matches_.push_back({number, row, score});
      }
    }
    if (matches_.size() >= k_ && matches_.size() > kept_ + kept_ / 4) {
      matches_ = best_of(matches_, k_, floor_);
      kept_ = matches_.size();
      floor_ = matches_.back().score;
    }
  }

  const std::vector<Match>& matches() const { return matches_; }

 private:
  /// Lists the rows of a block that its bounds leave in, counting from `start`.
  std::size_t screen(const Rows& block, std::size_t start, float budget, std::uint32_t* left) {
    PerRow<float> budgets;
    budgets.fill(budget);
    if (block.segment.allowed != nullptr || question_.unwanted.gauge().size() > 0) {
      Verdicts verdicts = first_verdicts(block);
      if (std::count(verdicts.data(), verdicts.data() + block.count, kSure) == 0) {
        return 0;
      }
      question_.unwanted.screen(block, verdicts);
      std::transform(verdicts.begin(), verdicts.end(), budgets.begin(),
                     [budget](std::uint8_t verdict) { return verdict == 0 ? -kOut : budget; });
    }
    for (std::size_t color = 0; color < gauge_.size(); ++color) {
      int* most = &most_[color * stride_ + start];
      gauge_.bound(color, block, most);
      kernels<GaugeKernels>().charge(most, block.count, demands_[color], budgets.data());
    }
    if (floor_ == 0) {
      drop_colorless(start, block.count, budgets);
    }
    const std::size_t count = kernels<ScanKernels>().select(budgets.data(), block.count, 0, left);
    std::for_each(left, left + count, [start](std::uint32_t& row) { row += start; });
    return count;
  }

  /// A rare color leaves the floor at 0, and most rows with none of it.
  void drop_colorless(std::size_t start, std::size_t count, PerRow<float>& budgets) const {
    PerRow<int> any{};
    for (std::size_t at = start; at < most_.size(); at += stride_) {
      std::transform(&most_[at], &most_[at + count], any.data(), any.data(), std::bit_or<>());
    }
    std::transform(any.begin(), any.end(), budgets.begin(), budgets.begin(),
                   [](int most, float budget) { return most == 0 ? -kOut : budget; });
  }

  const Question& question_;
  const ColorGauge& gauge_;
  std::vector<Demand> demands_;
  std::size_t stride_;
  std::vector<int> most_, near_;
  std::vector<std::uint32_t> left_;
  std::size_t k_, kept_ = 0;
  double floor_;
  std::vector<Match> matches_;
};

/// Adds each segment's first `k` rows that score 0. `matches` has all that score more.
void add_zeros(const std::vector<Segment>& segments, const Question& question, std::size_t k,
               const Execution& execution, std::vector<Match>& matches) {
  for (std::size_t number = 0; number < segments.size(); ++number) {
    const Segment& segment = segments[number];
    for (std::size_t row = 0, added = 0; row < segment.size && added < k; ++row) {
      if (row % kLongestRun == 0) {
        checkpoint(execution);
      }
      if (is_allowed(segment, row) && question.score(segment, row, 0) == 0) {
        matches.push_back({number, row, 0});
        ++added;
      }
    }
  }
}

}  // namespace

std::vector<Match> scan_colors(const std::vector<Segment>& segments, const ColorCondition& wanted,
                               const ColorCondition& unwanted, const ColorRanking& ranking,
                               const SearchOptions& options, const Execution& execution) {
  const Question question{wanted, unwanted, ranking};
  const double floor = std::max(options.min_score, 0.0);
  if (options.exact) {
    return score_all(segments, options.k, floor, execution,
                     [&](auto&&... row) { return question.score(row...); });
  }
  std::vector<Match> matches = best_of({}, options.k, floor);  // This checks the options.

  // The first runs are short, since nothing is passed over until there is a score to beat.
  struct Run {
    std::size_t segment, first, count;
  };
  std::vector<Run> runs;
  std::size_t length = kScanBlock / 4;
  for (std::size_t number = 0; number < segments.size(); ++number) {
    for (std::size_t first = 0; first < segments[number].size; first += length) {
      length = std::min(2 * length, kLongestRun);
      runs.push_back({number, first, std::min(length, segments[number].size - first)});
    }
  }
  constexpr std::size_t kGrain = 16;
  std::vector<std::optional<Scanner>> scanners(worker_count(runs.size() / kGrain + 1, execution));
  parallel_each(runs.size(), kGrain, execution, [&](std::size_t task, const Worker& worker) {
    std::optional<Scanner>& scanner = scanners[worker.index];
    const auto [number, first, count] = runs[task];
    (scanner ? *scanner : scanner.emplace(question, length, options.k, floor))
        .scan({segments[number], first, count}, number);
  });
  for (const std::optional<Scanner>& scanner : scanners) {
    if (scanner) {
      matches.insert(matches.end(), scanner->matches().begin(), scanner->matches().end());
    }
  }
  if (matches.size() < options.k && floor == 0 && wanted.is_met(Reading{})) {
    add_zeros(segments, question, options.k, execution, matches);
  }
  return best_of(matches, options.k, floor);
}

}  // namespace colorhist::detail
