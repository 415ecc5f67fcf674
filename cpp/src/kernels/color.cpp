#include "kernels/color.hpp"

#include "kernels/cie94.hpp"
#include "kernels/ciede2000.hpp"
#include "kernels/lab_pipeline.hpp"
#include "kernels/simd/triples.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

// X, Y and Z of 8-bit colors are integers, so that one word holds all three, and a pixel costs
// three table reads and two additions. X and Z take 22 bits each, and Y, a multiple of 4, takes 20.
struct IntegerUnits {
  static constexpr double kRoot = 160;
  static constexpr std::uint32_t kExponent = 22;
  static constexpr bool kFused = false;
};

// Each term is rounded alone, so the result is the sum of what each channel gives by itself. X and
// Z are steps away from Y, which are exactly 0 for a gray, and keep Y's rounding out of a and b.
inline Triple<Ints> integer_xyz(Floats r, Floats g, Floats b) {
  const auto term = [](Floats light, double factor) {
    constexpr double kRoot = IntegerUnits::kRoot;
    return convert<Ints>(light * static_cast<float>(factor * kRoot * kRoot * kRoot) + 0.5F);
  };
  const auto step = [&](int row, int column, Floats light) {
    const double factor = kToXyz[row][column] - kToXyz[1][column];
    return factor > 0 ? term(light, factor) - term(g, factor)
                      : term(g, -factor) - term(light, -factor);
  };
  const Ints y =
      (term(r, kToXyz[1][0] / 4) + term(g, kToXyz[1][1] / 4) + term(b, kToXyz[1][2] / 4)) * 4;
  return {y + step(0, 0, r) + step(0, 2, b), y, y + step(2, 0, r) + step(2, 2, b)};
}

inline Xyz to_floats(const Triple<Ints>& xyz) {
  return {convert<Floats>(xyz.x), convert<Floats>(xyz.y), convert<Floats>(xyz.z)};
}

struct XyzTable {
  XyzTable() {
    for (int value = 0; value < 256; ++value) {
      const Floats light = splat(linear_light_table()[value]), dark{};
      const auto pack = [](const Triple<Ints>& xyz) {
        const auto first = [](Ints v) {
          return static_cast<std::uint64_t>(Lanes<std::int32_t>(v).at[0]);
        };
        return first(xyz.x) + (first(xyz.y) << 20) + (first(xyz.z) << 42);
      };
      of[0][value] = pack(integer_xyz(light, dark, dark));
      of[1][value] = pack(integer_xyz(dark, light, dark));
      of[2][value] = pack(integer_xyz(dark, dark, light));
    }
  }

  std::uint64_t of[3][256];
};

const XyzTable& xyz_table() {
  static const XyzTable table;
  return table;
}

template <int Half>
struct HalfOfWord {
  static constexpr int at(int i) { return 2 * slot_of(i) + Half; }
};

inline Xyz unpack_xyz(const std::uint64_t* words) {
#if COLORHIST_LANES == 1
  const auto low = static_cast<Uints>(*words), high = static_cast<Uints>(*words >> 32);
#else
  const auto first = load<Uints>(words), second = load<Uints>(words + kLanes / 2);
  const Uints low = shuffle<HalfOfWord<0>>(first, second),
              high = shuffle<HalfOfWord<1>>(first, second);
#endif
  return to_floats({bits_as<Ints>(low & 0x3fffffU),
                    bits_as<Ints>((low >> 20 | high << 12) & 0x3ffffcU),
                    bits_as<Ints>(high >> 10)});
}

