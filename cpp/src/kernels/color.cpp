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

// Lab's cube root, to within 4e-7 of itself, with no division.
inline Floats lab_curve(Floats t) {
  // A third of the exponent gives y near t^(-1/3); then the root is t y² (t y³)^(-2/3).
  const Floats guess = convert<Floats>(bits_as<Ints>(t)) * (-1.0F / 3) + 1419911168.0F;
  const auto y = bits_as<Floats>(convert<Ints>(guess));
  const Floats ty2 = t * y * y;
  const Floats e = ty2 * y - 1.0F;
  const Floats e2 = e * e;
  const Floats fix =
      (e * -0.66665208F + 1.0F) + e2 * ((e * -0.49939094F + 0.555576062F) + e2 * 0.453373172F);
  const Floats line = t * static_cast<float>(kLabSlope) + static_cast<float>(kLabOffset);
  return t > static_cast<float>(kLabKnee) ? ty2 * fix : line;
}

void linear_to_lab(LabPlanes planes, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    // Written as steps away from green, so that a gray gets exactly a = b = 0.
    const Floats g = load(planes.a + i), dr = load(planes.l + i) - g, db = load(planes.b + i) - g;
    const auto row = [&](int k) {
      return g + (dr * static_cast<float>(kToXyz[k][0]) + db * static_cast<float>(kToXyz[k][2]));
    };
    store(planes.a + i, row(0));
    store(planes.l + i, row(1));
    store(planes.b + i, row(2));
  }
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats fx = lab_curve(load(planes.a + i)), fy = lab_curve(load(planes.l + i));
    const Floats fz = lab_curve(load(planes.b + i));
    store(planes.l + i, min(fy * 116.0F - 16.0F, splat(100.0F)));
    store(planes.a + i, (fx - fy) * 500.0F);
    store(planes.b + i, (fy - fz) * 200.0F);
  }
}

void pixels_to_lab(const Pixel* pixels, std::size_t count, LabPlanes lab) {
  const float* linear = linear_light_table();
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::size_t size = min(kBlock, count - start);
    const LabPlanes block = offset(lab, start);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(pixels + start);
    for (std::size_t first = 0; first < size; first += kLanes) {
      for (std::size_t i = first; i < first + kLanes; ++i) {
        std::memcpy(block.l + i, linear + bytes[4 * i], sizeof(float));
        std::memcpy(block.a + i, linear + bytes[4 * i + 1], sizeof(float));
        std::memcpy(block.b + i, linear + bytes[4 * i + 2], sizeof(float));
      }
    }
    linear_to_lab(block, size);
  }
}

// A minimax fit of the sRGB curve, weighted by its effect on Lab, which stays under 0.003.
inline Floats linear_light(Floats x) {
  const Floats x2 = x * x;
  const Floats low = (x * 0.0353042079F + 0.000853623796F) + x2 * (x * 0.850789222F + 0.486092281F);
  const Floats high = (x * 0.741561355F - 0.795130317F) + x2 * (x * 0.105476289F - 0.424935427F);
  const Floats curve = low + (x2 * x2) * high;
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
    linear_to_lab(block, size);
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

constexpr ColorKernels kKernels = {pixels_to_lab, linear_to_lab,  floats_to_lab,
                                   interleave,    delta_e<float>, delta_e<double>};

}  // namespace

const ColorKernels ColorKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
