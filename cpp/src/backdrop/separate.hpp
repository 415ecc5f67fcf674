// Parts a picture at the working size into backdrop and subject. A backdrop is what can be seen
// from the rim without crossing an edge, and what joins that in the same color.
// This folder decides stored bytes: see descriptor/recipe.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "colorhist/color.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

struct Separation {
  std::vector<std::uint8_t> keep;  ///< Row by row: 0 for the backdrop, and 1 for the subject.
  Rgb color;                       ///< A typical one of the backdrop.
  int noise = 0;                   ///< As in Rim.
};

/// Nothing if the picture has no backdrop, or nothing else. Transparency is not a backdrop.
std::optional<Separation> separate(const Thumbnail& picture);

}  // namespace colorhist::detail
