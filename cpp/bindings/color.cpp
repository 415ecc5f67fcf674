#include "colorhist/color.hpp"

#include <stdexcept>

#include "bindings.hpp"
#include "colorhist/ciede2000.hpp"

namespace colorhist::bindings {
namespace {

template <class T, void (*Measure)(const T*, const T*, std::size_t, T*)>
py::array_t<T> distances(const Dense<T>& x, const Dense<T>& y) {
  if (x.size() != y.size()) {
    throw std::invalid_argument("lab1 and lab2 must hold the same number of colors");
  }
  py::array_t<T> result(x.size() / 3);
  T* out = result.mutable_data();
  const std::size_t count = result.size();
  without_gil(1, [&](const Execution&) { Measure(x.data(), y.data(), count, out); });
  return result;
}

}  // namespace

void bind_color(py::module_& module) {
  module.def(
      "to_uint8",
      [](const py::array& image) {
        const ImageView view = view_of(image, "image");
        py::array_t<std::uint8_t> result(
            {view.height, view.width, py::ssize_t{view.channels == 4 ? 4 : 3}});
        std::uint8_t* out = result.mutable_data();
        without_gil(1, [&](const Execution& execution) { to_uint8(view, out, execution); });
        return result;
      },
      "image"_a);

  module.def(
      "to_lab",
      [](const py::array& image, int threads) {
        const ImageView view = view_of(image, "rgb");
        py::array_t<float> result({view.height, view.width, py::ssize_t{3}});
        float* out = result.mutable_data();
        without_gil(threads, [&](const Execution& execution) { to_lab(view, out, execution); });
        return result;
      },
      "image"_a, "threads"_a);

  module.def("delta_e_float32", &distances<float, delta_e>, "x"_a, "y"_a);
  module.def("delta_e_float64", &distances<double, delta_e>, "x"_a, "y"_a);
  module.def("ciede2000", &distances<double, ciede2000>, "x"_a, "y"_a);
}

}  // namespace colorhist::bindings
