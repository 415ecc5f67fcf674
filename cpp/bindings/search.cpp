#include <cstddef>

#include "colorhist/embed.hpp"
#include "colorhist/search.hpp"
#include "segments.hpp"

namespace colorhist::bindings {
namespace {

template <class Query>
void bind_finder(py::module_& module, const char* name,
                 std::vector<Match> (*find)(const std::vector<Segment>&, const Query&,
                                            const SearchOptions&, const Execution&)) {
  module.def(
      name,
      [find](const Segments& segments, const Query& query, std::size_t k, double min_score,
             bool exact, int threads) {
        return to_tuple(without_gil(threads, [&](const Execution& execution) {
          return find(segments.views(), query, {k, min_score, exact}, execution);
        }));
      },
      "segments"_a, "query"_a, "k"_a, "min_score"_a, "exact"_a, "threads"_a);
}

template <class Item>
void bind_embedder(py::module_& module, const char* name) {
  module.def(
      name,
      [](const std::vector<Item>& items, int dimensions, int threads) {
        py::array_t<float> result({items.size(), static_cast<std::size_t>(dimensions)});
        float* out = result.mutable_data();
        without_gil(threads,
                    [&](const Execution& execution) { embed(items, dimensions, out, execution); });
        return result;
      },
      "items"_a, "dimensions"_a, "threads"_a);
}

}  // namespace

void bind_search(py::module_& module) {
  py::class_<Look>(module, "Look").def(py::init<const Descriptor&>(), "descriptor"_a);

  module.def(
      "refine",
      [](const Look& query, const std::vector<Look>& like, const std::vector<Look>& unlike,
         int threads) {
        return without_gil(threads, [&](const Execution& execution) {
          return refine(query, like, unlike, execution);
        });
      },
      "query"_a, "like"_a, "unlike"_a, "threads"_a);

  module.def(
      "describe_query",
      [](const py::array& image, int threads) {
        const ImageView view = view_of(image, "image");
        return without_gil(
            threads, [&](const Execution& execution) { return describe_query(view, execution); });
      },
      "image"_a, "threads"_a);

  module.def(
      "descriptor_similarity",
      [](const Descriptor& a, const Descriptor& b) { return similarity(a, b); }, "a"_a, "b"_a);

  module.def(
      "descriptor_distances",
      [](const std::vector<Descriptor>& rows, const std::optional<std::vector<Descriptor>>& others,
         int threads) {
        const std::vector<Descriptor>& targets = others ? *others : rows;
        py::array_t<double> result({rows.size(), targets.size()});
        double* out = result.mutable_data();
        without_gil(threads, [&](const Execution& execution) {
          pairwise_distances(rows, targets, out, execution);
        });
        return result;
      },
      "rows"_a, "columns"_a, "threads"_a);

  module.def(
      "descriptor_kmeans",
      [](const std::vector<Descriptor>& descriptors, int k, std::uint64_t seed, int max_iterations,
         int threads) {
        const Clusters<Descriptor> clusters = without_gil(threads, [&](const Execution& execution) {
          return kmeans(descriptors, k, {seed, max_iterations}, execution);
        });
        return py::make_tuple(to_array(clusters.labels), clusters.centroids, clusters.iterations);
      },
      "descriptors"_a, "k"_a, "seed"_a, "max_iterations"_a, "threads"_a);

  bind_finder<Look>(module, "search_like", &search);
  bind_finder<Look>(module, "search_expanded", &search_expanded);
  bind_finder<Histogram>(module, "search_mix", &search);
  bind_embedder<Histogram>(module, "embed");
  bind_embedder<Descriptor>(module, "embed_descriptors");
}

}  // namespace colorhist::bindings
