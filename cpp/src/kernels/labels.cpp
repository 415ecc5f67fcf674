#include "labels.hpp"

#include "simd.hpp"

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

void rgb(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels) {
  const std::uint32_t reds = intervals[0], greens = intervals[1], blues = intervals[2];
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Uints p = load(pixels + i);
    const Uints r = (p & 0xffU) * reds >> 8, g = (p & 0xff00U) * greens >> 16;
    store(labels + i, (r * greens + g) * blues + ((p & 0xff0000U) * blues >> 24));
  }
}

// Every numerator is an exact integer, so a color on a boundary falls on its upper side.
void hsv(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels) {
  const Axes axes(intervals);
  const Floats one = splat(1.0F);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Uints p = load(pixels + i);
    const auto value = [p](int k) { return convert<Floats>(channel(p, k)); };
    const Floats r = value(0), g = value(1), b = value(2);
    const Floats top = max(r, max(g, b)), range = top - min(r, min(g, b));
    const Floats circle = range * 6.0F;
    Floats hue = top == r ? g - b : top == g ? b - r + range * 2.0F : r - g + range * 4.0F;
    hue = hue < 0.0F ? hue + circle : hue;
    store(labels + i,
          axes.label(hue * axes.n[0] / max(circle, one), range * axes.n[1] / max(top, one),
                     (top * axes.n[2] + 0.5F) * (1.0F / 255)));
  }
}

void lab(LabPlanes colors, std::size_t count, const int* intervals, Label* labels) {
  const Axes axes(intervals);
  for (std::size_t i = 0; i < count; i += kLanes) {
    // A hair below 0 truncates to 0.
    const auto position = [&](const float* plane, int k) {
      return (load(plane + i) - static_cast<float>(kGamutLow[k])) *
             (axes.n[k] / static_cast<float>(kGamutHigh[k] - kGamutLow[k]));
    };
    store(labels + i,
          axes.label(position(colors.l, 0), position(colors.a, 1), position(colors.b, 2)));
  }
}

void look_up(const Label* table, std::size_t count, Label* labels) {
  std::size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    for (std::size_t k = i; k < i + 8; ++k) {
      labels[k] = table[labels[k]];
    }
  }
  for (; i < count; ++i) {
    labels[i] = table[labels[i]];
  }
}

constexpr LabelKernels kKernels = {rgb, hsv, lab, look_up};

}  // namespace

const LabelKernels LabelKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
