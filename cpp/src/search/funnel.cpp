#include "search/funnel.hpp"

#include <algorithm>
#include <limits>

#include "base/parallel.hpp"

namespace colorhist::detail {
namespace {

/// Too few leaders could all lie early in a list by chance, so a small k is raised to this.
constexpr std::size_t kLeastLeaders = 16;

/// A scan lists this many times the rows that are needed, so that few searches scan twice.
constexpr std::size_t kSpareRows = 8;

/// Once there are this many candidates, and they are still a small part of all rows, doubling them
/// for one late leader costs more than it finds. With blind estimates, half would be late.
constexpr std::size_t kManyCandidates = 10'000, kRowsPerCandidate = 12, kLateOneIn = 4;

constexpr double kUnknown = std::numeric_limits<double>::lowest();

struct Candidate {
  Match estimated;
  double screened = kUnknown, score = kUnknown;
};

/// Where a list of rows is cut. Rows that tie at the cut stay out, whatever their order.
struct Cut {
  double half, end;  ///< The measures halfway down the list, and of the first row left out.
};

class Search {
 public:
  Search(const std::vector<Segment>& segments, const Funnel& funnel, const SearchOptions& options,
         std::size_t rows, const Execution& execution)
      : segments_(segments),
        funnel_(funnel),
        execution_(execution),
        rows_(rows),
        leaders_(std::max(options.k, kLeastLeaders)),
        estimator_(funnel.make_estimator()) {}

  /// Rows with their scores, among which are the best.
  std::vector<Match> run() {
    std::size_t estimated = first_length(funnel_.after_estimate);
    std::size_t screened = funnel_.screen ? first_length(funnel_.after_screen) : 0;
    while (true) {
      const Cut by_estimate = take(estimated);
      const Cut by_screen = funnel_.screen ? screen(screened) : Cut{kUnknown, kUnknown};
      score(by_screen);
      if (!leaders_clear(by_screen, funnel_.after_screen, [](auto& row) { return row.screened; })) {
        screened *= 2;
      } else if (!leaders_clear(by_estimate, funnel_.after_estimate,
                                [](auto& row) { return row.estimated.score; })) {
        estimated *= 2;
      } else {
        break;
      }
    }
    std::vector<Match> scored;
    for (const Candidate& row : candidates_) {
      if (row.score >= floor_ && row.score != kUnknown) {
        scored.push_back({row.estimated.segment, row.estimated.row, row.score});
      }
    }
    return scored;
  }

 private:
  std::size_t first_length(const Shortlist& shortlist) const {
    return shortlist.least + rows_ / shortlist.rows_per_extra + 4 * leaders_;
  }

  /// Makes candidates of the `length` rows with the best estimates.
  Cut take(std::size_t length) {
    if (length >= listed_ && listed_ <= rows_) {
      listed_ = kSpareRows * length;
      list_ = scan(segments_, listed_, kNoFloor, execution_, estimator_);
    }
    const Cut cut = length < list_.size() ? Cut{list_[length / 2].score, list_[length].score}
                                          : Cut{kUnknown, kUnknown};
    for (std::size_t i = candidates_.size(); i < list_.size() && list_[i].score > cut.end; ++i) {
      candidates_.push_back({list_[i]});
    }
    return cut;
  }

  Cut screen(std::size_t length) {
    measure(funnel_.screen, &Candidate::screened, kNoFloor, [](const Candidate&) { return true; });
    return {nth(&Candidate::screened, length / 2), nth(&Candidate::screened, length)};
  }

  void score(const Cut& cut) {
    measure(funnel_.score, &Candidate::score, floor_,
            [&](const Candidate& row) { return cut.end == kUnknown || row.screened > cut.end; });
    floor_ = nth(&Candidate::score, leaders_ - 1);
  }

  /// Fills in a measure for the candidates that want it and lack it.
  template <class Wants>
  void measure(const RowScorer& scorer, double Candidate::* value, double floor, Wants wants) {
    std::vector<Candidate*> due;
    for (Candidate& row : candidates_) {
      if (row.*value == kUnknown && wants(row)) {
        due.push_back(&row);
      }
    }
    parallel_each(due.size(), 128, execution_, [&](std::size_t i, const Worker&) {
      const Match& match = due[i]->estimated;
      due[i]->*value = scorer(segments_[match.segment], match.row, floor);
    });
  }

  /// The candidates' measure at this rank, counting from 0.
  double nth(double Candidate::* value, std::size_t rank) const {
    if (rank >= candidates_.size()) {
      return kUnknown;
    }
    std::vector<double> values(candidates_.size());
    std::transform(candidates_.begin(), candidates_.end(), values.begin(), std::mem_fn(value));
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), at, values.end(), std::greater<>());
    return *at;
  }

  /// Whether a cut is well past the best rows.
  template <class Measure>
  bool leaders_clear(const Cut& cut, const Shortlist& shortlist, Measure measure_of) const {
    if (cut.end == kUnknown) {
      return true;
    }
    std::size_t leaders = 0, late = 0;
    for (const Candidate& row : candidates_) {
      if (row.score != kUnknown && row.score >= floor_) {
        ++leaders;
        late += measure_of(row) <= cut.half || measure_of(row) * (1 - shortlist.gap) <= cut.end;
      }
    }
    const bool lenient =
        candidates_.size() > kManyCandidates && candidates_.size() < rows_ / kRowsPerCandidate;
    return leaders >= leaders_ && late <= (lenient ? leaders / kLateOneIn : 0);
  }

  const std::vector<Segment>& segments_;
  const Funnel& funnel_;
  const Execution& execution_;
  std::size_t rows_, leaders_, listed_ = 0;
  BlockScorer estimator_;
  std::vector<Match> list_;            // The best `listed_` estimates.
  std::vector<Candidate> candidates_;  // The head of that.
  double floor_ = kUnknown;            // The score of the last leader.
};

}  // namespace

std::vector<Match> search_funnel(const std::vector<Segment>& segments, const Funnel& funnel,
                                 const SearchOptions& options, const Execution& execution) {
  const std::size_t rows = count_rows(segments);
  if (options.exact || options.k == 0 || options.k >= rows / 16 ||
      rows <= 2 * funnel.after_estimate.least) {
    return score_all(segments, options.k, options.min_score, execution, funnel.score);
  }
  return best_of(Search(segments, funnel, options, rows, execution).run(), options.k,
                 options.min_score);
}

}  // namespace colorhist::detail
