#include "colorhist/compare.hpp"

#include <pybind11/native_enum.h>

#include "bindings.hpp"
#include "colorhist/kmeans.hpp"

namespace colorhist::bindings {
namespace {

// Releasing the GIL takes longer than comparing two ordinary histograms.
constexpr std::size_t kMostBinsWithGil = 2048;

template <class Run>
double for_pair(const Histogram& a, const Histogram& b, Run run) {
  return a.size() + b.size() <= kMostBinsWithGil ? run(Execution{}) : without_gil(1, run);
}

}  // namespace

void bind_compare(py::module_& module) {
  py::native_enum<Metric>(module, "Metric", "enum.Enum")
      .value("wc", Metric::wc)
      .value("l1", Metric::l1)
      .value("l2", Metric::l2)
      .value("jensen", Metric::jensen)
      .finalize();

  module.def(
      "similarity",
      [](const Histogram& a, const Histogram& b, double radius) {
        return for_pair(
            a, b, [&](const Execution& execution) { return similarity(a, b, radius, execution); });
      },
      "a"_a, "b"_a, "radius"_a);

  module.def(
      "distance",
      [](const Histogram& a, const Histogram& b, Metric metric, double radius) {
        return for_pair(a, b, [&](const Execution& execution) {
          return distance(a, b, {metric, radius}, execution);
        });
      },
      "a"_a, "b"_a, "metric"_a, "radius"_a);

  module.def(
      "pairwise_distances",
      [](const std::vector<Histogram>& rows, const std::optional<std::vector<Histogram>>& others,
         Metric metric, double radius, int threads) {
        const std::vector<Histogram>& columns = others ? *others : rows;
        py::array_t<double> result({rows.size(), columns.size()});
        double* out = result.mutable_data();
        without_gil(threads, [&](const Execution& execution) {
          pairwise_distances(rows, columns, out, {metric, radius}, execution);
        });
        return result;
      },
      "rows"_a, "columns"_a, "metric"_a, "radius"_a, "threads"_a);

  module.def(
      "kmeans",
      [](const std::vector<Histogram>& histograms, int k, std::uint64_t seed, int max_iterations,
         int threads) {
        const Clusters<Histogram> clusters = without_gil(threads, [&](const Execution& execution) {
          return kmeans(histograms, k, {seed, max_iterations}, execution);
        });
        return py::make_tuple(to_array(clusters.labels), clusters.centroids, clusters.iterations);
      },
      "histograms"_a, "k"_a, "seed"_a, "max_iterations"_a, "threads"_a);
}

}  // namespace colorhist::bindings
