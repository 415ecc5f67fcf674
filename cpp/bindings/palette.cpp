#include "colorhist/palette.hpp"

#include <array>

#include "bindings.hpp"

namespace colorhist::bindings {
namespace {

// run(color) for each bin's 8-bit color.
template <class Run>
auto for_each_color(const Histogram& histogram, Run run) {
  std::vector<decltype(run(Rgb{}))> results;
  results.reserve(histogram.size());
  for (const Lab& color : histogram.colors()) {
    results.push_back(run(to_rgb(color)));
  }
  return results;
}

std::vector<std::array<double, 3>> oklch(const Histogram& histogram) {
  return for_each_color(histogram, [](Rgb color) {
    const Oklch found = to_oklch(color);
    return std::array{found.lightness, found.chroma, found.hue};
  });
}

std::vector<std::array<std::uint8_t, 3>> text_colors(const Histogram& histogram) {
  return for_each_color(histogram, [](Rgb color) {
    const Rgb text = text_color(color);
    return std::array{text.r, text.g, text.b};
  });
}

py::array_t<double> text_contrast(const Histogram& histogram) {
  return to_array(for_each_color(
      histogram, [](Rgb color) { return contrast_ratio(text_color(color), color); }));
}

}  // namespace

void bind_palette(py::module_& module) {
  module.attr("MAX_PALETTE_COLORS") = kMaxPaletteColors;

  module.def(
      "palette",
      [](const py::array& image, int colors, bool drop_background,
         const std::optional<py::array>& mask, int threads) {
        const ImageView view = view_of(image, "image");
        const PaletteOptions options{colors, drop_background, view_of(mask, "mask")};
        return without_gil(
            threads, [&](const Execution& execution) { return palette(view, options, execution); });
      },
      "image"_a, "colors"_a, "drop_background"_a, "mask"_a, "threads"_a);

  module.def(
      "palette_of_histogram",
      [](const Histogram& histogram, int colors) {
        return without_gil(
            1, [&](const Execution& execution) { return palette(histogram, colors, execution); });
      },
      "histogram"_a, "colors"_a);

  module.def("accent", &accent, "histogram"_a);
  module.def("oklch", &oklch, "histogram"_a);
  module.def("text_colors", &text_colors, "histogram"_a);
  module.def("text_contrast", &text_contrast, "histogram"_a);

  module.def(
      "background_mask",
      [](const py::array& image, int threads) {
        const ImageView view = view_of(image, "image");
        py::array_t<bool> keep({view.height, view.width});
        auto* out = reinterpret_cast<std::uint8_t*>(keep.mutable_data());
        without_gil(threads,
                    [&](const Execution& execution) { background_mask(view, out, execution); });
        return keep;
      },
      "image"_a, "threads"_a);
}

}  // namespace colorhist::bindings
