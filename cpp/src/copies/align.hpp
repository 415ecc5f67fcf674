// Refines a rough pose of one picture in another, by Gauss-Newton steps at half size.
#pragma once

#include <optional>

#include "kernels/overlay.hpp"

namespace colorhist::detail {

/// Nothing, as soon as the pictures turn out to differ: most do after a step or two.
std::optional<Pose> align(const OuterPicture& outer, const InnerPicture& inner, Pose pose);

/// The share of the outer picture's side that the inner one's side spans along one of its axes.
float span(const Pose& pose, int axis);

}  // namespace colorhist::detail
