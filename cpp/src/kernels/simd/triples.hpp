// Moves between three interleaved channels and three vectors. For kernel sources only.
#pragma once

#include <utility>

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

template <class V>
struct Triple {
  V x, y, z;
};

#if COLORHIST_LANES > 1
/// Lane i of the result is lane Pick::at(i) of x followed by y.
template <class Pick, class V, std::size_t... I>
inline V shuffle(V x, V y, std::index_sequence<I...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(x, y, Pick::at(I)...);
#else
  // GCC has __builtin_shufflevector only from version 12.
  return __builtin_shuffle(x, y, decltype(x == y){Pick::at(I)...});
#endif
}
template <class Pick, class V>
inline V shuffle(V x, V y) {
  return shuffle<Pick>(x, y, std::make_index_sequence<sizeof(V) / sizeof(x[0])>());
}

// The lane count N is prime to 3, so each lane position holds each channel in exactly one of three
// consecutive vectors. Two blends collect a channel, and one permutation puts it in order.
template <int N, int Channel, int Part>
struct WherePartHolds {
  static constexpr int at(int i) { return (Part * N + i) % 3 == Channel ? N + i : i; }
};
template <int N, int Channel>
struct Ordered {
  static constexpr int at(int i) { return (3 * i + Channel) % N; }
};
template <int N, int Channel>
struct Scattered {
  static constexpr int at(int i) {
    return i % 3 == Channel ? i / 3 : (N + i) % 3 == Channel ? (N + i) / 3 : (2 * N + i) / 3;
  }
};

template <int N, int Channel, class V>
inline V collect(const Triple<V>& parts) {
  const V two = shuffle<WherePartHolds<N, Channel, 1>>(parts.x, parts.y);
  const V all = shuffle<WherePartHolds<N, Channel, 2>>(two, parts.z);
  return shuffle<Ordered<N, Channel>>(all, all);
}

template <int N, int Part, class V>
inline V spread(const Triple<V>& channels) {
  const V two = shuffle<WherePartHolds<N, 1, Part>>(channels.x, channels.y);
  return shuffle<WherePartHolds<N, 2, Part>>(two, channels.z);
}
#endif

template <class T>
inline Triple<Vector<T>> load_triples(const T* from) {
  constexpr int kCount = sizeof(Vector<T>) / sizeof(T);
  const Triple<Vector<T>> parts{load(from), load(from + kCount), load(from + 2 * kCount)};
#if COLORHIST_LANES == 1
  return parts;
#else
  return {collect<kCount, 0>(parts), collect<kCount, 1>(parts), collect<kCount, 2>(parts)};
#endif
}

inline void store_triples(float* to, Floats x, Floats y, Floats z) {
#if COLORHIST_LANES > 1
  const Triple<Floats> channels{shuffle<Scattered<kLanes, 0>>(x, x),
                                shuffle<Scattered<kLanes, 1>>(y, y),
                                shuffle<Scattered<kLanes, 2>>(z, z)};
  x = spread<kLanes, 0>(channels);
  y = spread<kLanes, 1>(channels);
  z = spread<kLanes, 2>(channels);
#endif
  store(to, x);
  store(to + kLanes, y);
  store(to + 2 * kLanes, z);
}

}  // namespace
}  // namespace colorhist::detail
