#include "kernels/edges.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

// Under this alpha, premultiplying has cost a color two of its bits or more.
constexpr std::int32_t kFaint = 64;

void measure(const Pixel* const* rows, std::size_t count, std::int32_t* contrasts,
             std::int32_t* rims) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Uints center = load(rows[1] + i);
    Uints around[] = {load(rows[0] + i), load(rows[2] + i), load(rows[1] + i - 1),
                      load(rows[1] + i + 1)};
    Ints alpha = channel(center, 3), widest{};
    COLORHIST_UNROLL
    for (Uints& neighbor : around) {
      alpha = min(alpha, channel(neighbor, 3));
      neighbor = neighbor >> 24 == 0U ? center : neighbor;
    }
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
    store(rims + i, alpha < kFaint ? splat(std::int32_t{1}) : Ints{});
  }
}

constexpr EdgeKernels kKernels = {measure};

}  // namespace

const EdgeKernels EdgeKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
