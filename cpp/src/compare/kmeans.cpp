// The bins of a large collection crowd the same colors, so they are rounded to shared cells. A
// centroid's density is tabulated once for each cell, and a similarity is then a short sum of rows.
#include "colorhist/kmeans.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/dispatch.hpp"
#include "colorhist/compare.hpp"
#include "compare/lloyd.hpp"
#include "extract/clustering.hpp"
#include "histogram/correlation.hpp"
#include "histogram/ranking.hpp"
#include "kernels/tables.hpp"

namespace colorhist {
namespace {

using namespace detail;

constexpr Passes kCenterPasses{/*rule=*/2, /*settling=*/3};

constexpr auto kReach = static_cast<float>(kRadius);

// With this few bins in all, each is a cell of its own and nothing is rounded.
constexpr std::size_t kExactBins = 1 << 15;

// Cells about 2.5 CIE94 units wide.
std::uint64_t cell_key(const Lab& color, float chroma) {
  const double scale = 0.4 / (1 + 0.012 * chroma);
  const auto place = [](double x) { return static_cast<std::uint64_t>(x + 1024); };
  return place(color.l * 0.4) << 32 | place(color.a * scale + 0.5) << 16 |
         place(color.b * scale + 0.5);
}

class HistogramSpace {
 public:
  using Centroid = Histogram;

  HistogramSpace(const std::vector<Histogram>& items, const Execution& execution) : items_(items) {
    parallel_each(items.size(), 256, execution, [&](std::size_t i, const Worker& worker) {
      items[i].prepared().norm(kReach, worker.execution);
    });
    for (const Histogram& item : items) {
      starts_.push_back(starts_.back() + item.prepared().colors().size());
    }
    cells_.reserve(starts_.back() + kTableLookAhead);
    weights_.reserve(starts_.back());

    std::unordered_map<std::uint64_t, std::uint32_t> numbers;
    Means means(0);
    for (const Histogram& item : items) {
      checkpoint(execution);
      const Prepared& bins = item.prepared();
      const double norm = bins.norm(kReach, execution);
      for (std::size_t i = 0; i < bins.colors().size(); ++i) {
        const Lab color = bins.colors()[i];
        const std::uint64_t key = starts_.back() <= kExactBins
                                      ? cells_.size()
                                      : cell_key(color, bins.colors().planes().chroma[i]);
        const auto [entry, added] =
            numbers.try_emplace(key, static_cast<std::uint32_t>(numbers.size()));
        if (added) {
          means.add_cluster();
        }
        means.add(0, static_cast<Label>(entry->second), color, 1);
        cells_.push_back(entry->second);
        weights_.push_back(static_cast<float>(bins.shares()[i] / norm));
      }
    }

    const std::vector<Lab> colors = means.survivors(0);
    const std::vector<std::uint32_t> order = spatial_order(colors);
    colors_ = ColorSet(colors, order);
    table_ = Aligned<float>(colors_.padded_size() * kCentroidBatch);
    std::vector<std::uint32_t> places(order.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) {
      places[order[i]] = i;
    }
    for (std::uint32_t& cell : cells_) {
      cell = places[cell];
    }
    cells_.resize(cells_.size() + kTableLookAhead);
  }

  std::size_t size() const { return items_.size(); }
  Histogram item(std::size_t i) const { return items_[i]; }

  double similarity(std::size_t i, const Histogram& centroid) const {
    return colorhist::similarity(items_[i], centroid);
  }

  // The rounding of many small bins cancels out; that of one large bin does not.
  float error(std::size_t i) const {
    const float top = *std::max_element(&weights_[starts_[i]], weights_.data() + starts_[i + 1]);
    return 0.02F + 0.12F * top * top * top;
  }

  Histogram mean(const std::vector<std::uint32_t>& members, const Execution& execution) const {
    std::vector<double> sums(colors_.size());
    for (const std::uint32_t member : members) {
      for (std::size_t i = starts_[member]; i < starts_[member + 1]; ++i) {
        sums[cells_[i]] += weights_[i];
      }
    }
    std::vector<std::uint32_t> used(sums.size());
    std::size_t count = 0;
    for (std::uint32_t cell = 0; cell < sums.size(); ++cell) {
      used[count] = cell;
      count += sums[cell] > 0 ? 1 : 0;
    }
    used.resize(count);
    ColorSet colors(count);
    for (std::size_t i = 0; i < count; ++i) {
      colors.set(i, colors_[used[i]]);
    }
    colors.prepare(count);
    Clustering bins =
        cluster(colors, pick(sums.data(), used), compacting(kRadius), execution, kCenterPasses);
    return Histogram(std::move(bins.centers), std::move(bins.weights)).ranked();
  }

  template <class Visit>
  void estimate(const Histogram* centroids, std::size_t count, const Execution& execution,
                Visit visit) const {
    constexpr std::size_t kStep = 16;
    const std::size_t width = round_up(count, kTableWidthStep);
    float* table = table_.data();
    parallel_each(
        round_up(colors_.groups(), kStep) / kStep, 4, execution,
        [&](std::size_t step, const Worker& worker) {
          const std::size_t first = step * kStep, last = std::min(first + kStep, colors_.groups());
          for (std::size_t c = 0; c < count; ++c) {
            const Prepared& centroid = centroids[c].prepared();
            alignas(64) float values[kStep * kGroup];
            centroid.density(colors_, first, last, kReach, values);
            const auto scale = static_cast<float>(1 / centroid.norm(kReach, worker.execution));
            for (std::size_t i = 0; i < (last - first) * kGroup; ++i) {
              table[(first * kGroup + i) * width + c] = values[i] * scale;
            }
          }
        });
    const auto sum_rows = kernels<TableKernels>().sum_rows;
    parallel_each(size(), 1024, execution, [&](std::size_t i, const Worker&) {
      float scores[kCentroidBatch];
      sum_rows(table, width, &cells_[starts_[i]], &weights_[starts_[i]],
               starts_[i + 1] - starts_[i], scores);
      visit(i, scores);
    });
  }

 private:
  const std::vector<Histogram>& items_;
  ColorSet colors_;                     // Of the cells.
  std::vector<std::size_t> starts_{0};  // Where each item's bins begin in the next two.
  mutable Aligned<float> table_;        // Scratch space for estimate().
  std::vector<std::uint32_t> cells_;
  std::vector<float> weights_;  // Each bin's share over its histogram's norm.
};

}  // namespace

Clusters<Histogram> kmeans(const std::vector<Histogram>& histograms, int k,
                           const KMeansOptions& options, const Execution& execution) {
  const HistogramSpace space(histograms, execution);
  return Lloyd(space, execution).run(k, options);
}

}  // namespace colorhist
