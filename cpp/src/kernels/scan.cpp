#include "kernels/scan.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

std::size_t select(const float* scores, std::size_t count, float floor, std::uint32_t* found) {
  std::size_t size = 0;
  for (std::size_t start = 0; start < count; start += kGroup) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < kGroup; i += kLanes) {
      bits |= true_lanes(load(scores + start + i) >= floor) << i;
    }
    for (bits &= ~0U >> (kGroup - min(kGroup, count - start)); bits != 0; bits &= bits - 1) {
      found[size++] = static_cast<std::uint32_t>(start + lowest_bit(bits));
    }
  }
  return size;
}

void fetch(const void* bytes, std::size_t size) { fetch_ahead(bytes, size, 0); }

constexpr ScanKernels kKernels = {select, fetch};

}  // namespace

const ScanKernels ScanKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
