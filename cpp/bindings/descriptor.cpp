#include "colorhist/descriptor.hpp"

#include <string_view>

#include "bindings.hpp"

namespace colorhist::bindings {

void bind_descriptor(py::module_& module) {
  py::dict columns;
  const Descriptor blank{};
  each_column([&](const char* name, const auto& part) { columns[name] = sizeof part; }, blank);
  module.attr("DESCRIPTOR_COLUMNS") = columns;
  module.attr("DESCRIPTOR_VERSION") = kDescriptorVersion;
  module.attr("WORKING_PIXELS") = kWorkingPixels;
  module.attr("LEAST_DECODED_SIDE") = kLeastDecodedSide;

  py::class_<Facts>(module, "Facts")
      .def_readonly("width", &Facts::width)
      .def_readonly("height", &Facts::height)
      .def_readonly("provisional", &Facts::provisional);

  py::class_<Descriptor>(module, "Descriptor")
      .def(py::init([](int version, const py::bytes& data) {
             const std::string_view bytes = data;
             return from_bytes(version, bytes.data(), bytes.size());
           }),
           "version"_a, "data"_a)
      .def("to_bytes",
           [](const Descriptor& self) {
             const std::vector<std::uint8_t> bytes = to_bytes(self);
             return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
           })
      .def("facts", [](const Descriptor& self) { return self.facts; })
      .def(
          "with_facts",
          [](Descriptor self, std::uint32_t width, std::uint32_t height, bool provisional) {
            self.facts.width = width;
            self.facts.height = height;
            self.facts.provisional = provisional ? 1 : 0;
            return self;
          },
          "width"_a, "height"_a, "provisional"_a)
      .def("histogram", [](const Descriptor& self) { return to_histogram(self.mix); });

  module.def(
      "describe",
      [](const py::array& image, const std::optional<py::array>& mask, int threads) {
        const ImageView view = view_of(image, "image");
        const std::optional<ImageView> mask_view = view_of(mask, "mask");
        return without_gil(threads, [&](const Execution& execution) {
          return describe(view, mask_view, execution);
        });
      },
      "image"_a, "mask"_a, "threads"_a);
}

}  // namespace colorhist::bindings
