#include "kernels/looks.hpp"

#include "kernels/simd/products.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

void spread(const PlacedColor* samples, std::size_t count, const float (*landmarks)[kLandmarkCount],
            float reach, float (*sums)[kLandmarkCount]) {
  constexpr float kUnit = 1 << 20;
  const float falloff = 1 / (reach * reach);
  for (std::size_t number = 0; number < count; ++number) {
    const PlacedColor sample = samples[number];
    alignas(64) float values[kLandmarkCount];
    Floats least = splat(1e30F);
    for (std::size_t i = 0; i < kLandmarkCount; i += kLanes) {
      const auto gap = [&](int axis) { return load(landmarks[axis] + i) - sample.place[axis]; };
      const Floats square = gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2);
      store(values + i, square);
      least = min(least, square);
    }
    const float nearest = lowest(least);
    Ints total{};  // Integers add up alike in any order.
    for (std::size_t i = 0; i < kLandmarkCount; i += kLanes) {
      const Floats depth = max(1.0F - (load(values + i) - nearest) * falloff, Floats{});
      const Floats part = (depth * depth) * (depth * depth);
      store(values + i, part);
      total += convert<Ints>(part * kUnit);
    }
    const float scale = kUnit / static_cast<float>(reduce<std::int32_t>(
                                    total, [](auto x, auto y) { return x + y; }));
    for (std::size_t region = 0; region < kRegions; ++region) {
      const float weight = sample.weights[region] * scale;
      for (std::size_t i = 0; i < kLandmarkCount; i += kLanes) {
        store(sums[region] + i, load(sums[region] + i) + load(values + i) * weight);
      }
    }
  }
}

// Each lane of a vector of marks has four: those of row slot_of(lane) in four vectors of rows.
constexpr std::size_t kMarkVector = 4 * kLanes;

#if COLORHIST_LANES > 1
using Bytes = Vector<std::uint8_t>;

struct SketchRow {
  static constexpr int at(int lane) { return slot_of(lane); }
};

// The sum of the squares of the two words in each lane, which are below 256.
inline Uints word_squares(Words x) {
#if defined(COLORHIST_X86)
  const auto words = bits_as<Vector<long long>>(x);
  return bits_as<Uints>(COLORHIST_X86(madd_epi16)(words, words));
#else
  const auto squares = bits_as<Uints>(x * x);
  return (squares & 0xffffU) + (squares >> 16);
#endif
}
#endif

// |x - q|² = x · (x - 2q) + |q|².
class SketchMeter {
 public:
  explicit SketchMeter(const SketchQuery& query) {
    for (int half = 0; half < 2; ++half) {
      for (std::size_t i = 0; i < sizeof doubled_[0]; ++i) {
        doubled_[half][i] = query.doubled[half][i % kSketchBytes];
      }
      for (const std::uint8_t value : query.doubled[half]) {
        square_ += value * value;
      }
    }
    square_ /= 4;
  }

  // To kLanes sketches.
  COLORHIST_INLINE Ints squares(const std::uint8_t* bytes) const {
#if COLORHIST_LANES > 1
    const auto products = [&](Words codes, int half) {
      codes &= 0x0f0f;
      return byte_products(codes,
                           bits_as<Words>(bits_as<Bytes>(codes) - load<Bytes>(doubled_[half])));
    };
    const auto terms = [&](int vector) {
      const auto codes = load<Words>(bytes + vector * sizeof(Words));
      return bits_as<Floats>(products(codes, 0) + products(codes >> 4, 1));
    };
    const Floats x = terms(0), y = terms(1);  // Only floats have a quick shuffle of two vectors.
    const auto pairs = bits_as<Uints>(bits_as<Words>(shuffle<Halves<false, 0>>(x, y)) +
                                      bits_as<Words>(shuffle<Halves<false, 1>>(x, y)));
    return (bits_as<Ints>(pairs + (pairs << 16)) >> 16) + square_;
#else
    std::int32_t total = square_;
    for (std::size_t i = 0; i < kSketchBytes; ++i) {
      const int low = bytes[i] & 15, high = bytes[i] >> 4;
      total += low * (low - doubled_[0][i]) + high * (high - doubled_[1][i]);
    }
    return total;
#endif
  }

 private:
  alignas(64) std::uint8_t doubled_[2][64] = {};
  std::int32_t square_ = 0;
};

template <bool Masked>
void mark_vectors(const SketchMeter meter, const std::uint8_t* sketches,
                  const std::uint8_t* allowed, std::size_t count, std::uint8_t* marks) {
  for (std::size_t first = 0; first < count; first += kMarkVector) {
    fetch_ahead(sketches + first * kSketchBytes, kMarkVector * kSketchBytes, kReadAhead);
    Uints packed{};
    COLORHIST_UNROLL
    for (int k = 0; k < 4; ++k) {
      const std::size_t row = first + k * kLanes;
      Ints mark = min(meter.squares(sketches + row * kSketchBytes), splat(kFarSketch));
      if constexpr (Masked) {
        Ints wanted = convert<Ints>(load<Vector<std::uint8_t, kLanes>>(allowed + row));
#if COLORHIST_LANES > 1
        wanted = shuffle<SketchRow>(wanted, wanted);
#endif
        mark = wanted != 0 ? mark : splat(kFarSketch + 1);
      }
      packed |= bits_as<Uints>(mark) << 8 * k;
    }
    store(marks + first, packed);
  }
}

