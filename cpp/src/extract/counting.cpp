#include "extract/counting.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <type_traits>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "extract/pixel_weigher.hpp"
#include "kernels/counts.hpp"

namespace colorhist::detail {
namespace {

// The windows along one axis of a image that may have been turned.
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

struct Job {
  const PixelReader& reader;
  const Bins& bins;
  Weighting weighting;
  int neighborhood;
  Cuts across, down;
  std::ptrdiff_t window_size;  // Entries in a table for each window: kHidden, then the bins.
  std::ptrdiff_t table_size;
};

// Sums are of weights if they are floating-point, of coverage if wide, and else of whole pixels.
template <class Sum>
class BandCounter {
 public:
  BandCounter(const Job& job, const Rect& band)
      : job_(job), band_(band), weigher_(job.reader, job.bins, job.weighting, job.neighborhood) {
    // Each sum has copies that fill a cache line, or fewer if the table is large for its pixels.
    const std::ptrdiff_t pixels = (band.right - band.left) * (band.bottom - band.top);
    const std::ptrdiff_t room = std::min<std::ptrdiff_t>(pixels * 2, 1 << 20);
    while (sizeof(Sum) << shift_ < 64 &&
           (job.table_size << (shift_ + 1)) * std::ptrdiff_t{sizeof(Sum)} <= room) {
      ++shift_;
    }
    table_.resize(job.table_size << shift_);
  }

  std::vector<Sum> count(const Execution& execution) && {
    // Memory is fastest in long rows, but a neighborhood has to walk down a column of spans.
    const std::ptrdiff_t step = job_.weighting == Weighting::none ? 16 * kSpan : kSpan;
    for (std::ptrdiff_t left = band_.left; left < band_.right; left += step) {
      add_columns(left, std::min(step, band_.right - left), execution);
    }
    for (std::ptrdiff_t i = 0; shift_ > 0 && i < job_.table_size; ++i) {
      const Sum* copies = &table_[i << shift_];
      table_[i] = std::accumulate(copies, copies + (1 << shift_), Sum{});
    }
    table_.resize(job_.table_size);
    table_.shrink_to_fit();
    return std::move(table_);
  }

 private:
  void add_columns(std::ptrdiff_t left, std::ptrdiff_t width, const Execution& execution) {
    offsets_.resize(width + kPadding);
    for (std::ptrdiff_t x = 0; x < width;) {
      const Cuts::Run run = job_.across.at(left + x);
      const std::ptrdiff_t first = (run.window * job_.window_size - kHidden) << shift_;
      for (const std::ptrdiff_t end = std::min(run.end - left, width); x < end; ++x) {
        offsets_[x] = static_cast<std::int32_t>(first + (x & ((1 << shift_) - 1)));
      }
    }
    Cuts::Run rows{0, band_.top};
    for (std::ptrdiff_t y = band_.top; y < band_.bottom; ++y) {
      if ((y - band_.top) % 16 == 0) {
        checkpoint(execution);
      }
      rows = y < rows.end ? rows : job_.down.at(y);
      Sum* sums = &table_[rows.window * job_.window_size << shift_];
      if (add_in_place({left, y, left + width, y + 1}, sums)) {
        continue;
      }
      for (std::ptrdiff_t x = 0; x < width; x += kSpan) {
        const std::size_t count = std::min(kSpan, width - x);
        if (y == band_.top || job_.weighting == Weighting::none) {
          weigher_.start(y, left + x, count);
        }
        add(weigher_.next(), count, {&offsets_[x], shift_}, sums);
      }
    }
  }

  // The plainest jobs need no weigher. Returns whether this is one.
  bool add_in_place([[maybe_unused]] const Rect& row, [[maybe_unused]] Sum* sums) {
    if constexpr (std::is_same_v<Sum, std::uint32_t>) {
      const Bins& bins = job_.bins;
      const bool rgb = bins.rule == Bins::Rule::rgb;
      const std::optional<PackedPixels> pixels =
          rgb || bins.rule == Bins::Rule::hsv ? job_.reader.packed(row) : std::nullopt;
      if (pixels) {
        (rgb ? run_.rgb_pixels : run_.hsv_pixels)(
            *pixels, bins.intervals.data(), row.right - row.left, {offsets_.data(), shift_}, sums);
        return true;
      }
    }
    return false;
  }

  void add(const PixelWeigher::Span& span, std::size_t count, Slots slots, Sum* sums) const {
    if constexpr (std::is_same_v<Sum, std::uint32_t>) {
      run_.pixels(span.labels, count, slots, sums);
    } else if constexpr (std::is_integral_v<Sum>) {
      run_.coverage(span.labels, span.coverage, kFullCoverage, count, slots, sums);
    } else if (span.weights != nullptr) {
      run_.floats(span.labels, span.weights, count, slots, sums);
    } else {
      run_.doubles(span.labels, span.precise_weights, count, slots, sums);
    }
  }

  const CountKernels& run_ = kernels<CountKernels>();
  const Job& job_;
  Rect band_;
  PixelWeigher weigher_;
  int shift_ = 0;
  std::vector<Sum> table_;
  std::vector<std::int32_t> offsets_;
};

// Bands are summed on their own and then in order, so threads cannot change the rounding.
template <class Sum>
std::vector<double> count_as(const Job& job, double unit, const Execution& execution) {
  // Each band clears and folds a table of its own, which takes memory and has to be worth it.
  const std::ptrdiff_t worthwhile =
      job.reader.width() * job.reader.height() / (256 * job.table_size);
  const std::vector<Rect> bands =
      job.reader.bands(std::min<std::size_t>(std::clamp<std::ptrdiff_t>(worthwhile, 4, kMaxBands),
                                             (std::size_t{1} << 21) / job.table_size));
  std::vector<std::vector<Sum>> tables(bands.size());
  parallel_for(bands.size(), execution, [&](std::size_t task, const Worker& worker) {
    tables[task] = BandCounter<Sum>(job, bands[task]).count(worker.execution);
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

std::vector<double> count_windows(const PixelReader& reader, const Bins& bins, Grid grid,
                                  Weighting weighting, int neighborhood,
                                  const Execution& execution) {
  const auto size = static_cast<std::ptrdiff_t>(bins.blank.size());
  const std::ptrdiff_t windows = std::ptrdiff_t{grid.rows} * grid.columns;
  require(windows * size <= 1 << 25, "grid: windows times bins must be at most 2^25");
  const PixelReader::Turn turn = reader.turn();
  const auto cuts = [&](std::ptrdiff_t length, bool upright_rows, bool reversed) {
    return upright_rows ? Cuts(length, grid.rows, reversed, grid.columns)
                        : Cuts(length, grid.columns, reversed, 1);
  };
  const Job job{reader,
                bins,
                weighting,
                neighborhood,
                cuts(reader.width(), turn.swapped, turn.reversed_x),
                cuts(reader.height(), !turn.swapped, turn.reversed_y),
                size + 1,
                windows * (size + 1)};
  if (weighting != Weighting::none || reader.has_weights()) {
    return count_as<double>(job, 1, execution);
  }
  return reader.is_opaque() ? count_as<std::uint32_t>(job, 1, execution)
                            : count_as<std::int64_t>(job, kFullCoverage, execution);
}

}  // namespace colorhist::detail
