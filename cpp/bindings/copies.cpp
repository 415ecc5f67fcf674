#include "colorhist/copies.hpp"

#include <pybind11/functional.h>

#include <algorithm>
#include <iterator>

#include "segments.hpp"

namespace colorhist::bindings {
namespace {

// Rows are numbered through all the segments. The arrays are narrow: there may be millions of
// pairs.
py::dict to_arrays(const Duplicates& found, const std::vector<std::uint32_t>& starts) {
  const auto number = [&](Location at) {
    return starts[at.segment] + static_cast<std::uint32_t>(at.row);
  };
  const auto column = [&](auto of) {
    py::array_t<decltype(of(CopyPair{}))> array(static_cast<py::ssize_t>(found.pairs.size()));
    std::transform(found.pairs.begin(), found.pairs.end(), array.mutable_data(), of);
    return array;
  };
  std::vector<std::uint32_t> members;
  std::vector<py::ssize_t> sizes;
  for (const std::vector<Location>& group : found.groups) {
    std::transform(group.begin(), group.end(), std::back_inserter(members), number);
    sizes.push_back(static_cast<py::ssize_t>(group.size()));
  }
  return py::dict("a"_a = column([&](const CopyPair& pair) { return number(pair.a); }),
                  "b"_a = column([&](const CopyPair& pair) { return number(pair.b); }),
                  "scores"_a = column([](const CopyPair& pair) { return pair.score; }),
                  "recolored"_a = column([](const CopyPair& pair) { return pair.recolored; }),
                  "members"_a = to_array(members), "sizes"_a = to_array(sizes),
                  "starts"_a = to_array(starts));
}

std::vector<std::uint32_t> starts_of(const Segments& segments, const Segments* others) {
  std::vector<std::uint32_t> starts = {0};
  for (const Segments* side : {&segments, others}) {
    for (std::size_t i = 0; side != nullptr && i < side->views().size(); ++i) {
      starts.push_back(starts.back() + static_cast<std::uint32_t>(side->views()[i].size));
    }
  }
  return starts;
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
        const Duplicates found = without_gil(threads, [&](const Execution& execution) {
          return others == nullptr
                     ? duplicates(segments.views(), options, execution)
                     : duplicates_across(segments.views(), others->views(), options, execution);
        });
        return to_arrays(found, starts_of(segments, others));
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
