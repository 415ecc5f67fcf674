// The order in which adaptive bins are listed.
#pragma once

#include <cstdint>
#include <vector>

#include "colorhist/color.hpp"

namespace colorhist::detail {

/// The positions of the bins that have weight, largest first; among equals, darkest first.
std::vector<std::uint32_t> ranking(const std::vector<Lab>& colors,
                                   const std::vector<double>& weights);

/// The values at the positions in `order`.
template <class T>
std::vector<T> pick(const T* values, const std::vector<std::uint32_t>& order) {
  std::vector<T> picked(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    picked[i] = values[order[i]];
  }
  return picked;
}

}  // namespace colorhist::detail
