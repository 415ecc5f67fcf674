#include "kernels/subject.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

void find_bends(const Pixel* pixels, std::ptrdiff_t width, std::size_t count, std::int32_t* bends) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Pixel* at = pixels + i;
    Ints widest{};
    COLORHIST_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Ints twice = 2 * channel(load(at), k);
      const Ints across = channel(load(at - 1), k) + channel(load(at + 1), k);
      const Ints down = channel(load(at - width), k) + channel(load(at + width), k);
      widest = max(widest, max(max(across, down) - twice, twice - min(across, down)));
    }
    store(bends + i, min(widest, splat(255)));
  }
}

}  // namespace

const SubjectKernels SubjectKernels::COLORHIST_LEVEL = {find_bends};

}  // namespace colorhist::detail
