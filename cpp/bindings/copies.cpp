#include "colorhist/copies.hpp"

#include <pybind11/functional.h>

#include "segments.hpp"

namespace colorhist::bindings {
namespace {

// A row of segment and row number for each location.
template <class Items, class Locate>
py::array_t<py::ssize_t> to_locations(const Items& items, Locate locate) {
  py::array_t<py::ssize_t> array({items.size(), std::size_t{2}});
  py::ssize_t* out = array.mutable_data();
  for (const auto& item : items) {
    const Location at = locate(item);
    *out++ = static_cast<py::ssize_t>(at.segment);
    *out++ = static_cast<py::ssize_t>(at.row);
  }
  return array;
}

py::dict to_arrays(const Duplicates& found) {
  std::vector<Location> members;
  std::vector<py::ssize_t> sizes;
  for (const std::vector<Location>& group : found.groups) {
    members.insert(members.end(), group.begin(), group.end());
    sizes.push_back(static_cast<py::ssize_t>(group.size()));
  }
  std::vector<double> scores;
  std::vector<std::uint8_t> recolored;
  for (const CopyPair& pair : found.pairs) {
    scores.push_back(pair.score);
    recolored.push_back(pair.recolored ? 1 : 0);
  }
  return py::dict("a"_a = to_locations(found.pairs, [](const CopyPair& pair) { return pair.a; }),
                  "b"_a = to_locations(found.pairs, [](const CopyPair& pair) { return pair.b; }),
                  "scores"_a = to_array(scores), "recolored"_a = to_array(recolored),
                  "members"_a = to_locations(members, [](Location at) { return at; }),
                  "sizes"_a = to_array(sizes));
}

}  // namespace

void bind_copies(py::module_& module) {
  module.attr("COPY_SCORE") = kCopyScore;

  using Before = std::function<bool(std::size_t, std::size_t, std::size_t, std::size_t)>;
  module.def(
      "duplicates",
      [](const Segments& segments, const Segments* others, double min_score,
         const Before& comes_before, int threads) {
        const DuplicateOptions options{min_score, [&](Location x, Location y) {
                                         return comes_before(x.segment, x.row, y.segment, y.row);
                                       }};
        return to_arrays(without_gil(threads, [&](const Execution& execution) {
          return others == nullptr
                     ? duplicates(segments.views(), options, execution)
                     : duplicates_across(segments.views(), others->views(), options, execution);
        }));
      },
      "segments"_a, "others"_a, "min_score"_a, "comes_before"_a, "threads"_a);

  module.def(
      "search_copies",
      [](const Segments& segments, const Descriptor& query, std::size_t k, double min_score,
         bool exact, int threads) {
        return to_tuple(without_gil(threads, [&](const Execution& execution) {
          return search_copies(segments.views(), query, {k, min_score, exact}, execution);
        }));
      },
      "segments"_a, "query"_a, "k"_a, "min_score"_a, "exact"_a, "threads"_a);
}

}  // namespace colorhist::bindings
