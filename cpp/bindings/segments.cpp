#include "segments.hpp"

#include <stdexcept>
#include <string>

namespace colorhist::bindings {
namespace {

template <class Part>
void point_at(const py::array& array, const char* name, std::size_t rows, const Part*& column) {
  if (!py::isinstance<py::array_t<std::uint8_t, py::array::c_style>>(array) || array.ndim() != 2 ||
      static_cast<std::size_t>(array.shape(0)) != rows || array.shape(1) != sizeof(Part) ||
      (rows > 0 && reinterpret_cast<std::uintptr_t>(array.data()) % alignof(Part) != 0)) {
    throw std::invalid_argument(std::string("column ") + name +
                                " must be contiguous, aligned uint8 of shape (" +
                                std::to_string(rows) + ", " + std::to_string(sizeof(Part)) + ")");
  }
  column = static_cast<const Part*>(array.data());
}

}  // namespace

Segments::Segments(const std::vector<py::dict>& segments) {
  for (const py::dict& segment : segments) {
    Segment& view = views_.emplace_back();
    view.size = py::len(segment["facts"]);
    each_column(
        [&](const char* name, auto& column) {
          point_at(keep<py::array>(segment[name]), name, view.size, column);
        },
        view);
    if (segment.contains("blocks")) {
      view.blocks = keep<py::object>(segment["blocks"]).cast<const CheckedBlocks*>();
    }
  }
}

Segments Segments::where(const std::vector<std::optional<Dense<bool>>>& allowed) const {
  if (allowed.size() != views_.size()) {
    throw std::invalid_argument("allowed must have an entry for each segment");
  }
  Segments some(std::vector<py::dict>{});
  some.views_ = views_;
  some.owners_.append(owners_);
  for (std::size_t i = 0; i < views_.size(); ++i) {
    if (const std::optional<Dense<bool>>& mask = allowed[i]) {
      if (mask->ndim() != 1 || static_cast<std::size_t>(mask->size()) != views_[i].size) {
        throw std::invalid_argument("allowed must have a value for each row");
      }
      some.views_[i].allowed = static_cast<const std::uint8_t*>(some.keep<py::array>(*mask).data());
    }
  }
  return some;
}

py::tuple to_tuple(const std::vector<Match>& matches) {
  std::vector<py::ssize_t> segments, rows;
  std::vector<double> scores;
  for (const Match& match : matches) {
    segments.push_back(static_cast<py::ssize_t>(match.segment));
    rows.push_back(static_cast<py::ssize_t>(match.row));
    scores.push_back(match.score);
  }
  return py::make_tuple(to_array(segments), to_array(rows), to_array(scores));
}

void bind_segments(py::module_& module) {
  py::class_<Segments>(module, "Segments")
      .def(py::init<const std::vector<py::dict>&>(), "segments"_a)
      .def("where", &Segments::where, "allowed"_a);
}

}  // namespace colorhist::bindings
