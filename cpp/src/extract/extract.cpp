#include "colorhist/extract.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/require.hpp"
#include "extract/cells.hpp"
#include "extract/clustering.hpp"
#include "extract/counting.hpp"
#include "extract/labeler.hpp"
#include "histogram/ranking.hpp"

namespace colorhist {
namespace {

using namespace detail;

constexpr Passes kImagePasses{/*rule=*/2, /*settling=*/5, /*rebalancing=*/true};

// A weight for each bin of `blank`, for one window after another.
struct WindowCounts {
  Histogram blank;
  std::vector<double> counts;

  std::size_t windows() const { return counts.size() / blank.size(); }
  const double* window(std::size_t index) const { return counts.data() + index * blank.size(); }
};

bool has_weight(const std::vector<double>& counts) {
  return std::any_of(counts.begin(), counts.end(), [](double count) { return count > 0; });
}

WindowCounts count(const ImageView& image, const HistogramOptions& options, Grid grid,
                   const Execution& execution) {
  validate(options);
  const PixelReader reader =
      PixelReader(image, options.mask, options.pixel_weights).in_memory_order();
  const bool weighted = options.weighting != Weighting::none || reader.has_weights();

  std::optional<Bins> found;
  if (const auto* rule = std::get_if<Adaptive>(&options.binning);
      rule != nullptr && rule->literal) {
    found = Bins::nearest_to(cluster_literally(PixelReader(image, options.mask), *rule, execution));
  } else if (rule != nullptr) {
    const int bits = cell_bits(rule->radius * std::min(rule->separation, 2.0));
    const Cells cells = sum_cells(reader, bits, execution);
    Clustering clustering = cluster(cells.colors, cells.weights, *rule, execution, kImagePasses);
    if (!weighted && grid.rows * grid.columns == 1) {
      // The cells have counted every pixel already.
      return {Histogram(std::move(clustering.centers), clustering.weights), clustering.weights};
    }
    found = Bins::by_cell(cells, clustering);
  }
  const Bins& bins = found ? *found : std::get<FixedBinning>(options.binning).bins();

  std::vector<double> counts =
      count_windows(reader, bins, grid, options.weighting, options.neighborhood, execution);
  if (weighted && !has_weight(counts)) {
    counts = count_windows(PixelReader(image, options.mask).in_memory_order(), bins, grid,
                           Weighting::none, options.neighborhood, execution);
  }
  require(has_weight(counts), kNothingVisible);
  return {bins.blank, std::move(counts)};
}

// Calls add(bin, share) for each bin with weight in each window. Returns how many windows have any.
template <class Add>
std::size_t each_share(const WindowCounts& counted, Add add) {
  std::size_t used = 0;
  std::vector<std::size_t> filled(counted.blank.size());
  for (std::size_t index = 0; index < counted.windows(); ++index) {
    const double* counts = counted.window(index);
    const double total = std::reduce(counts, counts + filled.size());
    // Listed without a branch, which most bins being empty would make unpredictable.
    std::size_t found = 0;
    for (std::size_t bin = 0; bin < filled.size(); ++bin) {
      filled[found] = bin;
      found += counts[bin] > 0 ? 1 : 0;
    }
    for (std::size_t i = 0; i < found; ++i) {
      add(filled[i], counts[filled[i]] / total);
    }
    used += total > 0 ? 1 : 0;
  }
  return used;
}

std::vector<double> additive(const WindowCounts& counted, double exponent) {
  std::vector<double> sums(counted.blank.size());
  each_share(counted, [&](std::size_t bin, double share) {
    sums[bin] += exponent == 0.5 ? std::sqrt(share) : std::pow(share, exponent);
  });
  return sums;
}

std::vector<double> multiplicative(const WindowCounts& counted) {
  // Each product is kept as its excess over 1, and moved to a logarithm before it can overflow.
  std::vector<double> excess(counted.blank.size()), logs(excess.size());
  const std::size_t used = each_share(counted, [&](std::size_t bin, double share) {
    excess[bin] += share * (1 + excess[bin]);
    if (excess[bin] > 1e100) {
      logs[bin] += std::log1p(std::exchange(excess[bin], 0));
    }
  });
  for (std::size_t bin = 0; bin < logs.size(); ++bin) {
    logs[bin] = std::expm1((logs[bin] + std::log1p(excess[bin])) / static_cast<double>(used));
  }
  return logs;
}

}  // namespace

void validate(const HistogramOptions& options) {
  if (const auto* adaptive = std::get_if<Adaptive>(&options.binning)) {
    validate(*adaptive);
  }
  require(
      options.neighborhood >= 3 && options.neighborhood <= 1023 && options.neighborhood % 2 == 1,
      "neighborhood must be an odd number from 3 to 1023");
  const Grid grid = options.grid;
  require(grid.rows >= 1 && grid.columns >= 1 && grid.rows <= (1 << 18) / grid.columns,
          "grid must have at least 1 row and 1 column, and at most 262144 windows");
  require(options.exponent > 0 && options.exponent <= 1, "exponent must be above 0 and at most 1");
  require(!options.pixel_weights || options.weighting == Weighting::none,
          "weighting and pixel_weights exclude each other");
}

Histogram histogram(const ImageView& image, const HistogramOptions& options,
                    const Execution& execution) {
  const bool windowed = options.accumulation != Accumulation::none;
  WindowCounts counted = count(image, options, windowed ? options.grid : Grid{1, 1}, execution);
  const Histogram result = counted.blank.with_weights(
      !windowed                                        ? std::move(counted.counts)
      : options.accumulation == Accumulation::additive ? additive(counted, options.exponent)
                                                       : multiplicative(counted));
  return std::holds_alternative<Adaptive>(options.binning) ? result.ranked() : result;
}

std::vector<Histogram> window_histograms(const ImageView& image, const HistogramOptions& options,
                                         const Execution& execution) {
  const WindowCounts counted = count(image, options, options.grid, execution);
  Histogram bins = counted.blank;
  std::vector<std::uint32_t> order(bins.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::holds_alternative<Adaptive>(options.binning)) {
    std::vector<double> totals(bins.size());
    for (std::size_t index = 0; index < counted.windows(); ++index) {
      std::transform(totals.begin(), totals.end(), counted.window(index), totals.begin(),
                     std::plus<>());
    }
    order = ranking(bins.colors(), totals);
    bins = Histogram(pick(bins.colors().data(), order), pick(totals.data(), order));
  }
  std::vector<Histogram> windows;
  windows.reserve(counted.windows());
  for (std::size_t index = 0; index < counted.windows(); ++index) {
    windows.push_back(bins.with_weights(pick(counted.window(index), order)));
  }
  return windows;
}

void quantize(const ImageView& image, const Histogram& bins, std::int32_t* labels,
              const Execution& execution) {
  const Bins nearest = Bins::nearest_to(bins.colors());
  const PixelReader whole(image);
  std::vector<std::optional<Labeler>> labelers(worker_count(kMaxBands, execution));
  whole.map(execution, [&](const PixelReader& reader, std::ptrdiff_t y, std::ptrdiff_t x,
                           std::size_t count, std::ptrdiff_t position, const Worker& worker) {
    std::optional<Labeler>& labeler = labelers[worker.index];
    Pixel pixels[kSpanBuffer];
    reader.read_pixels(y, x, count, pixels);
    std::fill_n(pixels + count, kPadding, 0);
    (labeler ? *labeler : labeler.emplace(nearest, kSpan)).label(pixels, count, labels + position);
    for (std::size_t i = 0; image.channels == 4 && i < count; ++i) {
      labels[position + i] *= pixels[i] >> 24 != 0 ? 1 : 0;
    }
  });
}

}  // namespace colorhist
