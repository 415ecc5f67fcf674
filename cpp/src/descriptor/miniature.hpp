#pragma once

#include "colorhist/miniature.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

Miniature make_miniature(const Thumbnail& image);

}  // namespace colorhist::detail
