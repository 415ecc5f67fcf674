#pragma once

#include <stdexcept>

namespace colorhist::detail {

/// Checks an argument at the door. Write the condition so that NaN fails it.
inline void require(bool condition, const char* message) {
  if (!condition) {
    throw std::invalid_argument(message);
  }
}

}  // namespace colorhist::detail
