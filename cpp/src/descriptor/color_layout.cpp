#include "descriptor/color_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/dispatch.hpp"
#include "colorhist/descriptor.hpp"
#include "descriptor/bytes.hpp"
#include "descriptor/condense.hpp"
#include "descriptor/recipe.hpp"
#include "descriptor/samples.hpp"
#include "extract/labeler.hpp"
#include "kernels/contents.hpp"
#include "kernels/words.hpp"

namespace colorhist::detail {
namespace {

std::uint16_t stored_share(double weight, double total) {
  return static_cast<std::uint16_t>(
      std::min<double>(std::ceil(weight / total * kFullShare), kFullShare));
}

WordShares count_words(const Cells& cells) {
  const ColorPlanes& colors = cells.colors.planes();
  std::vector<Label> words(colors.size + kPadding);
  kernels<WordKernels>().name({colors.l, colors.a, colors.b}, colors.size, words.data());
  std::array<double, kColorWords> weights{};
  for (std::size_t i = 0; i < colors.size; ++i) {
    weights[words[i]] += cells.weights[i];
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  WordShares shares{};
  for (int word = 0; word < kColorWords; ++word) {
    shares.of[word] = stored_share(weights[word], total);
  }
  return shares;
}

BinTable tabulate(const Cells& cells, const Clustering& clustering, const Condensed& bins) {
  const std::size_t count = cells.colors.size();
  const auto bin_of = [&](std::size_t cell) { return bins.groups[clustering.labels[cell]]; };
  std::vector<float> own(3 * count), centers(3 * count), distances(count);
  const auto put = [](const Lab& color, float* to) {
    to[0] = static_cast<float>(color.l);
    to[1] = static_cast<float>(color.a);
    to[2] = static_cast<float>(color.b);
  };
  for (std::size_t i = 0; i < count; ++i) {
    put(cells.colors[i], &own[3 * i]);
    put(bins.colors[bin_of(i)], &centers[3 * i]);
  }
  delta_e(own.data(), centers.data(), count, distances.data());
  std::array<double, BinTable::kSize> squares{};
  for (std::size_t i = 0; i < count; ++i) {
    squares[bin_of(i)] += cells.weights[i] * distances[i] * distances[i];
  }

  const double total = std::accumulate(bins.weights.begin(), bins.weights.end(), 0.0);
  BinTable table{};
  for (std::size_t bin = 0; bin < bins.colors.size(); ++bin) {
    const Lab& color = bins.colors[bin];
    const double spread = std::sqrt(squares[bin] / bins.weights[bin]);
    table.colors[bin] = to_byte(color.l * BinTable::kLightnessSteps) | to_byte(color.a + 128) << 8 |
                        to_byte(color.b + 128) << 16 |
                        std::uint32_t{to_byte(spread * BinTable::kSpreadSteps)} << 24;
    table.shares[bin] = stored_share(bins.weights[bin], total);
  }
  return table;
}

/// An empty map with as many near-square blocks as fit.
WindowMap blank_map(std::ptrdiff_t width, std::ptrdiff_t height) {
  const double aspect =
      static_cast<double>(std::max(width, height)) / static_cast<double>(std::min(width, height));
  const double fewer = std::max(std::round(std::sqrt(WindowMap::kMaxBlocks / aspect)), 1.0);
  const double more = std::min({std::round(fewer * aspect), WindowMap::kMaxBlocks / fewer, 255.0});
  WindowMap map{};
  map.columns = static_cast<std::uint8_t>(width >= height ? more : fewer);
  map.rows = static_cast<std::uint8_t>(width >= height ? fewer : more);
  return map;
}

/// The pixels of window `index` of `count` along an axis. Windows share pixels if there are few.
struct Extent {
  Extent(std::ptrdiff_t index, std::ptrdiff_t count, std::ptrdiff_t pixels)
      : first((2 * index * pixels + std::min(count, pixels)) / (2 * count)),
        last(std::max(first + 1,
                      (2 * (index + 1) * pixels + std::min(count, pixels)) / (2 * count))) {}
  std::ptrdiff_t first, last;
};

class WindowCounter {
 public:
  WindowCounter(const Thumbnail& samples, const Bins& bins, const WindowMap& map)
      : samples_(samples), labels_(samples.pixels.size()) {
    Labeler(bins, samples.size()).label(samples.pixels.data(), samples.size(), labels_.data());
    for (int x = 0; x < 2 * map.columns; ++x) {
      columns_.emplace_back(x, 2 * map.columns, samples.width);
    }
    for (int y = 0; y < 2 * map.rows; ++y) {
      rows_.emplace_back(y, 2 * map.rows, samples.height);
    }
    if (!samples.opaque) {
      // The best covered window counts as opaque, so that a faint or sparse image has a map too.
      fullest_ = 0;
      for (const Extent& row : rows_) {
        for (const Extent& column : columns_) {
          fullest_ = std::max(fullest_, covered(row, column));
        }
      }
    }
  }

  /// Writes the share of each bin in each window of a row.
  void count(int y, float* shares) const {
    const Extent& row = rows_[y];
    std::fill_n(shares, columns_.size() * BinTable::kSize, 0.0F);
    for (const Extent& column : columns_) {
      const float unit = 1 / (area(row, column) * fullest_);
      if (samples_.opaque) {
        each_pixel(row, column, [&](std::ptrdiff_t i) { shares[labels_[i]] += unit; });
      } else {
        each_pixel(row, column, [&](std::ptrdiff_t i) { shares[labels_[i]] += unit * alpha(i); });
        shares[WindowMap::kEmpty] = 1 - covered(row, column) / fullest_;
      }
      shares += BinTable::kSize;
    }
  }

 private:
  static float area(const Extent& row, const Extent& column) {
    return static_cast<float>((row.last - row.first) * (column.last - column.first));
  }

  template <class Visit>
  void each_pixel(const Extent& row, const Extent& column, Visit visit) const {
    for (std::ptrdiff_t y = row.first; y < row.last; ++y) {
      for (std::ptrdiff_t x = column.first; x < column.last; ++x) {
        visit(y * samples_.width + x);
      }
    }
  }

  float alpha(std::ptrdiff_t i) const { return static_cast<float>(samples_.pixels[i] >> 24) / 255; }

  float covered(const Extent& row, const Extent& column) const {
    float sum = 0;
    each_pixel(row, column, [&](std::ptrdiff_t i) { sum += alpha(i); });
    return sum / area(row, column);
  }

  const Thumbnail& samples_;
  std::vector<Label> labels_;
  std::vector<Extent> columns_, rows_;
  float fullest_ = 1;
};

WindowMap map_windows(const Thumbnail& samples, const Bins& bins) {
  WindowMap map = blank_map(samples.width, samples.height);
  const WindowCounter counter(samples, bins, map);
  const std::size_t columns = 2 * std::size_t{map.columns};
  std::vector<float> shares(columns * BinTable::kSize), owed((columns + 1) * BinTable::kSize);
  std::vector<std::uint8_t> two_rows(2 * columns);
  for (int y = 0, block = 0; y < map.rows; ++y) {
    for (int half = 0; half < 2; ++half) {
      counter.count(2 * y + half, shares.data());
      kernels<ContentKernels>().label_windows(shares.data(), static_cast<int>(columns), owed.data(),
                                              &two_rows[half * columns]);
    }
    for (std::size_t x = 0; x < columns; x += 2, ++block) {
      const int four = two_rows[x] | two_rows[x + 1] << 6 | two_rows[columns + x] << 12 |
                       two_rows[columns + x + 1] << 18;
      for (int i = 0; i < 3; ++i) {
        map.blocks[block][i] = static_cast<std::uint8_t>(four >> (8 * i));
      }
    }
  }
  return map;
}

}  // namespace

Contents describe_contents(const PixelReader& reader, const Thumbnail& small,
                           const Execution& execution) {
  const Cells cells = sum_cells(reader.in_memory_order(), kDescribedCellBits, execution);
  const Clustering fine =
      cluster(cells.colors, cells.weights, kFineBins, Execution{1}, kFinePasses);
  const Condensed bins = condense(fine.centers, fine.weights, BinTable::kSize - 1);
  Condensed mix = condense(fine.centers, fine.weights, kDescriptorBins);
  Bins by_cell = Bins::by_cell(cells, fine);
  for (std::size_t i = 0; i < cells.numbers.size(); ++i) {
    by_cell.table[cells.numbers[i]] = static_cast<Label>(bins.groups[fine.labels[i]]);
  }
  return {count_words(cells), tabulate(cells, fine, bins),
          map_windows(sample_pixels(reader, small, execution), by_cell),
          Histogram(std::move(mix.colors), std::move(mix.weights))};
}

Lab color_of(const BinTable& bins, int bin) {
  const auto byte = [&](int i) { return static_cast<double>(bins.colors[bin] >> (8 * i) & 255); };
  return {byte(0) / BinTable::kLightnessSteps, byte(1) - 128, byte(2) - 128};
}

}  // namespace colorhist::detail
