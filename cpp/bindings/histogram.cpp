#include "colorhist/histogram.hpp"

#include <stdexcept>

#include "bindings.hpp"

namespace colorhist::bindings {
namespace {

Histogram make(const Dense<double>& lab, const Dense<double>& weights) {
  if (lab.ndim() != 2 || lab.shape(1) != 3) {
    throw std::invalid_argument("lab must have shape (n, 3)");
  }
  if (weights.ndim() != 1) {
    throw std::invalid_argument("weights must have shape (n,)");
  }
  const auto values = lab.unchecked<2>();
  std::vector<Lab> colors;
  colors.reserve(values.shape(0));
  for (py::ssize_t i = 0; i < values.shape(0); ++i) {
    colors.push_back({values(i, 0), values(i, 1), values(i, 2)});
  }
  return {std::move(colors), {weights.data(), weights.data() + weights.size()}};
}

// A view of the histogram's own memory. As its base is no buffer, it cannot be made writable.
py::array frozen(const py::object& owner, std::vector<py::ssize_t> shape, const double* values) {
  py::array array = py::array_t<double>(std::move(shape), values, owner);
  array.attr("setflags")(false);
  return array;
}

py::ssize_t length(const Histogram& histogram) {
  return static_cast<py::ssize_t>(histogram.size());
}

}  // namespace

void bind_histogram(py::module_& module) {
  py::class_<Histogram>(module, "Histogram")
      .def(py::init(&make), "lab"_a, "weights"_a)
      .def("__len__", &Histogram::size)
      .def("total", &Histogram::total)
      .def("lab",
           [](const py::object& self) {
             const auto& histogram = self.cast<const Histogram&>();
             return frozen(self, {length(histogram), 3}, &histogram.colors()[0].l);
           })
      .def("weights",
           [](const py::object& self) {
             const auto& histogram = self.cast<const Histogram&>();
             return frozen(self, {length(histogram)}, histogram.weights().data());
           })
      .def("shares", [](const Histogram& self) { return to_array(self.shares()); })
      .def("typicality", [](const Histogram& self) { return to_array(self.typicality()); })
      .def("rgb", [](const Histogram& self) {
        py::array_t<std::uint8_t> result({length(self), py::ssize_t{3}});
        std::uint8_t* out = result.mutable_data();
        for (const Lab& color : self.colors()) {
          const Rgb rgb = to_rgb(color);
          for (const std::uint8_t channel : {rgb.r, rgb.g, rgb.b}) {
            *out++ = channel;
          }
        }
        return result;
      });

  module.def(
      "merge",
      [](const std::vector<Histogram>& histograms) {
        return without_gil(1, [&](const Execution&) { return merge(histograms); });
      },
      "histograms"_a);
  module.def(
      "mean",
      [](const std::vector<Histogram>& histograms, bool compact, double radius) {
        return without_gil(1, [&](const Execution& execution) {
          return mean(histograms, {compact, radius}, execution);
        });
      },
      "histograms"_a, "compact"_a, "radius"_a);
}

}  // namespace colorhist::bindings
