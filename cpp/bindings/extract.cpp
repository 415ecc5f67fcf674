#include "colorhist/extract.hpp"

#include <pybind11/native_enum.h>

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
  py::native_enum<Space>(module, "Space", "enum.Enum")
      .value("rgb", Space::rgb)
      .value("hsv", Space::hsv)
      .value("lab", Space::lab)
      .finalize();
  py::native_enum<Weighting>(module, "Weighting", "enum.Enum")
      .value("none", Weighting::none)
      .value("laplacian_squared", Weighting::laplacian_squared)
      .value("laplacian", Weighting::laplacian)
      .value("inverse_laplacian", Weighting::inverse_laplacian)
      .value("probability", Weighting::probability)
      .value("entropy", Weighting::entropy)
      .value("fuzzy_probability", Weighting::fuzzy_probability)
      .value("fuzzy_entropy", Weighting::fuzzy_entropy)
      .finalize();
  py::native_enum<Accumulation>(module, "Accumulation", "enum.Enum")
      .value("none", Accumulation::none)
      .value("additive", Accumulation::additive)
      .value("multiplicative", Accumulation::multiplicative)
      .finalize();

  py::class_<Adaptive>(module, "Adaptive")
      .def(py::init([](double radius, double separation, bool literal) {
             const Adaptive binning{radius, separation, literal};
             validate(binning);
             return binning;
           }),
           "radius"_a, "separation"_a, "literal"_a);

  py::class_<FixedBinning>(module, "FixedBinning")
      .def_static("regular", &FixedBinning::regular, "space"_a, "intervals"_a)
      .def_static("clustered", &FixedBinning::clustered, "radius"_a, "separation"_a)
      .def_static(
          "swatches", [](const Histogram& bins) { return FixedBinning::swatches(bins.colors()); },
          "bins"_a);

  py::class_<HistogramOptions>(module, "HistogramOptions")
      .def(py::init([](const Binning& binning, Weighting weighting, int neighborhood,
                       Accumulation accumulation, int rows, int columns, double exponent) {
             HistogramOptions options;
             options.binning = binning;
             options.weighting = weighting;
             options.neighborhood = neighborhood;
             options.accumulation = accumulation;
             options.grid = {rows, columns};
             options.exponent = exponent;
             validate(options);
             return options;
           }),
           "binning"_a, "weighting"_a, "neighborhood"_a, "accumulation"_a, "rows"_a, "columns"_a,
           "exponent"_a);

  module.def("histogram", extractor(&histogram), "image"_a, "options"_a, "mask"_a, "weights"_a,
             "threads"_a);
  module.def("window_histograms", extractor(&window_histograms), "image"_a, "options"_a, "mask"_a,
             "weights"_a, "threads"_a);

  module.def(
      "quantize",
      [](const py::array& image, const Histogram& bins, int threads) {
        const ImageView view = view_of(image, "image");
        py::array_t<std::int32_t> labels({view.height, view.width});
        std::int32_t* out = labels.mutable_data();
        without_gil(threads,
                    [&](const Execution& execution) { quantize(view, bins, out, execution); });
        return labels;
      },
      "image"_a, "bins"_a, "threads"_a);
}

}  // namespace colorhist::bindings
