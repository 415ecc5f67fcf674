#include "color.hpp"

#include "cie94.hpp"
#include "simd.hpp"
#include "triples.hpp"

namespace colorhist::detail {
namespace {

// Each step of the conversion is a loop of its own over a block that stays in the first cache:
// one long loop would be a chain of dependent operations too long for the CPU to overlap.
constexpr std::size_t kBlock = 256;

LabPlanes offset(LabPlanes planes, std::size_t by) {
  return {planes.l + by, planes.a + by, planes.b + by};
}

// lab_curve() leaves this factor for the last step to apply.
constexpr double kCurveScale = 0.4475356019;
constexpr auto kCurveAtZero = static_cast<float>(kLabOffset / kCurveScale);

// Lab's cube root, to within 5e-7 of itself, with no division.
template <bool Fused>
inline Floats lab_curve(Floats t) {
  // A third of the exponent gives y near t^(-1/3). The root is then t y² e^(-2/3) for e = t y³, and
  // a quartic, as two factors, fits that power between 0.9 and 1.11.
  const auto y = bits_as<Floats>(0x54a26000U - (bits_as<Uints>(t) >> 15) * 10923U);
  const Floats ty = t * y, y2 = y * y;
  const Floats p = add_product<Fused>(ty, y2, splat(-1.997011014F));
  const Floats q = add_product<Fused>(ty, y2, splat(-0.5610049964F));
  const Floats root = ty * y * add_product<Fused>(p, p, splat(0.5648098391F)) *
                      add_product<Fused>(q, q, splat(1.240693996F));
  const Floats line = add_product<Fused>(t, splat(static_cast<float>(kLabSlope / kCurveScale)),
                                         splat(kCurveAtZero));
  return t > static_cast<float>(kLabKnee) ? root : line;
}

// From linear R, G and B to Y, X and Z. As steps away from green, a gray gets exactly a = b = 0.
template <bool Fused>
inline void to_xyz(LabPlanes planes, std::size_t i) {
  const Floats g = load(planes.a + i), dr = load(planes.l + i) - g, db = load(planes.b + i) - g;
  const auto row = [&](int k) {
    const Floats blue = add_product<Fused>(db, splat(static_cast<float>(kToXyz[k][2])), g);
    return add_product<Fused>(dr, splat(static_cast<float>(kToXyz[k][0])), blue);
  };
  store(planes.a + i, row(0));
  store(planes.l + i, row(1));
  store(planes.b + i, row(2));
}

// Calls meanwhile(i) for each vector, to fill the time that the arithmetic leaves the load units.
template <bool Fused, class Meanwhile>
inline void finish(LabPlanes planes, std::size_t count, Meanwhile meanwhile) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    to_xyz<Fused>(planes, i);
  }
  for (std::size_t i = 0; i < count; i += kLanes) {
    store(planes.l + i, lab_curve<Fused>(load(planes.l + i)));
    meanwhile(i, 0);
    store(planes.a + i, lab_curve<Fused>(load(planes.a + i)));
    meanwhile(i, 1);
    store(planes.b + i, lab_curve<Fused>(load(planes.b + i)));
    meanwhile(i, 2);
  }
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats fx = load(planes.a + i), fy = load(planes.l + i), fz = load(planes.b + i);
    // The nudge keeps white from falling short of 100.
    const Floats lightness = (fy - kCurveAtZero) * static_cast<float>(116.00004 * kCurveScale);
    store(planes.l + i, min(lightness, splat(100.0F)));
    store(planes.a + i, (fx - fy) * static_cast<float>(500 * kCurveScale));
    store(planes.b + i, (fy - fz) * static_cast<float>(200 * kCurveScale));
  }
}

void linear_to_lab(LabPlanes planes, std::size_t count) {
  finish<false>(planes, count, [](std::size_t, int) {});
}

