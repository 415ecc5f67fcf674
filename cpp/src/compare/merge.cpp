#include <algorithm>
#include <array>
#include <utility>

#include "base/require.hpp"
#include "colorhist/histogram.hpp"
#include "extract/clustering.hpp"
#include "histogram/correlation.hpp"

namespace colorhist {
namespace {

using namespace detail;

// The merge of the histograms, each first divided by divisor(histogram).
template <class Divisor>
Histogram merge_divided(const std::vector<Histogram>& histograms, Divisor divisor) {
  require(!histograms.empty(), "histograms must not be empty");
  const Histogram& first = histograms[0];
  if (std::all_of(histograms.begin(), histograms.end(),
                  [&](const Histogram& other) { return other.same_bins(first); })) {
    std::vector<double> sums(first.size());
    for (const Histogram& histogram : histograms) {
      std::transform(
          sums.begin(), sums.end(), histogram.weights().begin(), sums.begin(),
          [by = divisor(histogram)](double sum, double weight) { return sum + weight / by; });
    }
    return first.with_weights(std::move(sums));
  }

  // Sorting by weight too makes the sums the same for any order of the histograms.
  std::vector<std::array<double, 4>> bins;
  for (const Histogram& histogram : histograms) {
    const double by = divisor(histogram);
    for (std::size_t i = 0; i < histogram.size(); ++i) {
      const Lab& color = histogram.colors()[i];
      bins.push_back({color.l, color.a, color.b, histogram.weights()[i] / by});
    }
  }
  std::sort(bins.begin(), bins.end());
  std::vector<Lab> colors;
  std::vector<double> weights;
  for (const auto& [l, a, b, weight] : bins) {
    if (colors.empty() || !(colors.back() == Lab{l, a, b})) {
      colors.push_back({l, a, b});
      weights.push_back(0);
    }
    weights.back() += weight;
  }
  return Histogram(std::move(colors), std::move(weights)).ranked();
}

}  // namespace

Histogram merge(const std::vector<Histogram>& histograms) {
  return merge_divided(histograms, [](const Histogram&) { return 1.0; });
}

Histogram mean(const std::vector<Histogram>& histograms, const MeanOptions& options,
               const Execution& execution) {
  const Adaptive rule = compacting(options.radius);
  validate(rule);
  const Histogram merged = merge_divided(histograms, [&](const Histogram& histogram) {
    checkpoint(execution);
    return histogram.total() *
           histogram.prepared().norm(static_cast<float>(options.radius), execution);
  });
  return options.compact ? cluster(merged.colors(), merged.weights(), rule, execution) : merged;
}

}  // namespace colorhist
