#include "extract/cells.hpp"

#include <array>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "color/gamut.hpp"
#include "kernels/color.hpp"
#include "kernels/pixels.hpp"

namespace colorhist::detail {
namespace {

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

// calloc leaves the pages of a fine grid untouched until a pixel lands in them.
template <class T>
std::unique_ptr<T[], Free> zeros(std::size_t count) {
  std::unique_ptr<T[], Free> memory(static_cast<T*>(std::calloc(count, sizeof(T))));
  if (!memory) {
    throw std::bad_alloc();
  }
  return memory;
}

// A cell's coverage, and each channel's offset from the cell's corner times coverage.
struct Sums {
  std::uint64_t coverage = 0;
  std::array<std::uint64_t, 3> offsets{};

  static Sums of(Tally tally, std::uint64_t count) {
    const auto field = [tally](int k) { return (tally >> 16 * k & 0xffff) * kFullCoverage; };
    return {count * kFullCoverage, {field(0), field(1), field(2)}};
  }

  void operator+=(const Sums& other) {
    coverage += other.coverage;
    for (std::size_t k = 0; k < 3; ++k) {
      offsets[k] += other.offsets[k];
    }
  }
};

constexpr int kUsualBits = 5;

// A bit that the fields of a tally leave free.
constexpr Tally kHasWideSums = Tally{1} << 48;

// Opaque pixels go to the small tallies. What those cannot hold, a partly covered pixel or a tally
// that wrapped, goes to wide sums that are made only for the cells that need them.
class CellGrid {
 public:
  explicit CellGrid(int bits)
      : bits_(bits),
        tallies_(bits == kUsualBits && spare() ? std::move(spare()) : zeros<Tally>(size())) {}

  // Clearing the few occupied cells for the thread's next image beats clearing a new table.
  void recycle(const std::vector<std::uint32_t>& occupied) && {
    if (bits_ == kUsualBits) {
      for (const std::uint32_t cell : occupied) {
        tallies_[cell] = 0;
      }
      spare() = std::move(tallies_);
    }
  }

  void add(const PixelReader& reader, const Rect& band, const Execution& execution) {
    // Where it can be, a band is read in place. The last rows are left out, to serve as padding.
    constexpr std::ptrdiff_t kLongRun = 1 << 17;
    const std::ptrdiff_t width = band.right - band.left;
    const std::ptrdiff_t last =
        std::min(band.bottom, reader.height() - std::ptrdiff_t{2 * kPadding} / width - 1);
    Rect run = band;
    for (; run.top < last; run.top = run.bottom) {
      // With an odd number of rows, the parts that take turns do not lie above each other.
      run.bottom = std::min(run.top + (kLongRun / width | 1), last);
      const std::optional<PackedPixels> pixels = reader.packed(run);
      if (!pixels) {
        break;
      }
      checkpoint(execution);
      tally(*pixels, (run.bottom - run.top) * width);
    }
    add_by_spans(reader, {band.left, run.top, band.right, band.bottom}, execution);
  }

  void add(const CellGrid& other) {
    for (const std::uint32_t cell : other.occupied()) {
      wide(cell) += other.sums(cell);
    }
  }

  Sums sums(std::uint32_t cell) const {
    Sums total = Sums::of(tallies_[cell], tallies_[cell] >> kTallyCountShift);
    if ((tallies_[cell] & kHasWideSums) != 0) {
      total += wide_[slots_[cell] - 1];
    }
    return total;
  }

  // The sum of the cell's pixels' offsets from its corner, and then its weight in pixels.
  std::array<double, 4> totals(std::uint32_t cell) const {
    const Tally tally = tallies_[cell];
    if ((tally & kHasWideSums) == 0) {
      const auto field = [tally](int shift) {
        return static_cast<double>(static_cast<std::int32_t>(tally >> shift & 0xffff));
      };
      return {field(0), field(16), field(32), field(kTallyCountShift)};
    }
    const Sums all = sums(cell);
    const auto pixels = [](std::uint64_t sum) { return static_cast<double>(sum) / kFullCoverage; };
    return {pixels(all.offsets[0]), pixels(all.offsets[1]), pixels(all.offsets[2]),
            pixels(all.coverage)};
  }

  std::vector<std::uint32_t> occupied() const {
    std::vector<std::uint32_t> cells;
    for (std::uint32_t block = 0; block < size() / kCellBlock; ++block) {
      std::uint32_t found[kCellBlock];
      cells.insert(cells.end(), found, found + run_.occupied(tallies_.get(), bits_, block, found));
    }
    return cells;
  }

 private:
  static std::unique_ptr<Tally[], Free>& spare() {
    thread_local std::unique_ptr<Tally[], Free> tallies;
    return tallies;
  }

  std::size_t size() const { return std::size_t{1} << 3 * bits_; }

