#include "colorhist/collection.hpp"

#include <pybind11/stl/filesystem.h>

#include <system_error>

#include "segments.hpp"

namespace colorhist::bindings {

void bind_collection(py::module_& module) {
  module.def(
      "save_collection",
      [](const std::filesystem::path& file, const Segments& segments,
         const std::vector<Key>& keys) {
        try {
          without_gil(1, [&](const Execution& execution) {
            save_collection(file, segments.views(), keys, execution);
          });
        } catch (const std::system_error& error) {
          const std::error_condition cause = error.code().default_error_condition();
          py::set_error(PyExc_OSError, py::make_tuple(cause.value(), cause.message()));
          throw py::error_already_set();
        }
      },
      "file"_a, "segments"_a, "keys"_a);
}

}  // namespace colorhist::bindings
