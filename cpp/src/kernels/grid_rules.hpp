// The bin of a pixel in a regular grid, numbered in C order. For kernel sources only.
#pragma once

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

class Axes {
 public:
  explicit Axes(const int* intervals)
      : n{static_cast<float>(intervals[0]), static_cast<float>(intervals[1]),
          static_cast<float>(intervals[2])},
        last_{intervals[0] - 1, intervals[1] - 1, intervals[2] - 1} {}

  /// From positions measured in intervals.
  Ints label(Floats x, Floats y, Floats z) const {
    return (place(x, 0) * (last_[1] + 1) + place(y, 1)) * (last_[2] + 1) + place(z, 2);
  }

  const float n[3];

 private:
  Ints place(Floats x, int axis) const { return min(convert<Ints>(x), splat(last_[axis])); }

  std::int32_t last_[3];
};

class RgbRule {
 public:
  explicit RgbRule(const int* intervals)
      : reds_(intervals[0]), greens_(intervals[1]), blues_(intervals[2]) {}

  Ints operator()(Uints p) const {
    const Uints r = (p & 0xffU) * reds_ >> 8, g = (p & 0xff00U) * greens_ >> 16;
    return bits_as<Ints>((r * greens_ + g) * blues_ + ((p & 0xff0000U) * blues_ >> 24));
  }

 private:
  std::uint32_t reds_, greens_, blues_;
};

/// Every numerator is an exact integer, so a color on a boundary falls on its upper side.
class HsvRule {
 public:
  explicit HsvRule(const int* intervals) : axes_(intervals) {}

  Ints operator()(Uints p) const {
    const auto value = [p](int k) { return convert<Floats>(channel(p, k)); };
    const Floats r = value(0), g = value(1), b = value(2), one = splat(1.0F);
    const Floats top = max(r, max(g, b)), range = top - min(r, min(g, b));
    const Floats circle = range * 6.0F;
    Floats hue = top == r ? g - b : top == g ? b - r + range * 2.0F : r - g + range * 4.0F;
    hue = hue < 0.0F ? hue + circle : hue;
    return axes_.label(hue * axes_.n[0] / max(circle, one), range * axes_.n[1] / max(top, one),
                       (top * axes_.n[2] + 0.5F) * (1.0F / 255));
  }

 private:
  Axes axes_;
};

}  // namespace
}  // namespace colorhist::detail