void mark(const SketchQuery& query, const void* sketches, const std::uint8_t* allowed,
          std::size_t count, std::uint8_t* marks) {
  const SketchMeter meter(query);
  const auto* bytes = static_cast<const std::uint8_t*>(sketches);
  const std::size_t left = count % kMarkGroup, whole = count - left;
  (allowed != nullptr ? mark_vectors<true> : mark_vectors<false>)(meter, bytes, allowed, whole,
                                                                  marks);
  if (left > 0) {
    std::uint8_t last[kMarkGroup * kSketchBytes] = {}, wanted[kMarkGroup] = {};
    std::memcpy(last, bytes + whole * kSketchBytes, left * kSketchBytes);
    for (std::size_t i = 0; i < left; ++i) {
      wanted[i] = allowed != nullptr ? allowed[whole + i] : 1;
    }
    mark_vectors<true>(meter, last, wanted, kMarkGroup, marks + whole);
  }
}

int mark_of(const std::uint8_t* marks, std::uint32_t row) {
  const std::size_t within = row % kMarkVector;
  int lane = 0;
  while (slot_of(lane) != static_cast<int>(within % kLanes)) {
    ++lane;
  }
  return marks[row - within + 4 * lane + within / kLanes];
}

// Bit i is set where mark i of 32 is from `start` to `start` + `width`.
inline std::uint32_t marks_within(const std::uint8_t* marks, std::uint8_t start,
                                  std::uint8_t width) {
  std::uint32_t bits = 0;
#if COLORHIST_LANES == 1
  for (std::size_t i = 0; i < kGroup; ++i) {
    bits |= (static_cast<std::uint8_t>(marks[i] - start) <= width ? 1U : 0U) << i;
  }
#elif defined(COLORHIST_X86) && defined(__AVX2__)
  const auto within = load<Vector<std::uint8_t, 32>>(marks) - start <= width;
  bits = _mm256_movemask_epi8(bits_as<__m256i>(within));
#else
  for (std::size_t i = 0; i < kGroup; i += 16) {
    const auto within = load<Vector<std::uint8_t, 16>>(marks + i) - start <= width;
    // The product gathers the top bits of eight bytes in its own top byte.
    const auto gather = [](std::uint64_t x) {
      return (x & 0x8080808080808080) * 0x2040810204081 >> 56;
    };
    const Lanes<std::uint64_t, decltype(within)> halves(within);
    bits |= static_cast<std::uint32_t>(gather(halves.at[0]) | gather(halves.at[1]) << 8) << i;
  }
#endif
  return bits;
}

std::size_t select(const std::uint8_t* marks, std::size_t count, int low, int high,
                   std::uint32_t* rows) {
  const auto start = static_cast<std::uint8_t>(low), width = static_cast<std::uint8_t>(high - low);
  std::size_t size = 0;
  for (std::size_t first = 0; first < count && low <= high; first += kMarkGroup) {
    // Few rows are wanted. Listing the words that have any first saves mispredicted branches.
    std::uint32_t words[kMarkGroup / kGroup], busy = 0;
    for (std::size_t i = 0; i < kMarkGroup / kGroup; ++i) {
      words[i] = marks_within(marks + first + i * kGroup, start, width);
      busy |= (words[i] != 0 ? 1U : 0U) << i;
    }
    for (; busy != 0; busy &= busy - 1) {
      const int word = lowest_bit(busy);
      for (std::uint32_t bits = words[word]; bits != 0; bits &= bits - 1) {
        const std::size_t at = first + word * kGroup + lowest_bit(bits);
        rows[size++] = static_cast<std::uint32_t>(at - at % kMarkVector + at % 4 * kLanes +
                                                  slot_of(at / 4 % kLanes));
      }
    }
  }
  return size;
}

template <std::size_t Size>
std::int32_t compare_pair(const std::int8_t* x, const std::int8_t* y) {
#if COLORHIST_LANES > 1
  using Signed = Vector<std::int8_t>;
  static_assert(Size % sizeof(Signed) == 0);
  Uints squares{};
  for (std::size_t i = 0; i < Size; i += sizeof(Signed)) {
    const auto p = load<Signed>(x + i), q = load<Signed>(y + i);
    const auto gaps = bits_as<Words>(bits_as<Bytes>(max(p, q)) - bits_as<Bytes>(min(p, q)));
    squares += word_squares(gaps & 0xff) + word_squares(gaps >> 8);
  }
  return reduce<std::int32_t>(bits_as<Ints>(squares), [](auto p, auto q) { return p + q; });
#else
  std::int32_t total = 0;
  for (std::size_t i = 0; i < Size; ++i) {
    const int gap = x[i] - y[i];
    total += gap * gap;
  }
  return total;
#endif
}

template <std::size_t Size>
void compare(const std::int8_t* __restrict query, const void* column, const std::uint32_t* rows,
             std::size_t count, std::int32_t* __restrict squares) {
  const auto* values = static_cast<const std::int8_t*>(column);
  for (std::size_t i = 0; i < count; ++i) {
    fetch_ahead(values + rows[i] * Size, Size, 0);
  }
  for (std::size_t i = 0; i < count; ++i) {
    squares[i] = compare_pair<Size>(query, values + rows[i] * Size);
  }
}

constexpr LookKernels kKernels = {spread,
                                  mark,
                                  mark_of,
                                  select,
                                  compare<kGistValues>,
                                  compare<kLookValues>,
                                  compare_pair<kLookValues>};

}  // namespace

const LookKernels LookKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
