#pragma once

#include "copies/picture.hpp"
#include "kernels/overlay.hpp"

namespace colorhist::detail {

/// Whether two pictures differ in color over much of what they share. A caption is too little.
bool colors_differ(const Picture& outer, const Picture& inner, const Pose& pose);

}  // namespace colorhist::detail
