// Rounds the values that a descriptor stores.
#pragma once

#include <algorithm>
#include <cstdint>

namespace colorhist::detail {

/// The nearest byte.
inline std::uint8_t to_byte(double value) {
  return static_cast<std::uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
}

}  // namespace colorhist::detail
