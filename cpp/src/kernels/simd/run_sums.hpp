// Sums of short runs of values, many at once: far cheaper than folding the lanes of each run's own
// vector. For kernel sources only.
#pragma once

#include "kernels/simd/triples.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

template <int Start>
struct EveryOther {
  static constexpr int at(int i) { return 2 * i + Start; }
};

/// Lane j gets the sum of values j * Length to (j + 1) * Length - 1, where vector_at(k) gives those
/// from k * kLanes on. `Length` is a power of two.
template <int Length, class VectorAt, class Add>
COLORHIST_INLINE inline Uints run_sums(VectorAt vector_at, Add add, int first = 0) {
  if constexpr (Length == 1) {
    return vector_at(first);
  } else {
    const Uints x = run_sums<Length / 2>(vector_at, add, first);
    const Uints y = run_sums<Length / 2>(vector_at, add, first + Length / 2);
#if COLORHIST_LANES == 1
    return add(x, y);
#else
    return add(shuffle<EveryOther<0> >(x, y), shuffle<EveryOther<1> >(x, y));
#endif
  }
}

template <int Length, class VectorAt>
COLORHIST_INLINE inline Uints run_sums(VectorAt vector_at) {
  return run_sums<Length>(vector_at, [](Uints x, Uints y) { return x + y; });
}

}  // namespace
}  // namespace colorhist::detail
