#include "counting.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <type_traits>

#include "require.hpp"
#include "scanner.hpp"

namespace colorhist::detail {
namespace {

// The windows along one axis of a frame that may have been turned.
class Cuts {
 public:
  Cuts(std::ptrdiff_t size, std::ptrdiff_t parts, bool reversed, std::ptrdiff_t stride)
      : size_(size), parts_(parts), stride_(stride), reversed_(reversed) {}

  struct Run {
    std::ptrdiff_t window;  // What this axis adds to the window's number.
    std::ptrdiff_t end;     // The first position past the window.
  };

  Run at(std::ptrdiff_t position) const {
    const std::ptrdiff_t part = (reversed_ ? size_ - 1 - position : position) * parts_ / size_;
    const auto start = [&](std::ptrdiff_t k) { return (k * size_ + parts_ - 1) / parts_; };
    return {part * stride_, reversed_ ? size_ - start(part) : start(part + 1)};
  }

 private:
  std::ptrdiff_t size_, parts_, stride_;
  bool reversed_;
};

// Neighbors often share a bin, and would each wait for the last one's sum. So they take turns
// between copies of the table: this many, or fewer if it is large for the pixels it counts.
constexpr std::ptrdiff_t kTurns = 8;

template <class Sum, class Weight>
void add_up(const std::array<Sum*, kTurns>& copies, std::ptrdiff_t start, const Label* labels,
            std::ptrdiff_t first, std::ptrdiff_t last, Weight weight) {
  Sum* tables[kTurns];
  for (std::ptrdiff_t k = 0; k < kTurns; ++k) {
    tables[k] = copies[k] + start;
  }
  std::ptrdiff_t i = first;
  for (; i + kTurns <= last; i += kTurns) {
    for (std::ptrdiff_t k = 0; k < kTurns; ++k) {
      tables[k][labels[i + k]] += weight(i + k);
    }
  }
  for (; i < last; ++i) {
    tables[0][labels[i]] += weight(i);
  }
}

struct Job {
  const Frame& frame;
  const Bins& bins;
  Weighting weighting;
  int neighborhood;
  Cuts across, down;
  std::ptrdiff_t window_size;  // Entries in a table for each window: kHidden, then the bins.
  std::ptrdiff_t table_size;
};

template <class Sum>
std::vector<Sum> count_band(const Job& job, const Rect& band, const Execution& execution) {
  const std::ptrdiff_t pixels = (band.right - band.left) * (band.bottom - band.top);
  const std::ptrdiff_t size = job.table_size;
  const std::ptrdiff_t room = std::min<std::ptrdiff_t>(pixels / 5, 1 << 17);
  std::vector<Sum> table(size * std::clamp<std::ptrdiff_t>(room / size, 1, kTurns));
  std::array<Sum*, kTurns> copies{};
  for (std::size_t k = 0; k < kTurns; ++k) {
    copies[k] = &table[k * size % table.size()];
  }
  Scanner scanner(job.frame, job.bins, job.weighting, job.neighborhood);
  std::vector<Cuts::Run> runs;
  for (std::ptrdiff_t left = band.left; left < band.right; left += kSpan) {
    const std::ptrdiff_t count = std::min(kSpan, band.right - left);
    runs.clear();
    for (std::ptrdiff_t x = left; x < left + count; x = runs.back().end) {
      runs.push_back(job.across.at(x));
    }
    scanner.start(band.top, left, count);
    for (std::ptrdiff_t y = band.top; y < band.bottom; ++y) {
      if ((y - band.top) % 16 == 0) {
        checkpoint(execution);
      }
      const Scanner::Span span = scanner.next();
      const std::ptrdiff_t row = job.down.at(y).window;
      std::ptrdiff_t first = 0;
      for (const Cuts::Run& run : runs) {
        const std::ptrdiff_t last = std::min(run.end - left, count);
        const auto add = [&](auto weight) {
          add_up(copies, (row + run.window) * job.window_size - kHidden, span.labels, first, last,
                 weight);
        };
        if constexpr (std::is_floating_point_v<Sum>) {
          if (span.weights != nullptr) {
            add([weights = span.weights](std::ptrdiff_t i) { return weights[i]; });
          } else {
            add([weights = span.precise_weights](std::ptrdiff_t i) { return weights[i]; });
          }
        } else if (span.coverage != nullptr) {
          add([coverage = span.coverage](std::ptrdiff_t i) { return coverage[i]; });
        } else {
          add([](std::ptrdiff_t) { return kFullCoverage; });
        }
        first = last;
      }
    }
  }
  for (auto copy = table.begin() + size; copy != table.end(); copy += size) {
    std::transform(copy, copy + size, table.begin(), table.begin(), std::plus<>());
  }
  table.resize(size);
  return table;
}

// Bands are summed on their own and then in order, so threads cannot change the rounding.
template <class Sum>
std::vector<double> count_as(const Job& job, double unit, const Execution& execution) {
  // Each band clears and folds a table of its own, which takes memory and has to be worth it.
  const std::ptrdiff_t worthwhile = job.frame.width() * job.frame.height() / (256 * job.table_size);
  const std::vector<Rect> bands =
      job.frame.bands(std::min<std::size_t>(std::clamp<std::ptrdiff_t>(worthwhile, 4, kMaxBands),
                                            (std::size_t{1} << 21) / job.table_size));
  std::vector<std::vector<Sum>> tables(bands.size());
  parallel_for(bands.size(), execution, [&](std::size_t task, const Worker& worker) {
    tables[task] = count_band<Sum>(job, bands[task], worker.execution);
  });
  std::vector<Sum>& total = tables[0];
  for (std::size_t band = 1; band < tables.size(); ++band) {
    std::transform(total.begin(), total.end(), tables[band].begin(), total.begin(), std::plus<>());
  }
  std::vector<double> counts(job.table_size / job.window_size * (job.window_size - 1));
  auto out = counts.begin();
  for (auto window = total.begin(); window != total.end(); window += job.window_size) {
    out = std::transform(window + 1, window + job.window_size, out,
                         [unit](Sum sum) { return static_cast<double>(sum) / unit; });
  }
  return counts;
}

}  // namespace

std::vector<double> count_windows(const Frame& frame, const Bins& bins, Grid grid,
                                  Weighting weighting, int neighborhood,
                                  const Execution& execution) {
  const auto size = static_cast<std::ptrdiff_t>(bins.blank.size());
  const std::ptrdiff_t windows = std::ptrdiff_t{grid.rows} * grid.columns;
  require(windows * size <= 1 << 25, "grid: windows times bins must be at most 2^25");
  const Frame::Turn turn = frame.turn();
  const auto cuts = [&](std::ptrdiff_t length, bool upright_rows, bool reversed) {
    return upright_rows ? Cuts(length, grid.rows, reversed, grid.columns)
                        : Cuts(length, grid.columns, reversed, 1);
  };
  const Job job{frame,
                bins,
                weighting,
                neighborhood,
                cuts(frame.width(), turn.swapped, turn.reversed_x),
                cuts(frame.height(), !turn.swapped, turn.reversed_y),
                size + 1,
                windows * (size + 1)};
  return weighting != Weighting::none || frame.has_weights()
             ? count_as<double>(job, 1, execution)
             : count_as<std::int64_t>(job, kFullCoverage, execution);
}

}  // namespace colorhist::detail