// Reads whole vectors of pixels that are `Step` bytes apart.
template <int Step, class Write>
inline void each_pixels_lab(const std::uint8_t* bytes, std::size_t count, Write write) {
  // The table is read well ahead, since a vector load stalls on scalar stores that are still fresh.
  constexpr std::size_t kAhead = 32, kRing = 2 * kAhead;
  const XyzTable& table = xyz_table();
  alignas(64) std::uint64_t words[kRing];
  const auto look_up = [&](std::size_t first) COLORHIST_INLINE {
    const std::uint8_t* pixel = bytes + Step * first;
    std::uint64_t* slots = words + first % kRing;
    prefetch(pixel, kReadAhead);
    COLORHIST_UNROLL
    for (int i = 0; i < kLanes; ++i, pixel += Step) {
      slots[slot_of(i)] =
          pinned(table.of[0][pixel[0]] + table.of[1][pixel[1]] + table.of[2][pixel[2]]);
    }
  };
  for (std::size_t i = 0; i < min(kAhead, count); i += kLanes) {
    look_up(i);
  }
  const auto read = [&](std::size_t i) {
    const Xyz xyz = unpack_xyz(words + i % kRing);
    if (i + kAhead < count) {
      look_up(i + kAhead);
    }
    return xyz;
  };
  each_lab<IntegerUnits>(count, read, write);
}

inline auto into_planes(LabPlanes planes) {
  return [planes](std::size_t i, const Triple<Floats>& lab) {
    store(planes.l + i, lab.x);
    store(planes.a + i, lab.y);
    store(planes.b + i, lab.z);
  };
}

inline auto into_triples(float* to) {
  return [to](std::size_t i, const Triple<Floats>& lab) {
    fetch_ahead(to + 3 * i, sizeof lab, kReadAhead);
    store_triples(to + 3 * i, lab.x, lab.y, lab.z);
  };
}

void pixels_to_lab(const Pixel* pixels, std::size_t count, LabPlanes lab) {
  each_pixels_lab<4>(reinterpret_cast<const std::uint8_t*>(pixels), count, into_planes(lab));
}

void linear_to_lab(LabPlanes planes, std::size_t count) {
  const auto read = [planes](std::size_t i) {
    return to_floats(integer_xyz(load(planes.l + i), load(planes.a + i), load(planes.b + i)));
  };
  each_lab<IntegerUnits>(count, read, into_planes(planes));
}

// Calls run(rgb, count, lab) on the whole vectors, and on a padded copy of the rest.
template <class T, class Run>
inline void in_whole_vectors(const T* rgb, std::size_t count, float* lab, Run run) {
  const std::size_t whole = count / kLanes * kLanes, left = 3 * (count - whole);
  run(rgb, whole, lab);
  if (left > 0) {
    T from[3 * kLanes] = {};
    float to[3 * kLanes];
    std::memcpy(from, rgb + 3 * whole, left * sizeof(T));
    run(from, std::size_t{kLanes}, to);
    std::memcpy(lab + 3 * whole, to, left * sizeof(float));
  }
}

void whole_bytes_to_lab(const std::uint8_t* rgb, std::size_t count, float* lab) {
  each_pixels_lab<3>(rgb, count, into_triples(lab));
}

void bytes_to_lab(const std::uint8_t* rgb, std::size_t count, float* lab) {
  in_whole_vectors(rgb, count, lab, whole_bytes_to_lab);
}

struct FloatUnits {
  static constexpr double kRoot = 2.116484308;
  static constexpr std::uint32_t kExponent = 3;
  static constexpr bool kFused = true;
};

// A minimax fit of the sRGB curve, weighted by its effect on Lab, which stays under 0.004. It is
// scaled to a leading coefficient of 1, and split into factors with short chains: tools/fit_lab.py.
inline Floats linear_light(Floats x) {
  constexpr double kWhite = FloatUnits::kRoot * FloatUnits::kRoot * FloatUnits::kRoot;
  const auto quadratic = [x](float middle, float rest) {
    return fused(x - middle, x - middle, splat(rest));
  };
  const Floats curve =
      (quadratic(-0.04037922799F, 0.0004329433401F) * quadratic(0.137334808F, 2.260012422F)) *
      (quadratic(2.077894818F, 1.044471551F) * (x + 0.3209713913F));
  return x > static_cast<float>(kSrgbKnee) ? curve : x * static_cast<float>(kWhite / kSrgbSlope);
}

