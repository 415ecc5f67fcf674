#include "kernels/weights.hpp"

#include "kernels/simd/triples.hpp"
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

using Shorts = Vector<std::int16_t>;
constexpr std::size_t kShorts = sizeof(Shorts) / sizeof(std::int16_t);
constexpr int kHalves = kShorts / kLanes;
/// Few enough that their counts are still in the first cache when they are weighed.
constexpr std::size_t kSquaresAtOnce = 128;
/// How far squares reach past their first column, in whole vectors.
constexpr std::size_t kAhead = ((kLargestSquare - 2) / kShorts + 1) * kShorts;

/// -1 in the lanes that are equal, and else 0.
inline Shorts same(Shorts x, Shorts y) { return x == y ? splat<std::int16_t>(-1) : Shorts{}; }

/// The even lanes of positive numbers, or the odd ones.
inline Floats half_of(Shorts x, [[maybe_unused]] int half) {
#if COLORHIST_LANES == 1
  return x;
#else
  return convert<Floats>(half == 0 ? bits_as<Ints>(x) & 0xffff : bits_as<Ints>(x) >> 16);
#endif
}

template <int First>
struct InTurns {
  static constexpr int at(int i) { return First + i / 2 + i % 2 * kLanes; }
};

/// Stores half_at(0) and half_at(1) in the lanes that half_of took them from.
template <class HalfAt>
COLORHIST_INLINE inline void store_halves(float* to, HalfAt half_at) {
#if COLORHIST_LANES == 1
  *to = half_at(0);
#else
  const Floats even = half_at(0), odd = half_at(1);
  store(to, shuffle<InTurns<0> >(even, odd));
  store(to + kLanes, shuffle<InTurns<kLanes / 2> >(even, odd));
#endif
}

/// How many places in column x have `label`. Negative columns are the padding.
template <int Side>
COLORHIST_INLINE inline Shorts in_column(const Squares& squares, std::ptrdiff_t x, Shorts label) {
  Shorts found{};
  COLORHIST_UNROLL
  for (int row = 0; row < Side; ++row) {
    found -= same(label, load<Shorts>(squares.labels[row] + x));
  }
  return found;
}

// A pixel is in Side squares, which between them cover 2 Side - 1 columns. `gain(k)` is what column
// k, counted from the pixel's own, adds to its count in each square that has that column.
template <int Side, bool Fresh, class Gain>
COLORHIST_INLINE inline void add_columns(std::int16_t* counts, std::size_t stride, Gain gain) {
  Shorts gains[Side], total{};
  COLORHIST_UNROLL
  for (int k = 0; k < Side; ++k) {
    gains[k] = gain(k);
    total += gains[k];
  }
  COLORHIST_UNROLL
  for (int j = 0; j < Side; ++j, counts += stride) {
    if (j > 0) {
      total += gain(-j) - gains[Side - j];
    }
    store<Shorts>(counts, Fresh ? total : load<Shorts>(counts) + total);
  }
}

template <int Side>
void move_down(const Squares squares, std::size_t start, std::size_t end) {
  const ShortLabel* const entered = squares.labels[Side - 1];
  for (std::size_t x = start; x < end; x += kShorts) {
    // Every row reads these, and copies do not straddle cache lines.
    Shorts lost[2 * Side - 1], won[2 * Side - 1];
    COLORHIST_UNROLL
    for (int k = 0; k < 2 * Side - 1; ++k) {
      lost[k] = load<Shorts>(squares.left + x + k - (Side - 1));
      won[k] = load<Shorts>(entered + x + k - (Side - 1));
    }
    for (int row = 0; row < Side - 1; ++row) {
      const auto own = load<Shorts>(squares.labels[row] + x);
      add_columns<Side, false>(squares.counts[row] + x, squares.stride, [&](int k) -> Shorts {
        return same(own, lost[Side - 1 + k]) - same(own, won[Side - 1 + k]);
      });
    }
  }
  for (std::size_t x = start; x < end; x += kShorts) {
    const auto own = load<Shorts>(entered + x);
    add_columns<Side, true>(squares.counts[Side - 1] + x, squares.stride,
                            [&](int k) { return in_column<Side>(squares, x + k, own); });
  }
}

inline Floats times_log(Floats n) { return n * log(max(n, splat(1.0F))); }

