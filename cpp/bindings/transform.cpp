#include "colorhist/transform.hpp"

#include "bindings.hpp"

namespace colorhist::bindings {

void bind_transform(py::module_& module) {
  py::class_<SrgbTransform>(module, "SrgbTransform")
      .def(py::init<const SrgbTransform::Curves&, const SrgbTransform::Matrix&>(), "curves"_a,
           "matrix"_a)
      .def(
          "apply",
          [](const SrgbTransform& transform, py::array_t<std::uint8_t, py::array::c_style> pixels) {
            std::uint8_t* data = pixels.mutable_data();
            const std::size_t count = pixels.size() / 4;
            const py::gil_scoped_release released;
            transform.apply(data, count);
          },
          "pixels"_a.noconvert());
}

}  // namespace colorhist::bindings
