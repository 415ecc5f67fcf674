#include <cstddef>

#include "colorhist/embed.hpp"
#include "segments.hpp"

namespace colorhist::bindings {
namespace {

template <class Query>
auto searcher(std::vector<Match> (*find)(const std::vector<Segment>&, const Query&,
                                         const SearchOptions&, const Execution&)) {
  return [find](const Segments& segments, const Query& query, std::size_t k, double min_score,
                bool exact, int threads) {
    return to_tuple(without_gil(threads, [&](const Execution& execution) {
      return find(segments.views(), query, {k, min_score, exact}, execution);
    }));
  };
}

}  // namespace

void bind_search(py::module_& module) {
  module.def("describe_query", [](const py::array& image, int threads) {
    const ImageView view = view_of(image, "image");
    return without_gil(threads,
                       [&](const Execution& execution) { return describe_query(view, execution); });
  });

  module.def("descriptor_similarity",
             py::overload_cast<const Descriptor&, const Descriptor&>(&similarity));

  module.def("descriptor_distances",
             [](const std::vector<Descriptor>& rows,
                const std::optional<std::vector<Descriptor>>& others, int threads) {
               const std::vector<Descriptor>& targets = others ? *others : rows;
               py::array_t<double> result({rows.size(), targets.size()});
               double* out = result.mutable_data();
               without_gil(threads, [&](const Execution& execution) {
                 pairwise_distances(rows, targets, out, execution);
               });
               return result;
             });

  module.def("descriptor_kmeans", [](const std::vector<Descriptor>& descriptors, int k,
                                     std::uint64_t seed, int max_iterations, int threads) {
    const Clusters<Descriptor> clusters = without_gil(threads, [&](const Execution& execution) {
      return kmeans(descriptors, k, {seed, max_iterations}, execution);
    });
    return py::make_tuple(to_array(clusters.labels), clusters.centroids, clusters.iterations);
  });

  module.def("search_like", searcher<Descriptor>(&search));
  module.def("search_expanded", searcher<Descriptor>(&search_expanded));
  module.def("search_mix", searcher<Histogram>(&search));

  module.def("embed", [](const std::vector<Histogram>& histograms, int dimensions, int threads) {
    py::array_t<float> result({histograms.size(), static_cast<std::size_t>(dimensions)});
    float* out = result.mutable_data();
    without_gil(threads,
                [&](const Execution& execution) { embed(histograms, dimensions, out, execution); });
    return result;
  });
}

}  // namespace colorhist::bindings