void pixels_to_lab(const Pixel* pixels, std::size_t count, LabPlanes lab) {
  const float* linear = linear_light_table();
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(pixels);
  float* const planes[] = {lab.l, lab.a, lab.b};
  const auto look_up = [&](std::size_t first, int channel) {
    for (std::size_t i = 0; i < kLanes; ++i) {
      std::memcpy(planes[channel] + first + i, linear + bytes[4 * (first + i) + channel],
                  sizeof(float));
    }
  };
  // The table is read one block ahead of the arithmetic.
  constexpr std::size_t kAhead = 64;
  for (std::size_t i = 0; i < min(kAhead, count); i += kLanes) {
    for (int channel = 0; channel < 3; ++channel) {
      look_up(i, channel);
    }
  }
  for (std::size_t start = 0; start < count; start += kAhead) {
    finish<false>(offset(lab, start), min(kAhead, count - start), [&](std::size_t i, int channel) {
      if (start + kAhead + i < count) {
        look_up(start + kAhead + i, channel);
      }
    });
  }
}

// A minimax fit of the sRGB curve, weighted by its effect on Lab, which stays under 0.004.
inline Floats linear_light(Floats x) {
  const auto line = [x](float slope, float offset) {
    return fused(x, splat(slope), splat(offset));
  };
  const Floats x2 = x * x;
  const Floats low =
      fused(x2, line(0.850789222F, 0.486092281F), line(0.0353042079F, 0.000853623796F));
  const Floats high =
      fused(x2, line(0.105476289F, -0.424935427F), line(0.741561355F, -0.795130317F));
  const Floats curve = fused(x2 * x2, high, low);
  return x > static_cast<float>(kSrgbKnee) ? curve : x * static_cast<float>(1 / kSrgbSlope);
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

bool floats_to_lab(const float* rgb, std::size_t count, LabPlanes lab) {
  // As integers, the bits of |x - 1/2| are in order of size, with NaN above all.
  Ints farthest{};
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    const LabPlanes block = offset(lab, start);
    each_triple(rgb + 3 * start, size, [&](std::size_t i, const Triple<Floats>& color) {
      const auto put = [&](float* plane, Floats value) {
        farthest = max(farthest, bits_as<Ints>(abs(value - 0.5F)));
        store(plane + i, linear_light(value));
      };
      put(block.l, color.x);
      put(block.a, color.y);
      put(block.b, color.z);
    });
    if (true_lanes(farthest > bits_as<std::int32_t>(0.5F + kFloatSlack)) != 0) {
      return false;
    }
    finish<true>(block, size, [](std::size_t, int) {});
  }
  return true;
}

void interleave(LabPlanes lab, std::size_t count, float* to) {
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    store_triples(to + 3 * i, load(lab.l + i), load(lab.a + i), load(lab.b + i));
  }
  for (; i < count; ++i) {
    to[3 * i] = lab.l[i];
    to[3 * i + 1] = lab.a[i];
    to[3 * i + 2] = lab.b[i];
  }
}

template <class T>
void delta_e(const T* x, const T* y, std::size_t count, T* distances) {
  using V = Vector<T>;
  constexpr std::size_t kCount = sizeof(V) / sizeof(T);
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    ColorLanes<V> first[kBlock / kCount];
    T block[kBlock];
    each_triple(x + 3 * start, size, [&](std::size_t i, const Triple<V>& lab) {
      first[i / kCount] = with_chroma(lab.x, lab.y, lab.z);
    });
    each_triple(y + 3 * start, size, [&](std::size_t i, const Triple<V>& lab) {
      store(block + i,
            sqrt(distance_squared<T>(first[i / kCount], with_chroma(lab.x, lab.y, lab.z))));
    });
    std::memcpy(distances + start, block, size * sizeof(T));
  }
}

double delta_e_pair(const double* x, const double* y) {
  const auto color = [](const double* lab) {
    return with_chroma(splat(lab[0]), splat(lab[1]), splat(lab[2]));
  };
  return Lanes<double>(sqrt(distance_squared<double>(color(x), color(y)))).at[0];
}

constexpr ColorKernels kKernels = {pixels_to_lab,  linear_to_lab,   floats_to_lab, interleave,
                                   delta_e<float>, delta_e<double>, delta_e_pair};

}  // namespace

const ColorKernels ColorKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
