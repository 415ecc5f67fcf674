#include "weights.hpp"

#include "simd.hpp"

namespace colorhist::detail {
namespace {

inline Floats unchanged(Floats square) { return square; }
inline Floats root(Floats square) { return sqrt(square); }
inline Floats inverse_root(Floats square) { return 1.0F / (1.0F + sqrt(square)); }

template <Floats (*Finish)(Floats)>
void from_laplacian(const LabPlanes* rows, std::size_t count, float* weights) {
  const LabPlanes above = rows[0], at = rows[1], below = rows[2];
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats l = load(at.l + i), a = load(at.a + i), b = load(at.b + i);
    Floats dl{}, da{}, db{};
    const auto add = [&](const LabPlanes& row, int step) {
      const Floats lightness = load(row.l + i + step);
      const auto shown = lightness > kHiddenLightness;
      dl += shown ? lightness - l : Floats{};
      da += shown ? load(row.a + i + step) - a : Floats{};
      db += shown ? load(row.b + i + step) - b : Floats{};
    };
    add(above, 0);
    add(below, 0);
    add(at, -1);
    add(at, 1);
    store(weights + i, Finish(dl * dl + da * da + db * db));
  }
}

constexpr int kPlaces = 9, kCenter = 4;

// For each of the nine places, how many of them have its label.
struct Counts {
  Ints at[kPlaces];

  Floats center() const { return convert<Floats>(at[kCenter]); }

  Floats largest() const {
    Ints most = at[0];
    for (const Ints& count : at) {
      most = max(most, count);
    }
    return convert<Floats>(most);
  }

  // ln(n^9) - Σ N(c) ln N(c), in units of ln 9. The sum over bins is one over places of ln N, so
  // one logarithm does. Both products take the same steps, so equal counts give exactly 0.
  Floats entropy_below(Floats n) const {
    Floats powers = n, product = convert<Floats>(at[0]);
    for (int k = 1; k < kPlaces; ++k) {
      powers *= n;
      product *= convert<Floats>(at[k]);
    }
    return log(powers / product) * static_cast<float>(1 / 2.1972245773362196);
  }
};

inline Floats probability(const Counts& n) { return 1.0F / n.center(); }
inline Floats entropy(const Counts& n) { return n.entropy_below(splat(9.0F)) * (1.0F / 9); }
inline Floats fuzzy_probability(const Counts& n) { return n.largest() / n.center(); }
inline Floats fuzzy_entropy(const Counts& n) { return n.entropy_below(n.largest()) / n.largest(); }

template <Floats (*Weight)(const Counts&)>
void from_counts(const Label* const* rows, std::size_t count, float* weights) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Ints center = load(rows[1] + i);
    Ints labels[kPlaces];
    Counts counts;
    for (int k = 0; k < kPlaces; ++k) {
      const Ints label = load(rows[k / 3] + i + k % 3 - 1);
      labels[k] = label == kHidden ? center : label;
      counts.at[k] = splat(1);
    }
    for (int j = 0; j < kPlaces; ++j) {
      for (int k = 0; k < j; ++k) {
        const Ints same = labels[j] == labels[k] ? splat(-1) : Ints{};
        counts.at[j] -= same;
        counts.at[k] -= same;
      }
    }
    store(weights + i, Weight(counts));
  }
}

constexpr WeightKernels kKernels = {from_laplacian<unchanged>,    from_laplacian<root>,
                                    from_laplacian<inverse_root>, from_counts<probability>,
                                    from_counts<entropy>,         from_counts<fuzzy_probability>,
                                    from_counts<fuzzy_entropy>};

}  // namespace

const WeightKernels WeightKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
