#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "colorhist/containing.hpp"
#include "colorhist/words.hpp"
#include "segments.hpp"

namespace colorhist::bindings {
namespace {

using Conditions =
    std::vector<std::pair<std::variant<std::string, std::array<std::uint8_t, 3>>, double>>;

std::vector<ColorShare> to_shares(const Conditions& conditions) {
  std::vector<ColorShare> shares;
  for (const auto& [color, share] : conditions) {
    if (const auto* name = std::get_if<0>(&color)) {
      const std::optional<ColorWord> word = find_word(*name);
      if (!word) {
        throw std::invalid_argument("color is no basic color word");
      }
      shares.push_back({*word, share});
    } else {
      const auto [red, green, blue] = std::get<1>(color);
      shares.push_back({Rgb{red, green, blue}, share});
    }
  }
  return shares;
}

}  // namespace

void bind_containing(py::module_& module) {
  module.def("search_containing",
             [](const Segments& segments, const Conditions& at_least, const Conditions& at_most,
                double tolerance, std::size_t k, double min_score, int threads) {
               const ContainingQuery query{to_shares(at_least), to_shares(at_most), tolerance};
               return to_tuple(without_gil(threads, [&](const Execution& execution) {
                 return search_containing(segments.views(), query, {k, min_score}, execution);
               }));
             });
}

}  // namespace colorhist::bindings
