#include <stdexcept>

#include "bindings.hpp"
#include "colorhist/checksums.hpp"

namespace py = pybind11;
using namespace colorhist::bindings;

// No bound object changes once it is made, and the core already runs without the GIL.
PYBIND11_MODULE(_core, module, py::mod_gil_not_used()) {
  module.doc() = "The C++ core of colorhist. Private: use the colorhist package.";

  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::invalid_argument& error) {
      py::set_error(py::module_::import("colorhist.errors").attr("ArgumentError"), error.what());
    } catch (const colorhist::DamageError& error) {
      py::set_error(py::module_::import("colorhist.errors").attr("IndexFormatError"), error.what());
    }
  });

  module.def("simd_levels", &colorhist::simd_levels);
  module.def("simd_level", &colorhist::simd_level);
  module.def("set_simd_level", &colorhist::set_simd_level, "level"_a);

  bind_color(module);
  bind_transform(module);
  bind_histogram(module);
  bind_words(module);
  bind_extract(module);
  bind_palette(module);
  bind_subject(module);
  bind_compare(module);
  bind_checksums(module);
  bind_descriptor(module);
  bind_upgrade(module);
  bind_segments(module);
  bind_collection(module);
  bind_overview(module);
  bind_search(module);
  bind_containing(module);
  bind_regions(module);
  bind_copies(module);
}
