// The backdrop of an image at its full size.
#pragma once

#include <cstdint>
#include <optional>

#include "colorhist/color.hpp"

namespace colorhist::detail {

/// As background_mask(), but returns a typical color of the backdrop.
std::optional<Rgb> find_backdrop(const ImageView& image, std::uint8_t* keep,
                                 const Execution& execution);

}  // namespace colorhist::detail
