// Search by example. Every row's sketch is read, then the gists of the rows that their sketches do
// not rule out, and then the looks of those that their gists do not.
//
// A sketch and a gist each imply a least distance for their row. Rows are ranked by the largest of
// those two and the true distance, which gives the same best k in whatever order rows are met.
// Where the implied distances are true bounds, that is the exact ranking.
#include <algorithm>
#include <cmath>
#include <memory>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "colorhist/search.hpp"
#include "compare/looks.hpp"
#include "descriptor/gist.hpp"
#include "kernels/looks.hpp"
#include "search/top_k.hpp"

namespace colorhist {
namespace {

using namespace detail;

// Two short forms, whose values go in steps of `step`, are taken to be at most `slack` plus `share`
// of their looks' distance apart.
struct Bound {
  double step, slack, share;

  // Both of these go from one squared distance to another. The limit errs on the high side.
  double limit(double square) const {
    const double root = (slack + share * std::sqrt(square)) / step;
    return root * root + 0.01;
  }
  double implied(double square) const {
    const double root = std::max(step * std::sqrt(square) - slack, 0.0) / share;
    return root * root;
  }
};

struct Bounds {
  Bound sketch, gist;
};

// Up to this many rows, true bounds cost less than likely ones do at a million.
constexpr std::size_t kExactRows = 50'000;

constexpr Bounds kTrueBounds{{kSketchStep, kSketchSlack, 1}, {kGistStep, kGistSlack, 1}};

// The more rows there are, the more the nearest differ only in values that the short forms lack.
// These hold for over 99% of a photo's ten nearest, and are nearly true at short distances.
Bounds likely_bounds(std::size_t rows) {
  const double few = static_cast<double>(kExactRows) / static_cast<double>(rows);
  return {{kSketchStep, /*slack=*/42, /*share=*/0.445 + 0.25 * few},
          {kGistStep, /*slack=*/22, /*share=*/0.76 + 0.1 * few}};
}

// Rows are visited in rounds, by their sketches: first up to this squared distance, then to twice
// that and so on. The nearest come early, and rule out the rest.
constexpr int kFirstRound = 16;

// A task has between these many rows. It takes them in runs, and their candidates in batches.
constexpr std::size_t kLeastTask = 1 << 17, kMostTask = 1 << 21, kRun = 1 << 15, kBatch = 128;

// Parts rows whose implied distances are equal.
constexpr double kTieBreak = 1e-7;

struct Query {
  const Look& look;
  Gist gist;
  Bounds bounds;
  std::size_t k;
  double farthest;  // The squared distance at which a row is of no interest.
};

// Rows that lie close together share their checksums, and are checked as one.
template <class Part>
void check_rows(const Segment& segment, const Part* column, const std::uint32_t* rows,
                std::size_t count) {
  std::uint32_t first = UINT32_MAX, last = 0;
  std::for_each_n(rows, count, [&](std::uint32_t row) {
    first = std::min(first, row), last = std::max(last, row);
  });
  if (count > 0 && (last - first) * sizeof(Part) < count * kChecksumBlock / 2) {
    checked(segment, column + first, last - first + 1);
  } else {
    std::for_each_n(rows, count, [&](std::size_t row) { checked(segment, column + row); });
  }
}

// Finds the best rows of a range. The score of each is minus the squared distance that it ranks by.
class NearestRows {
 public:
  NearestRows(const std::vector<Segment>& segments, const Query& query, const Execution& execution)
      : segments_(segments), query_(query), execution_(execution), farthest_(query.farthest) {}

  // `begin` and `end` count the rows of all segments.
  std::vector<Match> run(std::size_t begin, std::size_t end) {
    read_sketches(begin, end);
    const auto limit = [&] {
      return static_cast<int>(std::min<double>(query_.bounds.sketch.limit(farthest_), kFarSketch));
    };
    const std::unique_ptr<std::uint32_t[]> rows(new std::uint32_t[kRun]);
    for (int low = 0, high = kFirstRound; low <= limit(); low = high + 1, high *= 2) {
      for (const Run& run : runs_) {
        checkpoint(execution_);
        const std::size_t count = kernels_.select(&marks_[run.start], run.count, low,
                                                  std::min(high, limit()), rows.get());
        for (std::size_t done = 0; done < count; done += kBatch) {
          visit(run, &rows[done], std::min(kBatch, count - done));
        }
      }
      trim();
    }
    return std::move(best_);
  }

 private:
  struct Run {
    std::size_t segment, first, count;
    std::size_t start;  // Of its marks.
  };

