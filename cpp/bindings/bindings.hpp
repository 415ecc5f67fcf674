// What the binding files share. Each topic has one function that registers it.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <vector>

#include "colorhist/execution.hpp"
#include "colorhist/image.hpp"

namespace colorhist::bindings {

namespace py = pybind11;
using py::literals::operator""_a;

/// An argument converted to a C-contiguous array of T.
template <class T>
using Dense = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// A view of an array of shape (H, W) or (H, W, C). `name` is for error messages.
ImageView view_of(const py::array& array, const char* name);
std::optional<ImageView> view_of(const std::optional<py::array>& array, const char* name);

/// Stops with KeyboardInterrupt on Ctrl-C. For use while the GIL is released.
Execution interruptible(int threads);

/// Returns run(execution), with the GIL released.
template <class Run>
auto without_gil(int threads, Run run) {
  const py::gil_scoped_release released;
  return run(interruptible(threads));
}

template <class T>
py::array_t<T> to_array(const std::vector<T>& values) {
  return py::array_t<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

void bind_color(py::module_& module);
void bind_transform(py::module_& module);
void bind_histogram(py::module_& module);
void bind_words(py::module_& module);
void bind_extract(py::module_& module);
void bind_palette(py::module_& module);
void bind_subject(py::module_& module);
void bind_compare(py::module_& module);
void bind_checksums(py::module_& module);
void bind_descriptor(py::module_& module);
void bind_upgrade(py::module_& module);
void bind_segments(py::module_& module);
void bind_collection(py::module_& module);
void bind_overview(py::module_& module);
void bind_search(py::module_& module);
void bind_containing(py::module_& module);
void bind_regions(py::module_& module);
void bind_copies(py::module_& module);

}  // namespace colorhist::bindings
