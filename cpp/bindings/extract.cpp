#include "colorhist/extract.hpp"

#include "bindings.hpp"

namespace colorhist::bindings {
namespace {

using Plane = std::optional<py::array>;

// Binds histogram() or window_histograms().
template <class Extract>
auto extractor(Extract extract) {
  return [extract](const py::array& image, HistogramOptions options, const Plane& mask,
                   const Plane& weights, int threads) {
    const ImageView view = view_of(image, "image");
    options.mask = view_of(mask, "mask");
    options.pixel_weights = view_of(weights, "weighting");
    return without_gil(
        threads, [&](const Execution& execution) { return extract(view, options, execution); });
  };
}

}  // namespace

void bind_extract(py::module_& module) {
  // The Python layer passes each enumeration as its position in a tuple of names.
  py::class_<Adaptive>(module, "Adaptive")
      .def(py::init([](double radius, double separation, bool literal) {
        const Adaptive binning{radius, separation, literal};
        validate(binning);
        return binning;
      }));

  py::class_<FixedBinning>(module, "FixedBinning")
      .def_static("regular",
                  [](int space, std::array<int, 3> intervals) {
                    return FixedBinning::regular(static_cast<Space>(space), intervals);
                  })
      .def_static("clustered", &FixedBinning::clustered)
      .def_static("swatches",
                  [](const Histogram& bins) { return FixedBinning::swatches(bins.colors()); });

  py::class_<HistogramOptions>(module, "HistogramOptions")
      .def(py::init([](const Binning& binning, int weighting, int neighborhood, int accumulation,
                       int rows, int columns, double exponent) {
        HistogramOptions options;
        options.binning = binning;
        options.weighting = static_cast<Weighting>(weighting);
        options.neighborhood = neighborhood;
        options.accumulation = static_cast<Accumulation>(accumulation);
        options.grid = {rows, columns};
        options.exponent = exponent;
        validate(options);
        return options;
      }));

  module.def("histogram", extractor(&histogram));
  module.def("window_histograms", extractor(&window_histograms));

  module.def("quantize", [](const py::array& image, const Histogram& bins, int threads) {
    const ImageView view = view_of(image, "image");
    py::array_t<std::int32_t> labels({view.height, view.width});
    std::int32_t* out = labels.mutable_data();
    without_gil(threads, [&](const Execution& execution) { quantize(view, bins, out, execution); });
    return labels;
  });
}

}  // namespace colorhist::bindings
