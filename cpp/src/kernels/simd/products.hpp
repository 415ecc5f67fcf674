// Dot products of bytes, many at once. For kernel sources only.
#pragma once

#include "kernels/simd/triples.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

#if COLORHIST_LANES > 1
using Words = Vector<std::uint16_t>;

/// The sum of the two products in each word, of unsigned bytes of x and signed bytes of y.
inline Words byte_products(Words x, Words y) {
#if defined(COLORHIST_X86) && defined(__SSSE3__) && COLORHIST_LANES > 4
  return bits_as<Words>(
      COLORHIST_X86(maddubs_epi16)(bits_as<Vector<long long>>(x), bits_as<Vector<long long>>(y)));
#else
  const auto high = [](Words z) { return bits_as<Words>(bits_as<Vector<std::int16_t>>(z) >> 8); };
  return (x & 0xff) * high(y << 8) + (x >> 8) * high(y);
#endif
}

/// Every other lane within each 16-byte part of x and y, or, if `Whole`, every other part.
template <bool Whole, int Start>
struct Halves {
  static constexpr int at(int i) {
    return Whole ? (i / 4 * 2 + Start) * 4 + i % 4
                 : i % 4 / 2 * kLanes + i / 4 * 4 + i % 2 * 2 + Start;
  }
};
#endif

/// Lane i gets the sum of the lanes of vector_at(i). This is run_sums<kLanes>, with most steps kept
/// within the 16-byte parts of a register, where they are cheap.
template <int Count = kLanes, class VectorAt>
COLORHIST_INLINE inline auto lane_sums(VectorAt vector_at, int first = 0) {
  if constexpr (Count == 1) {
    return vector_at(first);
  } else {
#if COLORHIST_LANES > 1
    const auto x = lane_sums<Count / 2>(vector_at, first);
    const auto y = lane_sums<Count / 2>(vector_at, first + Count / 2);
    return shuffle<Halves<(Count > 4), 0>>(x, y) + shuffle<Halves<(Count > 4), 1>>(x, y);
#endif
  }
}

}  // namespace
}  // namespace colorhist::detail
