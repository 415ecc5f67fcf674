#include "colorhist/containing.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "colorhist/by_colors.hpp"
#include "segments.hpp"

namespace colorhist::bindings {
namespace {

using Colors =
    std::vector<std::pair<std::variant<std::string, std::array<std::uint8_t, 3>>, double>>;

std::vector<ColorShare> to_shares(const Colors& colors) {
  std::vector<ColorShare> shares;
  for (const auto& [color, share] : colors) {
    // Made in place: GCC 12 warns falsely about moving a variant that could hold a string.
    ColorShare& added = shares.emplace_back();
    added.share = share;
    if (const auto* name = std::get_if<0>(&color)) {
      added.color = *name;
    } else {
      const auto [red, green, blue] = std::get<1>(color);
      added.color = Rgb{red, green, blue};
    }
  }
  return shares;
}

/// The matches of find(execution), and their shares of the colors that `measured` wants.
template <class Find>
py::tuple with_shares(const Segments& segments, const ContainingQuery& measured, int threads,
                      Find find) {
  const auto [matches, shares] = without_gil(threads, [&](const Execution& execution) {
    const std::vector<Match> found = find(execution);
    return std::pair(found, color_shares(segments.views(), found, measured));
  });
  return py::make_tuple(to_tuple(matches), to_array(shares));
}

}  // namespace

void bind_containing(py::module_& module) {
  py::class_<ContainingQuery>(module, "ContainingQuery")
      .def(py::init([](const Colors& at_least, const Colors& at_most, double tolerance,
                       bool subject) {
             return ContainingQuery{to_shares(at_least), to_shares(at_most), tolerance, subject};
           }),
           "at_least"_a, "at_most"_a, "tolerance"_a, "subject"_a);
  module.def(
      "select_containing",
      [](const Segments& segments, const ContainingQuery& query, int threads) {
        const auto masks = without_gil(threads, [&](const Execution& execution) {
          return select_containing(segments.views(), query, execution);
        });
        py::list arrays;
        for (const std::vector<std::uint8_t>& mask : masks) {
          arrays.append(to_array(mask).view("bool"));
        }
        return arrays;
      },
      "segments"_a, "query"_a, "threads"_a);
  module.def(
      "count_containing",
      [](const Segments& segments, const std::vector<ContainingQuery>& queries, int threads) {
        return without_gil(threads, [&](const Execution& execution) {
          return count_containing(segments.views(), queries, execution);
        });
      },
      "segments"_a, "queries"_a, "threads"_a);
  module.def(
      "search_containing",
      [](const Segments& segments, const ContainingQuery& query, std::size_t k, double min_score,
         bool exact, int threads) {
        return with_shares(segments, query, threads, [&](const Execution& execution) {
          return search_containing(segments.views(), query, {k, min_score, exact}, execution);
        });
      },
      "segments"_a, "query"_a, "k"_a, "min_score"_a, "exact"_a, "threads"_a);
  // The shares of `at_least` are the amounts, and the tolerance is for the shares returned.
  module.def(
      "search_colors",
      [](const Segments& segments, const ContainingQuery& query, std::size_t k, double min_score,
         bool exact, int threads) {
        return with_shares(segments, query, threads, [&](const Execution& execution) {
          return search_colors(segments.views(), {query.at_least, query.subject},
                               {k, min_score, exact}, execution);
        });
      },
      "segments"_a, "query"_a, "k"_a, "min_score"_a, "exact"_a, "threads"_a);
}

}  // namespace colorhist::bindings
