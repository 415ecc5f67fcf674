#include "kernels/counts.hpp"

#include "kernels/grid_rules.hpp"
#include "kernels/simd/packed.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

// label(i) gives a vector of labels, and weight(i) one weight. The slots of the next batch are
// worked out while the last is being added.
template <class Sum, class LabelAt, class WeightAt>
inline void add_up(std::size_t count, Slots slots, Sum* sums, LabelAt label, WeightAt weight) {
  constexpr std::size_t kBatch = 32;
  alignas(64) std::uint32_t batches[2][kBatch];
  const auto prepare = [&](std::size_t first, std::uint32_t* batch) COLORHIST_INLINE {
    COLORHIST_UNROLL
    for (std::size_t i = 0; i < kBatch; i += kLanes) {
      store(batch + i, (bits_as<Uints>(label(first + i)) << slots.shift) +
                           load<Uints>(slots.offsets + first + i));
    }
  };
  prepare(0, batches[0]);
  std::size_t first = 0, turn = 0;
  for (; first + kBatch <= count; first += kBatch, turn ^= 1) {
    if (first + kBatch < count) {
      prepare(first + kBatch, batches[turn ^ 1]);
    }
    const std::uint32_t* ready = pinned(&batches[turn][0]);
    COLORHIST_UNROLL
    for (std::size_t i = 0; i < kBatch; ++i) {
      sums[ready[i]] += weight(first + i);
    }
  }
  for (std::size_t i = 0; first + i < count; ++i) {
    sums[batches[turn][i]] += weight(first + i);
  }
}

inline auto from(const Label* labels) {
  return [labels](std::size_t i) { return load(labels + i); };
}

constexpr auto kOne = [](std::size_t /*i*/) { return 1U; };

void pixels(const Label* labels, std::size_t count, Slots slots, std::uint32_t* sums) {
  add_up(count, slots, sums, from(labels), kOne);
}

template <class Rule>
void unlabeled(PackedPixels pixels, const int* intervals, std::size_t count, Slots slots,
               std::uint32_t* sums) {
  const Rule rule(intervals);
  with_packing(pixels.step, pixels.bgr, [&](auto packing) {
    const auto label = [rule, packing, bytes = pixels.bytes](std::size_t i) {
      return rule(packing.read(bytes, i));
    };
    add_up(count, slots, sums, label, kOne);
  });
}

template <class Weight, class Sum>
void weighted(const Label* labels, const Weight* weights, std::size_t count, Slots slots,
              Sum* sums) {
  add_up(count, slots, sums, from(labels), [weights](std::size_t i) { return weights[i]; });
}

void coverage(const Label* labels, const std::uint32_t* coverage, std::uint32_t full,
              std::size_t count, Slots slots, std::int64_t* sums) {
  if (coverage != nullptr) {
    weighted(labels, coverage, count, slots, sums);
  } else {
    add_up(count, slots, sums, from(labels), [full](std::size_t /*i*/) { return full; });
  }
}

constexpr CountKernels kKernels = {pixels,   unlabeled<RgbRule>,      unlabeled<HsvRule>,
                                   coverage, weighted<float, double>, weighted<double, double>};

}  // namespace

const CountKernels CountKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
