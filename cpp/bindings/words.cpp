#include "colorhist/words.hpp"

#include "bindings.hpp"
#include "colorhist/histogram.hpp"

namespace colorhist::bindings {

void bind_words(py::module_& module) {
  py::tuple names(kColorWords);
  for (int word = 0; word < kColorWords; ++word) {
    names[word] = name_of(static_cast<ColorWord>(word));
  }
  module.attr("COLOR_WORDS") = names;

  module.def("color_words", [](const Histogram& histogram) {
    std::vector<std::string_view> result;
    for (const ColorWord word : color_words(histogram.colors())) {
      result.push_back(name_of(word));
    }
    return result;
  });
}

}  // namespace colorhist::bindings
