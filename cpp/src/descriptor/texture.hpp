// What a thumbnail's neighborhoods say about it. A mirror image gives the same measures.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "colorhist/descriptor.hpp"
#include "descriptor/thumbnail.hpp"

namespace colorhist::detail {

/// A bin's weight, split by how busy the image is around its pixels, from flat to busiest.
using Levels = std::array<double, Look::kLevels>;

/// Look::texture holds the classes of local pattern at full size, the same at half size, and then
/// the edges: four levels of luma gradient by four of color gradient.
constexpr std::size_t kPatternClasses = 35, kEdgeClasses = 16;

/// Similarity falls by a factor of e for this much squared distance between two textures.
constexpr double kTextureUnit = 24000;

struct Texture {
  std::vector<Levels> levels;  ///< For each bin, in pixels.
  std::array<std::uint8_t, Look::kTextureValues> values;
};

/// `labels` has each pixel's bin, below `bins`.
Texture measure_texture(const Thumbnail& image, const Label* labels, std::size_t bins);

/// A coarser grouping of the pattern classes, by the direction and sharpness of the pattern.
constexpr std::size_t kPatternGroups = 9;
const std::array<std::uint8_t, kPatternClasses>& pattern_groups();

}  // namespace colorhist::detail
