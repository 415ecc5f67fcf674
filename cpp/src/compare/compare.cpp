#include "colorhist/compare.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "base/require.hpp"
#include "histogram/correlation.hpp"
#include "kernels/shares.hpp"

namespace colorhist {
namespace {

using namespace detail;

void check_comparable(const Histogram& histogram, const Histogram& model) {
  require(histogram.total() > 0, kNoWeight);
  require(histogram.same_bins(model),
          "metric: l1, l2 and jensen need histograms with the same fixed binning; "
          "to compare different bins use \"wc\" or \"emd\"");
}

// Histograms on the same bins, as rows of shares.
class ShareRows {
 public:
  ShareRows(const Histogram* histograms, std::size_t count, Metric metric)
      : metric_(metric),
        width_(round_up(histograms->size(), kPadding)),
        shares_(count * width_),
        own_(count) {
    for (std::size_t row = 0; row < count; ++row) {
      const std::vector<double>& weights = histograms[row].weights();
      double* shares = shares_.data() + row * width_;
      std::transform(weights.begin(), weights.end(), shares,
                     [total = histograms[row].total()](double weight) { return weight / total; });
      own_[row] = metric == Metric::jensen ? run_.mixture(shares, shares, width_) / 2 : 0;
    }
  }

  // The distances from `query` to every row.
  void distances(const Histogram& query, double* out) const {
    const ShareRows one(&query, 1, metric_);
    const auto sum = metric_ == Metric::l1   ? run_.absolute
                     : metric_ == Metric::l2 ? run_.squared
                                             : run_.mixture;
    for (std::size_t row = 0; row < own_.size(); ++row) {
      const double value = sum(one.shares_.data(), shares_.data() + row * width_, width_);
      // Jensen's sum is g ln 2g + h ln 2h - (g + h) ln(g + h), of which only the last needs the
      // pair.
      out[row] = metric_ == Metric::l1   ? value
                 : metric_ == Metric::l2 ? std::sqrt(value)
                                         : std::max(one.own_[0] + own_[row] - value, 0.0);
    }
  }

