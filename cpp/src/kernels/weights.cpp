#include "kernels/weights.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

inline Floats unchanged(Floats square) { return square; }
inline Floats root(Floats square) { return sqrt(square); }
inline Floats inverse_root(Floats square) { return 1.0F / (1.0F + sqrt(square)); }

// Summed in pairs, four equal neighbors cancel the center exactly.
template <Floats (*Finish)(Floats), bool Hidden>
void laplacian_row(const LabPlanes* rows, std::size_t count, float* weights) {
  const LabPlanes above = rows[0], at = rows[1], below = rows[2];
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto change = [&](float* LabPlanes::* plane) {
      const Floats center = load(at.*plane + i);
      const auto neighbor = [&](const LabPlanes& row, int step) {
        const Floats value = load(row.*plane + i + step);
        return !Hidden ? value : load(row.l + i + step) > kHiddenLightness ? value : center;
      };
      return ((neighbor(above, 0) + neighbor(below, 0)) + (neighbor(at, -1) + neighbor(at, 1))) -
             center * 4.0F;
    };
    const Floats l = change(&LabPlanes::l), a = change(&LabPlanes::a), b = change(&LabPlanes::b);
    store(weights + i, Finish(l * l + a * a + b * b));
  }
}

template <Floats (*Finish)(Floats)>
void from_laplacian(const LabPlanes* rows, std::size_t count, bool hidden, float* weights) {
  (hidden ? laplacian_row<Finish, true> : laplacian_row<Finish, false>)(rows, count, weights);
}

constexpr int kPlaces = 9, kCenter = 4;

// For each of the nine places around pixel i, how many of them have its label.
struct Counts {
  Counts(const Label* const* rows, std::size_t i) {
    const Ints center = load(rows[1] + i);
    Ints labels[kPlaces];
    COLORHIST_UNROLL
    for (int k = 0; k < kPlaces; ++k) {
      const Ints label = load(rows[k / 3] + i + k % 3 - 1);
      labels[k] = label == kHidden ? center : label;
      at[k] = splat(1);
    }
    COLORHIST_UNROLL
    for (int j = 0; j < kPlaces; ++j) {
      COLORHIST_UNROLL
      for (int k = 0; k < j; ++k) {
        const Ints same = labels[j] == labels[k] ? splat(-1) : Ints{};
        at[j] -= same;
        at[k] -= same;
      }
    }
  }

  template <class Fold>
  Ints fold(Fold both) const {
    const auto three = [&](int k) { return both(both(at[k], at[k + 1]), at[k + 2]); };
    return both(both(three(0), three(3)), three(6));
  }
  Ints largest() const {
    return fold([](Ints x, Ints y) { return max(x, y); });
  }
  Ints product() const {
    return fold([](Ints x, Ints y) { return x * y; });
  }

  Ints at[kPlaces];
};

template <bool Fuzzy>
void probability(const Label* const* rows, std::size_t count, float* weights) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Counts n(rows, i);
    store(weights + i,
          convert<Floats>(Fuzzy ? n.largest() : splat(1)) / convert<Floats>(n.at[kCenter]));
  }
}

// Σ N ln N over the bins is Σ ln N over the places, so both entropies are ln(n^9 / Π N) / (n ln 9),
// where n is 9 or the largest count. The integers are exact, so equal counts give exactly 0.
template <bool Fuzzy>
void entropy(const Label* const* rows, std::size_t count, float* weights) {
  constexpr std::size_t kBlock = 256;
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    std::int32_t tops[kBlock], products[kBlock];
    float* out = weights + start;
    for (std::size_t i = 0; i < size; i += kLanes) {
      const Counts n(rows, start + i);
      store(tops + i, Fuzzy ? n.largest() : splat(kPlaces));
      store(products + i, n.product());
    }
    for (std::size_t i = 0; i < size; i += kLanes) {
      const Ints top = load(tops + i), cube = top * top * top;
      store(out + i, convert<Floats>(cube * cube * cube) / convert<Floats>(load(products + i)));
    }
    for (std::size_t i = 0; i < size; i += kLanes) {
      constexpr auto kInverseLog9 = static_cast<float>(1 / 2.1972245773362196);
      store(out + i, log(load(out + i)) * (kInverseLog9 / convert<Floats>(load(tops + i))));
    }
  }
}

constexpr WeightKernels kKernels = {from_laplacian<unchanged>,
                                    from_laplacian<root>,
                                    from_laplacian<inverse_root>,
                                    probability<false>,
                                    entropy<false>,
                                    probability<true>,
                                    entropy<true>};

}  // namespace

const WeightKernels WeightKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
