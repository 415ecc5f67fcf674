#include "labels.hpp"

#include "grid_rules.hpp"
#include "simd.hpp"

namespace colorhist::detail {
namespace {

template <class Rule>
void by_rule(const Pixel* pixels, std::size_t count, const int* intervals, Label* labels) {
  const Rule rule(intervals);
  for (std::size_t i = 0; i < count; i += kLanes) {
    store(labels + i, rule(load(pixels + i)));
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

constexpr LabelKernels kKernels = {by_rule<RgbRule>, by_rule<HsvRule>, lab, look_up};

}  // namespace

const LabelKernels LabelKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
