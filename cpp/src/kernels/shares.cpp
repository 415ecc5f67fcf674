#include "kernels/shares.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

inline Doubles absolute(Doubles g, Doubles h) { return abs(g - h); }
inline Doubles squared(Doubles g, Doubles h) { return (g - h) * (g - h); }
inline Doubles mixture(Doubles g, Doubles h) { return (g + h) * log(g + h + 1e-300); }

template <Doubles (*Term)(Doubles, Doubles)>
double sum_of(const double* g, const double* h, std::size_t count) {
  constexpr std::size_t kChains = 4;
  Doubles sums[kChains] = {};
  for (std::size_t i = 0; i < count; i += kChains * kDoubleLanes) {
    for (std::size_t k = 0; k < kChains; ++k) {
      sums[k] += Term(load(g + i + k * kDoubleLanes), load(h + i + k * kDoubleLanes));
    }
  }
  return sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

constexpr ShareKernels kKernels = {sum_of<absolute>, sum_of<squared>, sum_of<mixture>};

}  // namespace

const ShareKernels ShareKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