// Returns whether the values are all between 0 and 1, or need a closer look.
bool whole_floats_to_lab(const float* rgb, std::size_t count, float* lab) {
  // As unsigned integers, the bits of positive floats are in order, and all others come after.
  Uints highest{};
  const auto light = [&highest](Floats value) {
    highest = max(highest, bits_as<Uints>(value));
    return linear_light(value);
  };
  const auto lights = [&](std::size_t i) COLORHIST_INLINE {
    fetch_ahead(rgb + 3 * i, 3 * sizeof(Floats), kReadAhead);
    const Triple<Floats> color = load_triples(rgb + 3 * i);
    return Triple<Floats>{light(color.x), light(color.y), light(color.z)};
  };
  Triple<Floats> next = count > 0 ? lights(0) : Triple<Floats>{};
  // As steps away from green, a gray gets exactly a = b = 0.
  const auto read = [&](std::size_t i) {
    const Floats g = next.y, dr = next.x - g, db = next.z - g;
    const auto row = [&](int k) {
      const Floats blue = fused(db, splat(static_cast<float>(kToXyz[k][2])), g);
      return fused(dr, splat(static_cast<float>(kToXyz[k][0])), blue);
    };
    const Xyz xyz{row(0), row(1), row(2)};
    next = pinned(lights(min(i + kLanes, count - kLanes)));
    return xyz;
  };
  each_lab<FloatUnits>(count, read, into_triples(lab));
  return true_lanes(highest > bits_as<std::uint32_t>(1.0F)) == 0;
}

bool floats_to_lab(const float* rgb, std::size_t count, float* lab) {
  bool sure = true;
  in_whole_vectors(rgb, count, lab, [&sure](const float* from, std::size_t size, float* to) {
    sure &= whole_floats_to_lab(from, size, to);
  });
  int invalid = 0;
  for (std::size_t i = 0, end = sure ? 0 : 3 * count; i < end; ++i) {
    const auto value = load<float>(rgb + i);
    invalid |=
        static_cast<int>(!(value >= -kFloatSlack)) | static_cast<int>(value > 1 + kFloatSlack);
  }
  return invalid == 0;
}

// Calls run(i, triples) on each vector of interleaved colors, copying a last partial one.
template <class T, class Run>
inline void each_triple(const T* from, std::size_t count, Run run) {
  constexpr std::size_t kCount = sizeof(Vector<T>) / sizeof(T);
  std::size_t i = 0;
  for (; i + kCount <= count; i += kCount) {
    run(i, load_triples(from + 3 * i));
  }
  if (i < count) {
    T rest[3 * kCount] = {};
    std::memcpy(rest, from + 3 * i, 3 * (count - i) * sizeof(T));
    run(i, load_triples(rest));
  }
}

template <class T, auto Squared = distance_squared<T>>
void delta_e(const T* x, const T* y, std::size_t count, T* distances) {
  using V = Vector<T>;
  constexpr std::size_t kBlock = 256, kCount = sizeof(V) / sizeof(T);
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    ColorLanes<V> first[kBlock / kCount];
    T block[kBlock];
    each_triple(x + 3 * start, size, [&](std::size_t i, const Triple<V>& lab) {
      first[i / kCount] = with_chroma(lab.x, lab.y, lab.z);
    });
    each_triple(y + 3 * start, size, [&](std::size_t i, const Triple<V>& lab) {
      store(block + i, sqrt(Squared(first[i / kCount], with_chroma(lab.x, lab.y, lab.z))));
    });
    std::memcpy(distances + start, block, size * sizeof(T));
  }
}

constexpr ColorKernels kKernels = {pixels_to_lab,
                                   linear_to_lab,
                                   bytes_to_lab,
                                   floats_to_lab,
                                   delta_e<float>,
                                   delta_e<double>,
                                   delta_e<double, ciede2000_squared>};

}  // namespace

const ColorKernels ColorKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
