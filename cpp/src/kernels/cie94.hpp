// The symmetric CIE94 distance, and the overlap of two bins. For kernel sources only.
#pragma once

#include "kernels/layout.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

constexpr double kChromaWeight = 0.045;
constexpr double kHueWeight = 0.015;

template <class V>
struct ColorLanes {
  V l, a, b, chroma, root;
};
using Colors = ColorLanes<Floats>;

template <class V>
inline ColorLanes<V> with_chroma(V l, V a, V b) {
  const V chroma = sqrt(a * a + b * b);
  return {l, a, b, chroma, sqrt(chroma)};
}

/// Colors i, i + 1 and so on.
inline Colors load_colors(const ColorPlanes& from, std::size_t i) {
  return {load(from.l + i), load(from.a + i), load(from.b + i), load(from.chroma + i),
          load(from.root + i)};
}

/// Color i in every lane.
inline Colors splat_color(const ColorPlanes& from, std::size_t i) {
  return {splat(from.l[i]), splat(from.a[i]), splat(from.b[i]), splat(from.chroma[i]),
          splat(from.root[i])};
}

/// The same bits at every level unless `Fused`. Factors of x alone are hoisted out of a loop over
/// y.
template <class T, bool Fused = false>
inline Vector<T> distance_squared(const ColorLanes<Vector<T>>& x, const ColorLanes<Vector<T>>& y) {
  using V = Vector<T>;
  const V one = splat(T{1});
  const V dl = x.l - y.l, da = x.a - y.a, db = x.b - y.b, dc = x.chroma - y.chroma;
  const V sc = add_product<Fused>(x.root * static_cast<T>(kChromaWeight), y.root, one);
  const V sh = add_product<Fused>(x.root * static_cast<T>(kHueWeight), y.root, one);
  const V dc2 = dc * dc, sc2 = sc * sc, sh2 = sh * sh;
  const V dh2 = max(add_product<Fused>(da, da, add_product<Fused>(db, db, -dc2)), V{});
  return add_product<Fused>(dl, dl, add_product<Fused>(dc2, sh2, dh2 * sc2) / (sc2 * sh2));
}

/// 1 - 3α/4 + α³/16 for α = distance / radius, factored so that rounding cannot make it negative.
template <bool Fused = true>
inline Floats overlap_at(Floats squared_distance, float inverse_radius) {
  const Floats depth =
      max(add_product<Fused>(sqrt(squared_distance), splat(-0.5F * inverse_radius), splat(1.0F)),
          Floats{});
  return depth * depth * add_product<Fused>(depth, splat(-0.5F), splat(1.5F));
}

template <bool Fused = true>
inline Floats overlap(const Colors& x, const Colors& y, float inverse_radius) {
  return overlap_at<Fused>(distance_squared<float, Fused>(x, y), inverse_radius);
}

}  // namespace
}  // namespace colorhist::detail
