#include "colorhist/words.hpp"

#include <array>
#include <tuple>

#include "bindings.hpp"
#include "colorhist/histogram.hpp"
#include "colorhist/vocabulary.hpp"

namespace colorhist::bindings {

void bind_words(py::module_& module) {
  py::tuple names(kColorWords);
  for (int word = 0; word < kColorWords; ++word) {
    names[word] = name_of(static_cast<ColorWord>(word));
  }
  module.attr("COLOR_WORDS") = names;

  module.def(
      "color_words",
      [](const Histogram& histogram) {
        std::vector<std::string_view> result;
        for (const ColorWord word : color_words(histogram.colors())) {
          result.push_back(name_of(word));
        }
        return result;
      },
      "histogram"_a);
  module.def("color_names", color_names);
  module.def(
      "fine_names",
      [](const std::vector<std::array<double, 3>>& lab) {
        std::vector<Lab> colors;
        colors.reserve(lab.size());
        for (const auto& [l, a, b] : lab) {
          colors.push_back({l, a, b});
        }
        return fine_names(colors);
      },
      "lab"_a);
  module.def(
      "typical_color",
      [](std::string_view name) {
        const std::optional<Rgb> color = typical_color(name);
        return color ? std::optional(std::tuple(color->r, color->g, color->b)) : std::nullopt;
      },
      "name"_a);
}

}  // namespace colorhist::bindings
