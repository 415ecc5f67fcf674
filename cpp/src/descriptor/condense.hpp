// Reduces weighted colors to a fixed number, keeping small vivid ones.
#pragma once

#include <cstddef>
#include <vector>

#include "colorhist/color.hpp"

namespace colorhist::detail {

struct Condensed {
  std::vector<Lab> colors;  ///< Heaviest first.
  std::vector<double> weights;
  std::vector<std::size_t> groups;  ///< For each color given, which of `colors` it joined.
};

/// At most `limit` colors, each the mean of a group. Weights must be positive.
Condensed condense(const std::vector<Lab>& colors, const std::vector<double>& weights,
                   std::size_t limit);

}  // namespace colorhist::detail