  // Spans are collected into blocks, so that short rows cost no more than long ones.
  void add_by_spans(const PixelReader& reader, const Rect& band, const Execution& execution) {
    // No power of two, so that the parts of a block do not compete for the same lines of the cache.
    constexpr std::size_t kBlock = 2112;
    alignas(64) Pixel pixels[kBlock + kPadding];
    alignas(64) Coverage buffer[kSpanBuffer];
    std::size_t held = 0;
    const auto flush = [&] {
      std::fill_n(pixels + held, kPadding, 0);
      tally({reinterpret_cast<const std::uint8_t*>(pixels), 4, false}, std::exchange(held, 0));
    };
    each_span(band, execution, [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
      if (held + count > kBlock) {
        flush();
      }
      const Coverage* coverage = reader.read(y, x, count, pixels + held, buffer);
      held += coverage != nullptr ? keep_opaque(pixels + held, coverage, count) : count;
    });
    flush();
  }

  void tally(PackedPixels pixels, std::size_t count) {
    tallied_ += count;
    wrapped_.resize(tallied_ / kTallyLimit);
    const std::size_t wraps = run_.tally(pixels, count, bits_, tallies_.get(), wrapped_.data());
    tallied_ -= wraps * kTallyLimit;
    for (std::size_t i = 0; i < wraps; ++i) {
      wide(wrapped_[i].cell) += Sums::of(wrapped_[i].sums, kTallyLimit);
    }
  }

  Sums& wide(std::uint32_t cell) {
    if (!slots_) {
      slots_ = zeros<std::uint32_t>(size());
    }
    if (slots_[cell] == 0) {
      wide_.emplace_back();
      slots_[cell] = static_cast<std::uint32_t>(wide_.size());
    }
    tallies_[cell] |= kHasWideSums;
    return wide_[slots_[cell] - 1];
  }

  // Adds the partly covered pixels, and moves the opaque ones to the front.
  std::size_t keep_opaque(Pixel* pixels, const Coverage* coverage, std::size_t count) {
    Label cells[kSpanBuffer];
    std::fill_n(pixels + count, kPadding, 0);
    run_.cell_numbers(pixels, count, bits_, cells);
    const Pixel low = (1U << (8 - bits_)) - 1;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Pixel pixel = pixels[i];
      if (coverage[i] - 1 < kFullCoverage - 1) {
        const std::uint64_t part = coverage[i];
        wide(cells[i]) +=
            {part, {(pixel & low) * part, (pixel >> 8 & low) * part, (pixel >> 16 & low) * part}};
      }
      pixels[kept] = pixel;
      kept += coverage[i] == kFullCoverage ? 1 : 0;
    }
    return kept;
  }

  const PixelKernels& run_ = kernels<PixelKernels>();
  int bits_;
  std::unique_ptr<Tally[], Free> tallies_;
  std::unique_ptr<std::uint32_t[], Free> slots_;  // For each cell, 1 + its place in wide_, or 0.
  std::vector<Sums> wide_;
  std::size_t tallied_ = 0;  // The pixels in the tallies, which bounds how many can wrap.
  std::vector<WrappedTally> wrapped_;
};

Cells to_cells(const CellGrid& grid, int bits) {
  std::vector<std::uint32_t> numbers = grid.occupied();
  const std::size_t count = numbers.size();
  require(count > 0, kNothingVisible);
  Cells cells{bits, ColorSet(count), std::vector<double>(count), std::move(numbers)};
  const LabPlanes lab = cells.colors.lab();
  float* const planes[] = {lab.l, lab.a, lab.b};
  const float* table = fine_light_table();
  for (std::size_t i = 0; i < count; ++i) {
    const std::array<double, 4> totals = grid.totals(cells.numbers[i]);
    cells.weights[i] = totals[3];
    const double scale = kLightSteps / totals[3];
    for (int k = 0; k < 3; ++k) {
      const auto corner = static_cast<int>(cells.numbers[i] >> (2 - k) * bits << (8 - bits) & 0xff);
      planes[k][i] = table[corner * kLightSteps + static_cast<int>(totals[k] * scale + 0.5)];
    }
  }
  kernels<ColorKernels>().linear_to_lab(lab, count);
  cells.colors.prepare(count);
  return cells;
}

}  // namespace

int cell_bits(double distance) {
  // The widest cells of these grids measure 11.6, 5.3 and 1.9 CIE94 units across.
  return distance >= 12 ? kUsualBits : distance >= 5.5 ? 6 : 7;
}

Cells sum_cells(const PixelReader& reader, int bits, const Execution& execution) {
  // Each thread has a grid of its own; past a few, merging them costs more than it saves.
  const std::vector<Rect> bands = reader.bands(bits == kUsualBits ? kMaxBands : 4);
  const auto worth = static_cast<std::size_t>(reader.width() * reader.height()) >> (3 * bits + 3);
  const std::size_t workers = worker_count(std::min(bands.size(), worth), execution);
  std::vector<std::optional<CellGrid>> grids(workers);
  grids[0].emplace(bits);
  const auto add_band = [&](std::size_t task, const Worker& worker) {
    std::optional<CellGrid>& grid = grids[worker.index];
    (grid ? *grid : grid.emplace(bits)).add(reader, bands[task], worker.execution);
  };
  parallel_for(bands.size(), {static_cast<int>(workers), execution.poll}, add_band);
  for (std::size_t i = 1; i < workers; ++i) {
    if (grids[i]) {
      grids[0]->add(*grids[i]);
    }
  }
  Cells cells = to_cells(*grids[0], bits);
  std::move(*grids[0]).recycle(cells.numbers);
  return cells;
}

}  // namespace colorhist::detail
