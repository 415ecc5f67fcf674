#include "colorhist/subject.hpp"

#include <pybind11/native_enum.h>

#include "bindings.hpp"

namespace colorhist::bindings {

void bind_subject(py::module_& module) {
  py::native_enum<Names>(module, "Names", "enum.Enum")
      .value("basic", Names::basic)
      .value("fine", Names::fine)
      .finalize();

  module.def(
      "subject_colors",
      [](const py::array& image, Names names, const std::optional<py::array>& mask, int threads) {
        const ImageView view = view_of(image, "image");
        const SubjectOptions options{names, view_of(mask, "mask")};
        const SubjectColors found = without_gil(threads, [&](const Execution& execution) {
          return subject_colors(view, options, execution);
        });
        py::dict shares;
        for (const NamedShare& color : found.colors) {
          shares[py::cast(color.name)] = color.share;
        }
        return py::make_tuple(shares, found.backdrop_found);
      },
      "image"_a, "names"_a, "mask"_a, "threads"_a);

  module.def(
      "subject_histogram",
      [](const py::array& image) { return subject_histogram(view_of(image, "image")); }, "image"_a);
}

}  // namespace colorhist::bindings
