#include "cells.hpp"

#include <array>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>

#include "dispatch.hpp"
#include "gamut.hpp"
#include "kernels/color.hpp"
#include "kernels/pixels.hpp"
#include "require.hpp"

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

// Opaque pixels go to the small tallies. What those cannot hold, a partly covered pixel or a tally
// that wrapped, goes to wide sums that are made only for the cells that need them.
class Grid {
 public:
  explicit Grid(int bits) : bits_(bits), tallies_(zeros<Tally>(size())) {}

  void add(Pixel* pixels, const Coverage* coverage, std::size_t count) {
    if (coverage != nullptr) {
      count = keep_opaque(pixels, coverage, count);
    }
    WrappedTally wrapped[kSpan];
    const std::size_t wraps = run_.tally(pixels, count, bits_, tallies_.get(), wrapped);
    for (std::size_t i = 0; i < wraps; ++i) {
      wide(wrapped[i].cell) += Sums::of(wrapped[i].sums, kTallyLimit);
    }
  }

  void add(const Grid& other) {
    for (const std::uint32_t cell : other.occupied()) {
      wide(cell) += other.sums(cell);
    }
  }

  Sums sums(std::uint32_t cell) const {
    Sums total = Sums::of(tallies_[cell], tallies_[cell] >> kTallyCountShift);
    if (slots_ && slots_[cell] != 0) {
      total += wide_[slots_[cell] - 1];
    }
    return total;
  }

  // In Z order, a cube of 4×4×4 cells at a time; most cubes are empty.
  std::vector<std::uint32_t> occupied() const {
    constexpr std::uint32_t kCube = 64;
    std::array<std::uint32_t, kCube> offsets{};
    for (std::uint32_t i = 0; i < kCube; ++i) {
      offsets[i] = z_order_cell(i, bits_);
    }
    std::vector<std::uint32_t> cells;
    for (std::uint32_t cube = 0; cube < size() / kCube; ++cube) {
      const std::uint32_t corner = z_order_cell(cube, bits_) << 2;
      if (is_empty(corner)) {
        continue;
      }
      std::uint32_t found[kCube], count = 0;
      for (const std::uint32_t offset : offsets) {
        const std::uint32_t cell = corner + offset;
        found[count] = cell;
        count += (tallies_[cell] | (slots_ ? slots_[cell] : 0)) != 0 ? 1 : 0;
      }
      cells.insert(cells.end(), found, found + count);
    }
    return cells;
  }

 private:
  std::size_t size() const { return std::size_t{1} << 3 * bits_; }

  bool is_empty(std::uint32_t corner) const {
    const auto any_in = [&](const auto* table) {
      std::uint64_t bits = 0;
      for (std::uint32_t row = 0; row < 16; ++row) {
        const auto* cells = table + corner + (row / 4 << 2 * bits_) + (row % 4 << bits_);
        bits |= cells[0] | cells[1] | cells[2] | cells[3];
      }
      return bits != 0;
    };
    return !any_in(tallies_.get()) && !(slots_ && any_in(slots_.get()));
  }

  Sums& wide(std::uint32_t cell) {
    if (!slots_) {
      slots_ = zeros<std::uint32_t>(size());
    }
    if (slots_[cell] == 0) {
      wide_.emplace_back();
      slots_[cell] = static_cast<std::uint32_t>(wide_.size());
    }
    return wide_[slots_[cell] - 1];
  }

  // Adds the partly covered pixels, and moves the opaque ones to the front.
  std::size_t keep_opaque(Pixel* pixels, const Coverage* coverage, std::size_t count) {
    Label cells[kSpanBuffer];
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
};

Cells to_cells(const Grid& grid, int bits) {
  std::vector<std::uint32_t> numbers = grid.occupied();
  const std::size_t count = numbers.size();
  require(count > 0, kNothingVisible);
  Cells cells{bits, Cloud(count), std::vector<double>(count), std::move(numbers)};
  const LabPlanes lab = cells.colors.lab();
  float* const planes[] = {lab.l, lab.a, lab.b};
  const float* table = linear_light_table();
  for (std::size_t i = 0; i < count; ++i) {
    const Sums sums = grid.sums(cells.numbers[i]);
    const auto coverage = static_cast<double>(static_cast<std::int64_t>(sums.coverage));
    cells.weights[i] = coverage / kFullCoverage;
    const double inverse = 1 / coverage;
    for (int k = 0; k < 3; ++k) {
      const auto corner = static_cast<int>(cells.numbers[i] >> (2 - k) * bits << (8 - bits) & 0xff);
      const double mean = corner + static_cast<double>(sums.offsets[k]) * inverse;
      planes[k][i] = linear_light(table, static_cast<float>(mean));
    }
  }
  kernels<ColorKernels>().linear_to_lab(lab, count);
  cells.colors.prepare(count);
  return cells;
}

}  // namespace

int cell_bits(double distance) {
  // The widest cells of these grids measure 11.6, 5.3 and 1.9 CIE94 units across.
  return distance >= 12 ? 5 : distance >= 5.5 ? 6 : 7;
}

Cells sum_cells(const Frame& frame, int bits, const Execution& execution) {
  // Each thread has a grid of its own; past a few, merging them costs more than it saves.
  const std::vector<Rect> bands = frame.bands(bits == 5 ? kMaxBands : 4);
  const auto worth = static_cast<std::size_t>(frame.width() * frame.height()) >> (3 * bits + 3);
  const std::size_t workers = worker_count(std::min(bands.size(), worth), execution);
  std::vector<std::optional<Grid>> grids(workers);
  grids[0].emplace(bits);
  parallel_for(bands.size(), {static_cast<int>(workers), execution.poll},
               [&](std::size_t task, const Worker& worker) {
                 Grid& grid =
                     grids[worker.index] ? *grids[worker.index] : grids[worker.index].emplace(bits);
                 alignas(64) Pixel pixels[kSpanBuffer] = {};
                 alignas(64) Coverage coverage[kSpanBuffer];
                 each_span(bands[task], worker.execution,
                           [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
                             grid.add(pixels, frame.read(y, x, count, pixels, coverage), count);
                           });
               });
  for (std::size_t i = 1; i < workers; ++i) {
    if (grids[i]) {
      grids[0]->add(*grids[i]);
    }
  }
  return to_cells(*grids[0], bits);
}

}  // namespace colorhist::detail
