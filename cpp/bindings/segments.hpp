// Segments as Python holds them: for each, a dict with a 2-D array of bytes for each column,
// and under "blocks" the CheckedBlocks that hold them, if they are an index's.
#pragma once

#include <vector>

#include "bindings.hpp"
#include "colorhist/segment.hpp"

namespace colorhist::bindings {

/// Checked views of the arrays, which it keeps alive. Create and destroy it with the GIL held.
class Segments {
 public:
  explicit Segments(const std::vector<py::dict>& segments);

  /// The same views, with None or a mask of the allowed rows for each.
  Segments where(const std::vector<std::optional<Dense<bool>>>& allowed) const;

  const std::vector<Segment>& views() const { return views_; }

 private:
  template <class Object>
  Object keep(Object owner) {
    owners_.append(owner);
    return owner;
  }

  py::list owners_;
  std::vector<Segment> views_;
};

/// Arrays of the matches' segments, rows and scores.
py::tuple to_tuple(const std::vector<Match>& matches);

}  // namespace colorhist::bindings
