// Finds the part of an image that its copies share: what is left without margins and, in a
// screenshot of a photo, without the bars and text around it.
#pragma once

#include "kernels/luma.hpp"

namespace colorhist::detail {

/// Pixels from `begin` up to `end`: along x first, then along y.
struct Block {
  std::ptrdiff_t begin[2], end[2];

  std::ptrdiff_t length(int axis) const { return end[axis] - begin[axis]; }
  std::ptrdiff_t area() const { return length(0) * length(1); }
};

inline LumaView part_of(const LumaView& image, const Block& block) {
  return {image.bytes + block.begin[1] * image.stride + block.begin[0], block.length(0),
          block.length(1), image.stride};
}

/// Never empty.
Block find_content(const LumaView& image);

}  // namespace colorhist::detail
