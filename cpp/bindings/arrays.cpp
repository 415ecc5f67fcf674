#include <chrono>
#include <stdexcept>
#include <string>

#include "bindings.hpp"

namespace colorhist::bindings {
namespace {

std::string text_of(py::handle value) { return py::str(value); }

Sample sample_of(const py::array& array, const char* name) {
  const py::dtype type = array.dtype();
  const auto is = [&](char kind, py::ssize_t size) {
    return type.kind() == kind && type.itemsize() == size && type.byteorder() != '>';
  };
  if (is('u', 1)) {
    return Sample::uint8;
  }
  if (is('u', 2)) {
    return Sample::uint16;
  }
  if (is('f', 4)) {
    return Sample::float32;
  }
  if (is('f', 8)) {
    return Sample::float64;
  }
  if (is('b', 1)) {
    return Sample::boolean;
  }
  throw std::invalid_argument(std::string(name) + " has dtype " + text_of(type) +
                              "; pass uint8, uint16, or float32 or float64 from 0 to 1");
}

}  // namespace

ImageView view_of(const py::array& array, const char* name) {
  const bool planar = array.ndim() == 2;
  if (!planar && (array.ndim() != 3 || array.shape(2) > 4)) {
    throw std::invalid_argument(std::string(name) + " has the unusable shape " +
                                text_of(array.attr("shape")));
  }
  ImageView view;
  view.data = array.data();
  view.height = array.shape(0);
  view.width = array.shape(1);
  view.channels = planar ? 1 : static_cast<int>(array.shape(2));
  view.sample = sample_of(array, name);
  view.row_stride = array.strides(0);
  view.pixel_stride = array.strides(1);
  view.channel_stride = planar ? 0 : array.strides(2);
  return view;
}

std::optional<ImageView> view_of(const std::optional<py::array>& array, const char* name) {
  return array ? std::optional(view_of(*array, name)) : std::nullopt;
}

Execution interruptible(int threads) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL can mean waiting for another thread, so a short call never does.
  static constexpr auto kInterval = std::chrono::milliseconds(50);
  return {threads, [due = Clock::now() + kInterval]() mutable {
            if (Clock::now() < due) {
              return;
            }
            const py::gil_scoped_acquire held;
            if (PyErr_CheckSignals() != 0) {
              throw py::error_already_set();
            }
            due = Clock::now() + kInterval;
          }};
}

}  // namespace colorhist::bindings
