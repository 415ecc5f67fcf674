#include "colorhist/compare.hpp"

#include "bindings.hpp"
#include "colorhist/kmeans.hpp"

namespace colorhist::bindings {
namespace {

// Releasing the GIL takes longer than comparing two ordinary histograms.
template <class Run>
double for_pair(const Histogram& a, const Histogram& b, Run run) {
  return a.size() + b.size() <= 2048 ? run(Execution{}) : without_gil(1, run);
}

}  // namespace

void bind_compare(py::module_& module) {
  module.def("similarity", [](const Histogram& a, const Histogram& b, double radius) {
    return for_pair(
        a, b, [&](const Execution& execution) { return similarity(a, b, radius, execution); });
  });

  module.def("distance", [](const Histogram& a, const Histogram& b, int metric, double radius) {
    return for_pair(a, b, [&](const Execution& execution) {
      return distance(a, b, {static_cast<Metric>(metric), radius}, execution);
    });
  });

  module.def("pairwise_distances", [](const std::vector<Histogram>& rows,
                                      const std::optional<std::vector<Histogram>>& others,
                                      int metric, double radius, int threads) {
    const std::vector<Histogram>& columns = others ? *others : rows;
    py::array_t<double> result({rows.size(), columns.size()});
    double* out = result.mutable_data();
    without_gil(threads, [&](const Execution& execution) {
      pairwise_distances(rows, columns, out, {static_cast<Metric>(metric), radius}, execution);
    });
    return result;
  });

  module.def("kmeans", [](const std::vector<Histogram>& histograms, int k, std::uint64_t seed,
                          int max_iterations, int threads) {
    const Clusters<Histogram> clusters = without_gil(threads, [&](const Execution& execution) {
      return kmeans(histograms, k, {seed, max_iterations}, execution);
    });
    return py::make_tuple(to_array(clusters.labels), clusters.centroids, clusters.iterations);
  });
}

}  // namespace colorhist::bindings
