// Rounds the values that a descriptor stores.
#pragma once

#include <algorithm>
#include <cstdint>

namespace colorhist::detail {

/// The nearest byte.
inline std::uint8_t to_byte(double value) {
  return static_cast<std::uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
}

inline std::int8_t to_signed_byte(double value) {
  return static_cast<std::int8_t>(to_byte(value + 128) - 128);
}

}  // namespace colorhist::detail