 private:
  const ShareKernels& run_ = kernels<ShareKernels>();
  Metric metric_;
  std::size_t width_;
  Aligned<double> shares_;
  std::vector<double> own_;
};

// The bins in a tile, which stays in the cache.
constexpr std::size_t kTileBins = 1 << 15;

struct Matrix {
  double* values;
  std::size_t query_stride, target_stride;
  bool symmetric;
};

// make(first, count, execution) prepares a tile of targets, and returns a function that writes one
// query's distances to them. A tile stays in the cache while a block of queries runs against it.
template <class Make>
void fill(const std::vector<Histogram>& queries, const std::vector<Histogram>& targets,
          const Matrix& matrix, const Execution& execution, Make make) {
  constexpr std::size_t kBlock = 1024;
  std::size_t bins = 0;
  for (const Histogram& target : targets) {
    bins += target.size();
  }
  // A tile on the diagonal is computed whole, so there a symmetric matrix gains nothing.
  const std::size_t widest =
      matrix.symmetric ? std::clamp<std::size_t>(targets.size() / 5, 32, kBlock) : kBlock;
  const std::size_t tile = std::clamp<std::size_t>(kTileBins * targets.size() / bins, 1, widest);
  const std::size_t tiles = (targets.size() + tile - 1) / tile,
                    blocks = (queries.size() + kBlock - 1) / kBlock;
  parallel_for(tiles * blocks, execution, [&](std::size_t task, const Worker& worker) {
    const std::size_t first = task % tiles * tile, last = std::min(first + tile, targets.size());
    const std::size_t top = task / tiles * kBlock;
    const std::size_t bottom = std::min(top + kBlock, matrix.symmetric ? last : queries.size());
    if (top >= bottom) {
      return;
    }
    const auto measure = make(targets.data() + first, last - first, worker.execution);
    for (std::size_t i = top; i < bottom; ++i) {
      checkpoint(worker.execution);
      double row[kBlock];
      measure(queries[i], row);
      for (std::size_t j = matrix.symmetric ? std::max(first, i) : first; j < last; ++j) {
        const double value = matrix.symmetric && i == j ? 0 : row[j - first];
        matrix.values[i * matrix.query_stride + j * matrix.target_stride] = value;
        if (matrix.symmetric) {
          matrix.values[j * matrix.query_stride + i] = value;
        }
      }
    }
  });
}

}  // namespace

double similarity(const Histogram& a, const Histogram& b, double radius,
                  const Execution& execution) {
  check_radius(radius);
  const auto reach = static_cast<float>(radius);
  const Prepared *first = &a.prepared(), *second = &b.prepared();
  const double first_norm = first->norm(reach, execution),
               second_norm = second->norm(reach, execution);
  // One order for both ways around, so that rounding cannot break the symmetry. The first one's
  // bins fill vectors of 8 or 16 lanes, so it should be the one that leaves fewer lanes empty.
  const auto rank = [](const Prepared& bins, const Prepared& other, double norm) {
    const std::size_t size = bins.colors().size();
    return std::make_tuple((round_up(size, 8) + round_up(size, 16)) * other.colors().size(), norm,
                           bins.colors()[0].l);
  };
  if (rank(*second, *first, second_norm) < rank(*first, *second, first_norm)) {
    std::swap(first, second);
  }
  return as_similarity(first->correlate(*second, reach, execution) / (first_norm * second_norm));
}

double distance(const Histogram& a, const Histogram& b, const DistanceOptions& options,
                const Execution& execution) {
  if (options.metric == Metric::wc) {
    return 1 - similarity(a, b, options.radius, execution);
  }
  check_comparable(a, b);
  check_comparable(b, a);
  double result = 0;
  ShareRows(&b, 1, options.metric).distances(a, &result);
  return result;
}

void pairwise_distances(const std::vector<Histogram>& rows, const std::vector<Histogram>& columns,
                        double* distances, const DistanceOptions& options,
                        const Execution& execution) {
  check_radius(options.radius);
  if (rows.empty() || columns.empty()) {
    return;
  }
  // Tiles are cut from the longer side.
  const bool swapped = rows.size() > columns.size();
  const std::vector<Histogram>& queries = swapped ? columns : rows;
  const std::vector<Histogram>& targets = swapped ? rows : columns;
  const Matrix matrix{distances, swapped ? 1 : columns.size(), swapped ? columns.size() : 1,
                      &rows == &columns};

  if (options.metric == Metric::wc && queries.size() <= 2) {
    // Too few to repay the pooling of the targets.
    fill(queries, targets, matrix, execution,
         [&](const Histogram* first, std::size_t count, const Execution& inner) {
           return [first, count, &options, &inner](const Histogram& query, double* out) {
             std::transform(first, first + count, out, [&](const Histogram& target) {
               return distance(query, target, options, inner);
             });
           };
         });
    return;
  }
  if (options.metric == Metric::wc) {
    fill(queries, targets, matrix, execution,
         [&](const Histogram* first, std::size_t count, const Execution& inner) {
           return [pool = Pool(first, count, queries.size(), static_cast<float>(options.radius),
                               inner),
                   count, &inner](const Histogram& query, double* out) {
             pool.similarities(query, out, inner);
             std::transform(out, out + count, out, [](double score) { return 1 - score; });
           };
         });
    return;
  }
  for (const std::vector<Histogram>* side : {&rows, &columns}) {
    for (const Histogram& histogram : *side) {
      check_comparable(histogram, rows[0]);
    }
  }
  fill(queries, targets, matrix, execution,
       [&](const Histogram* first, std::size_t count, const Execution&) {
         return [tile = ShareRows(first, count, options.metric)](
                    const Histogram& query, double* out) { tile.distances(query, out); };
       });
}

}  // namespace colorhist
