// What a thumbnail's neighborhoods say about it. A mirror image gives the same measures.
#pragma once

#include <array>
#include <cstdint>

#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

constexpr std::size_t kPatternClasses = 35, kEdgeClasses = 16;
constexpr std::size_t kTextureClasses = 2 * kPatternClasses + kEdgeClasses;

/// The roots of the shares of the classes of local pattern at full size, the same at half size, and
/// then of the edges: four levels of luma gradient by four of color gradient. upgrade.cpp reads
/// these from descriptors of version 1, so their meaning must stay.
using Texture = std::array<std::uint8_t, kTextureClasses>;

Texture measure_texture(const Thumbnail& image);

/// The share of the image that is not flat, from 0 to 1.
double busy_share(const Texture& texture);

}  // namespace colorhist::detail
