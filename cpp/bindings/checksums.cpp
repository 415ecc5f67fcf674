#include "colorhist/checksums.hpp"

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "bindings.hpp"

namespace colorhist::bindings {
namespace {

using Bytes = py::array_t<std::uint8_t, py::array::c_style>;
using Sums = py::array_t<std::uint32_t, py::array::c_style>;

}  // namespace

void bind_checksums(py::module_& module) {
  module.attr("CHECKSUM_BLOCK") = kChecksumBlock;

  module.def(
      "checksums",
      [](const Bytes& bytes, std::uint64_t salt) {
        Sums sums(bytes.size() / static_cast<py::ssize_t>(kChecksumBlock));
        checksums(bytes.data(), sums.size(), salt, sums.mutable_data());
        return sums;
      },
      "blocks"_a, "salt"_a);

  py::class_<CheckedBlocks>(module, "CheckedBlocks")
      .def(py::init([](const Bytes& bytes, const Sums& sums, std::uint64_t salt,
                       const std::string& message) {
             if (static_cast<std::size_t>(bytes.size()) != sums.size() * kChecksumBlock) {
               throw std::invalid_argument("sums must have a value for each block");
             }
             return std::make_unique<CheckedBlocks>(bytes.data(), sums.size(), salt, sums.data(),
                                                    message);
           }),
           "blocks"_a.noconvert(), "sums"_a.noconvert(), "salt"_a, "message"_a,
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def(
          "check",
          [](const CheckedBlocks& self, std::size_t start, std::size_t stop) {
            self.check_range(start, stop - start);
          },
          "start"_a, "stop"_a);
}

}  // namespace colorhist::bindings
