// Where a picture has edges. Shading changes steadily, so an edge is where the change itself
// changes: that tells a faint outline from a far steeper soft shadow.
#pragma once

#include <cstdint>
#include <vector>

#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

/// An edge counts for the pixels this near, which closes small gaps in an outline.
constexpr std::ptrdiff_t kEdgeReach = 2;

class Edges {
 public:
  /// Only the edges inside `area` count.
  Edges(const Thumbnail& picture, const Rect& area);

  /// The largest second difference within kEdgeReach, in any channel, up to 255. `at` may lie
  /// that far outside the picture.
  int strength(std::ptrdiff_t at) const { return strengths_[margin_ + at]; }

  /// How far the blends and JPEG ripples of the edges around it may have moved a pixel, in levels.
  int ripple(std::ptrdiff_t at) const { return ripples_[margin_ + at]; }

 private:
  std::ptrdiff_t margin_;
  std::vector<std::uint8_t> strengths_, ripples_;
};

}  // namespace colorhist::detail
