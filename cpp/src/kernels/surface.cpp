#include "kernels/surface.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

void contrast(const Pixel* const* rows, std::size_t count, std::int32_t* contrasts) {
  const Pixel *above = rows[0], *at = rows[1], *below = rows[2];
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Uints center = load(at + i);
    const auto shown = [&](const Pixel* from) {
      return load(from) >> 24 == 0U ? center : load(from);
    };
    const Uints around[] = {shown(above + i), shown(below + i), shown(at + i - 1),
                            shown(at + i + 1)};
    Ints widest{};
    COLORHIST_UNROLL
    for (int k = 0; k < 3; ++k) {
      Ints low = channel(center, k), high = low;
      COLORHIST_UNROLL
      for (const Uints& neighbor : around) {
        low = min(low, channel(neighbor, k));
        high = max(high, channel(neighbor, k));
      }
      widest = max(widest, high - low);
    }
    store(contrasts + i, widest);
  }
}

void deviation(const Pixel* pixels, std::size_t count, const Parabolas& expected,
               std::int32_t* deviations) {
  const Parabolas model = expected;
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto x = convert<Floats>(lane_numbers() + static_cast<std::int32_t>(i));
    Floats widest{};
    for (int k = 0; k < 3; ++k) {
      const Floats value = (x * model.terms[k][2] + model.terms[k][1]) * x + model.terms[k][0];
      const Floats clipped = min(max(value, Floats{}), splat(255.0F));
      widest = max(widest, abs(convert<Floats>(channel(load(pixels + i), k)) - clipped));
    }
    store(deviations + i, convert<Ints>(widest + 0.5F));
  }
}

constexpr SurfaceKernels kKernels = {contrast, deviation};

}  // namespace

const SurfaceKernels SurfaceKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
