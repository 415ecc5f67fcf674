// Segments as Python holds them: for each, a dict with a 2-D array of bytes for each column,
// and under "blocks" the CheckedBlocks that hold them, if they are an index's.
#pragma once

#include <vector>

#include "bindings.hpp"
#include "colorhist/search.hpp"

namespace colorhist::bindings {

/// Checked views of the arrays, which it keeps alive. Create and destroy it with the GIL held.
class Segments {
 public:
  /// `allowed` has None or a boolean array for each segment.
  Segments(const std::vector<py::dict>& segments,
           const std::vector<std::optional<py::array>>& allowed);

  const std::vector<Segment>& views() const { return views_; }

 private:
  std::vector<py::array> arrays_;
  std::vector<py::object> blocks_;
  std::vector<Segment> views_;
};

/// Arrays of the matches' segments, rows and scores.
py::tuple to_tuple(const std::vector<Match>& matches);

}  // namespace colorhist::bindings
