#include "colorhist/palette.hpp"

#include "bindings.hpp"

namespace colorhist::bindings {

void bind_palette(py::module_& module) {
  module.attr("MAX_PALETTE_COLORS") = kMaxPaletteColors;

  module.def("palette", [](const py::array& image, int colors, bool drop_background,
                           const std::optional<py::array>& mask, int threads) {
    const ImageView view = view_of(image, "image");
    const PaletteOptions options{colors, drop_background, view_of(mask, "mask")};
    return without_gil(
        threads, [&](const Execution& execution) { return palette(view, options, execution); });
  });

  module.def("palette_of_histogram", [](const Histogram& histogram, int colors) {
    return without_gil(
        1, [&](const Execution& execution) { return palette(histogram, colors, execution); });
  });

  module.def("background_mask", [](const py::array& image, int threads) {
    const ImageView view = view_of(image, "image");
    py::array_t<bool> keep({view.height, view.width});
    auto* out = reinterpret_cast<std::uint8_t*>(keep.mutable_data());
    without_gil(threads,
                [&](const Execution& execution) { background_mask(view, out, execution); });
    return keep;
  });
}

}  // namespace colorhist::bindings
