// Making a Look. docs/descriptor.md explains the parts.
#pragma once

#include <array>

#include "colorhist/descriptor.hpp"
#include "descriptor/texture.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

/// How far a color is spread over the landmarks around it.
constexpr float kColorReach = 9;
/// The same for a picture that is painted in the colors of bins, each of which stands for many.
constexpr float kBinReach = 11;

/// `whole` has at most kWorkingPixels.
Look make_look(const Thumbnail& whole, const Texture& texture, float reach = kColorReach);

using LookValues = std::array<double, Look::kValues>;

/// The Look that points the same way.
Look to_look(const LookValues& values);

}  // namespace colorhist::detail