template <int Side, bool Fuzzy, bool Entropy>
void weigh_squares(const Squares squares, std::size_t start, std::size_t end, float* weights) {
  constexpr int kArea = Side * Side;
  std::int16_t hidden_in_column[kSquaresAtOnce + kPadding];
  for (std::size_t x = start; squares.hidden && x < end + kAhead; x += kShorts) {
    store(hidden_in_column + (x - start), in_column<Side>(squares, x, splat<ShortLabel>(kHidden)));
  }
  for (std::size_t x = start; x < end; x += kShorts) {
    const auto count_at = [&](int place) {
      return load<Shorts>(squares.counts[place / Side] + place % Side * (squares.stride + 1) + x);
    };
    // The counts take hidden pixels for one more bin, which has yet to join the center's.
    const auto center = load<Shorts>(squares.labels[Side / 2] + x + Side / 2);
    Shorts shown = Fuzzy || Entropy ? count_at(kArea / 2) : Shorts{}, hidden{};
    for (int k = 0; !(Fuzzy || Entropy) && k < Side; ++k) {
      shown += in_column<Side>(squares, x + k, center);
    }
    for (int k = 0; squares.hidden && k < Side; ++k) {
      hidden += load<Shorts>(hidden_in_column + (x - start) + k);
    }
    const Shorts own = shown + hidden;
    const bool joins =
        squares.hidden && true_lanes(half_of(hidden, 0) + half_of(hidden, 1) > 0.0F) != 0;

    // Π N over 49 places is too large for a float, so it is kept as two factors, scaled down.
    constexpr float kScale = 0x1p-16F, kLogOfScales = -32 * 0.69314718F;
    Floats factors[kHalves][2];
    for (int half = 0; half < kHalves; ++half) {
      factors[half][0] = half_of(shown, half) * kScale;
      factors[half][1] = splat(kScale);
    }
    Shorts top = Fuzzy ? own : splat<std::int16_t>(Entropy ? kArea : 1);
    if constexpr (Fuzzy || Entropy) {
      COLORHIST_UNROLL
      for (int k = 0; k < kArea / 2; ++k) {
        const Shorts one = count_at(k), opposite = count_at(kArea - 1 - k);
        top = Fuzzy ? max(top, max(one, opposite)) : top;
        COLORHIST_UNROLL
        for (int half = 0; half < kHalves; ++half) {
          factors[half][k % 2] *= half_of(one * opposite, half);
        }
      }
    }
    store_halves(weights + x, [&](int half) COLORHIST_INLINE {
      const Floats n = half_of(top, half);
      if constexpr (Entropy) {
        Floats gap =
            log(n) * float{kArea} + kLogOfScales - (log(factors[half][0]) + log(factors[half][1]));
        if (joins) {
          gap -= times_log(half_of(own, half)) - times_log(half_of(shown, half)) -
                 times_log(half_of(hidden, half));
        }
        // Equal counts must give exactly 0, and any others give at least ln 2.
        return gap > 0.5F ? gap / (n * log(splat(float{kArea}))) : Floats{};
      } else {
        return n / half_of(own, half);
      }
    });
  }
}

template <int Side, bool Fuzzy, bool Entropy>
void from_squares(const Squares& squares, std::size_t count, float* weights) {
  for (std::size_t start = 0; start < count; start += kSquaresAtOnce) {
    const std::size_t end = min(start + kSquaresAtOnce, count);
    if constexpr (Fuzzy || Entropy) {
      move_down<Side>(squares, start == 0 ? 0 : start + kAhead, end + kAhead);
    }
    if (weights != nullptr) {
      weigh_squares<Side, Fuzzy, Entropy>(squares, start, end, weights);
    }
  }
}

template <bool Fuzzy, bool Entropy>
void wider(const Squares& squares, std::size_t count, float* weights) {
  (squares.side == 5 ? from_squares<5, Fuzzy, Entropy>
                     : from_squares<7, Fuzzy, Entropy>)(squares, count, weights);
}

constexpr WeightKernels kKernels = {from_laplacian<unchanged>,
                                    from_laplacian<root>,
                                    from_laplacian<inverse_root>,
                                    {probability<false>, wider<false, false>},
                                    {entropy<false>, wider<false, true>},
                                    {probability<true>, wider<true, false>},
                                    {entropy<true>, wider<true, true>}};

}  // namespace

const WeightKernels WeightKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
