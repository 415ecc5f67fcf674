// The pixels of a backdrop: those near the fitted color, flooded from the border.
#pragma once

#include <cstdint>
#include <optional>

#include "colorhist/color.hpp"

namespace colorhist::detail {

/// As background_mask(), but returns the backdrop's color in the middle of the image.
std::optional<Rgb> find_backdrop(const ImageView& image, std::uint8_t* keep,
                                 const Execution& execution);

}  // namespace colorhist::detail
