// Similarity is a falling function of the distance between two looks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "colorhist/look.hpp"

namespace colorhist::detail {

/// The squared distance between opposite looks.
constexpr double kFarthest = 4.0 * Look::kLength * Look::kLength;

/// The fourth power of (1 + cosine) / 2, from the squared distance.
inline double similarity_at(std::int32_t square) {
  const double base = std::max(1 - square / kFarthest, 0.0);
  return (base * base) * (base * base);
}

/// The reverse, for a similarity above 0.
inline double square_at(double similarity) {
  return kFarthest * (1 - std::sqrt(std::sqrt(similarity)));
}

}  // namespace colorhist::detail
