// A color histogram: bins, each a Lab color with a weight. It carries its own bins, so histograms
// of different images need not share any.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "colorhist/color.hpp"
#include "colorhist/execution.hpp"

namespace colorhist {

/// The default bin radius, in CIE94 units.
inline constexpr double kRadius = 10;

namespace detail {
class Prepared;
}

/// Immutable, cheap to copy, and safe to share between threads.
class Histogram {
 public:
  /// At least one bin. Colors must lie within +-1000, and weights be finite and not negative,
  /// on any scale. A histogram with no weight at all (an empty window) cannot be compared.
  Histogram(std::vector<Lab> colors, std::vector<double> weights);

  /// Other weights on the same bins, which are shared and not copied.
  Histogram with_weights(std::vector<double> weights) const;

  std::size_t size() const { return weights().size(); }
  const std::vector<Lab>& colors() const;
  const std::vector<double>& weights() const;
  double total() const;  ///< The sum of the weights.

  std::vector<double> shares() const;      ///< The weights over their sum.
  std::vector<double> typicality() const;  ///< The weights over the largest.

  /// Whether both have the same bins in the same order, as l1, l2 and jensen need.
  bool same_bins(const Histogram& other) const;

  /// The same histogram with its largest bin first and its empty bins dropped.
  Histogram ranked() const;

  /// The form that the kernels read, built on first use.
  const detail::Prepared& prepared() const;

 private:
  struct Data;
  explicit Histogram(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

/// All the bins of all the histograms, with the weights of identical bins added. Histograms on
/// the same bins keep those bins in order; otherwise the largest comes first.
Histogram merge(const std::vector<Histogram>& histograms);

struct MeanOptions {
  bool compact = true;  ///< Whether to cluster the merged bins again, to keep the mean small.
  double radius = kRadius;
};

/// The histogram with the highest total similarity to those given: the merge of them all, each
/// divided by its norm.
Histogram mean(const std::vector<Histogram>& histograms, const MeanOptions& options = {},
               const Execution& execution = {});

}  // namespace colorhist
