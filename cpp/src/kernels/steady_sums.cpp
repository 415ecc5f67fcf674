#include "kernels/steady_sums.hpp"

#include "kernels/cie94.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

void steady_density(const ColorPlanes& points, const ColorPlanes& centers, const float* weights,
                    float radius, float* values) {
  for (std::size_t i = 0; i < points.size; i += kLanes) {
    const Colors point = load_colors(points, i);
    Floats density{};
    for (std::size_t j = 0; j < centers.size; ++j) {
      density += overlap<false>(point, splat_color(centers, j), 1 / radius) * weights[j];
    }
    store(values + i, density);
  }
}

void add_rows(const float* __restrict rows, const float* weights, std::size_t count,
              std::size_t width, float* __restrict sums) {
  for (std::size_t row = 0; row < count; ++row) {
    if (const float weight = weights[row]; weight != 0) {
      for (std::size_t i = 0; i < width; ++i) {
        sums[i] += weight * rows[row * width + i];
      }
    }
  }
}

constexpr SteadySumKernels kKernels = {steady_density, add_rows};

}  // namespace

const SteadySumKernels SteadySumKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
