#include "colorhist/regions.hpp"

#include "segments.hpp"

namespace colorhist::bindings {

void bind_regions(py::module_& module) {
  module.def(
      "search_region",
      [](const Segments& segments, const Descriptor& query, std::size_t k, double min_score,
         bool exact, int threads) {
        const std::vector<RegionMatch> matches =
            without_gil(threads, [&](const Execution& execution) {
              return search_region(segments.views(), query, {k, min_score, exact}, execution);
            });
        py::array_t<double> boxes({matches.size(), std::size_t{4}});
        double* out = boxes.mutable_data();
        for (const RegionMatch& match : matches) {
          for (const double edge :
               {match.box.left, match.box.top, match.box.right, match.box.bottom}) {
            *out++ = edge;
          }
        }
        const py::tuple found = to_tuple({matches.begin(), matches.end()});
        return py::make_tuple(found[0], found[1], found[2], boxes);
      },
      "segments"_a, "query"_a, "k"_a, "min_score"_a, "exact"_a, "threads"_a);
}

}  // namespace colorhist::bindings
