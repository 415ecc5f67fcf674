// What the rim of a picture says about its backdrop: whether there is one, where, and how noisy.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

struct Rim {
  Rect ring;  ///< Its outermost pixels run just inside the edge, past the frame that scans have.
  std::vector<std::ptrdiff_t> seeds;  ///< The positions on the ring that show the backdrop.
  int noise;                          ///< How sharply nearly all of them bend at most, in levels.
};

/// The picture without the two equal bars that pad it to another shape, if it has them.
Rect inside_bars(const Thumbnail& picture);

/// Nothing unless smooth colors that reach from corner to corner hold most of the rim of `area`.
std::optional<Rim> read_rim(const Thumbnail& picture, const Rect& area);

}  // namespace colorhist::detail
