// Tells black-and-white photos, also toned or badly scanned, from color photos, however muted.
// How much color there is cannot do that. In a monochrome picture, lightness alone decides the
// tint.
#pragma once

#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

bool is_monochrome(const Thumbnail& image);

}  // namespace colorhist::detail