  void read_sketches(std::size_t begin, std::size_t end) {
    std::size_t size = 0;
    for (std::size_t i = 0, before = 0; i < segments_.size(); before += segments_[i++].size) {
      const std::size_t last = std::min(end, before + segments_[i].size);
      for (std::size_t at = std::max(begin, before); at < last; at += kRun) {
        runs_.push_back({i, at - before, std::min(kRun, last - at), size});
        size += (runs_.back().count + kMarkGroup - 1) / kMarkGroup * kMarkGroup;
      }
    }
    marks_.reset(new std::uint8_t[size]);  // NOLINT(modernize-make-unique): that would fill it.
    const SketchQuery sketch = make_sketch_query(query_.gist);
    for (const Run& run : runs_) {
      checkpoint(execution_);
      const Segment& segment = segments_[run.segment];
      kernels_.mark(sketch, checked(segment, segment.sketch + run.first, run.count),
                    segment.allowed != nullptr ? segment.allowed + run.first : nullptr, run.count,
                    &marks_[run.start]);
    }
  }

  void visit(const Run& run, std::uint32_t* rows, std::size_t count) {
    const Segment& segment = segments_[run.segment];
    const auto measure = [&](auto kernel, const auto& wanted, const auto* column, auto* squares) {
      check_rows(segment, column, rows, count);
      kernel(wanted.values, column, rows, count, squares);
    };
    std::int32_t gists[kBatch], looks[kBatch];
    measure(kernels_.compare_gists, query_.gist, segment.gist + run.first, gists);
    const double limit = query_.bounds.gist.limit(farthest_);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (gists[i] <= limit) {
        rows[kept] = rows[i];
        gists[kept++] = gists[i];
      }
    }
    count = kept;
    measure(kernels_.compare_looks, query_.look, segment.look + run.first, looks);
    for (std::size_t i = 0; i < count; ++i) {
      if (looks[i] <= farthest_) {
        const int mark = kernels_.mark_of(&marks_[run.start], rows[i]);
        const double implied =
            std::max(query_.bounds.sketch.implied(mark), query_.bounds.gist.implied(gists[i]));
        const double square = std::max<double>(looks[i], implied) + kTieBreak * looks[i];
        best_.push_back({run.segment, run.first + rows[i], -square});
      }
    }
    if (best_.size() / 2 >= std::max(query_.k, kept_)) {
      trim();
    }
  }

  void trim() {
    best_ = best_of(best_, query_.k, -farthest_);
    kept_ = best_.size();
    farthest_ = kept_ >= query_.k ? -best_.back().score : farthest_;
  }

  const LookKernels& kernels_ = kernels<LookKernels>();
  const std::vector<Segment>& segments_;
  const Query& query_;
  const Execution& execution_;
  std::vector<Run> runs_;
  std::unique_ptr<std::uint8_t[]> marks_;
  std::vector<Match> best_;
  std::size_t kept_ = 0;
  double farthest_;
};

}  // namespace

std::vector<Match> search(const std::vector<Segment>& segments, const Look& query,
                          const SearchOptions& options, const Execution& execution) {
  const std::size_t allowed = count_rows(segments);
  const bool exact = options.exact || allowed <= kExactRows;
  const double farthest =
      options.min_score > 0 ? std::max(square_at(options.min_score), 0.0) + 1 : -kNoFloor;
  const Query prepared{query, make_gist(query), exact ? kTrueBounds : likely_bounds(allowed),
                       options.k, farthest};
  std::size_t rows = 0;
  for (const Segment& segment : segments) {
    rows += segment.size;
  }
  // Each task has to find its own near rows, so there are as few as will keep the threads busy.
  const std::size_t tasks =
      std::max(worker_count(rows / kLeastTask, execution), 1 + rows / kMostTask);
  std::vector<std::vector<Match>> found(tasks);
  parallel_for(tasks, execution, [&](std::size_t task, const Worker& worker) {
    found[task] = NearestRows(segments, prepared, worker.execution)
                      .run(rows * task / tasks, rows * (task + 1) / tasks);
  });

  std::vector<Match> matches;
  for (const std::vector<Match>& some : found) {
    matches.insert(matches.end(), some.begin(), some.end());
  }
  matches = best_of(matches, options.k, kNoFloor);
  for (Match& match : matches) {
    const Segment& segment = segments[match.segment];
    match.score = similarity(query, *checked(segment, segment.look + match.row));
  }
  return best_of(matches, options.k, options.min_score);
}

}  // namespace colorhist
