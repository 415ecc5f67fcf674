// From XYZ to Lab, for every source of colors. For kernel sources only.
#pragma once

#include "kernels/color.hpp"
#include "kernels/simd/triples.hpp"
#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

using Xyz = Triple<Floats>;

inline Xyz pinned(const Xyz& v) { return {pinned(v.x), pinned(v.y), pinned(v.z)}; }

/// White's X, Y and Z are the cube of `Units::kRoot`, or about 2 to the `Units::kExponent`. If
/// `Units::kFused`, the last bits differ between levels.
template <class Units>
class LabCurve {
 public:
  /// Lab's cube root over kScale, to within 5e-7 of itself, with no division.
  static Xyz of(const Xyz& xyz) {
    // A third of the exponent gives y near u^(-1/3). The root is then u y² e^(-2/3) for e = u y³,
    // and a quartic, as two factors, fits that power between 0.9 and 1.11: tools/fit_lab.py.
    const Floats t[] = {xyz.x, xyz.y, xyz.z};
    Floats y[3], root[3], p[3], q[3];
    each_of_three([&](int k) {
      const Floats u = max(t[k], splat(static_cast<float>(kLabKnee * kWhite)));
      y[k] = bits_as<Floats>(kThird - (bits_as<Uints>(u) >> 15) * 10923U);
      root[k] = u * y[k];
    });
    each_of_three([&](int k) { root[k] = pinned(root[k] * y[k]); });
    each_of_three([&](int k) {
      p[k] = pinned(times_plus(root[k], y[k], -1.997011014F));
      q[k] = pinned(times_plus(root[k], y[k], -0.5610049964F));
    });
    each_of_three([&](int k) {
      p[k] = pinned(times_plus(p[k], p[k], 0.5648098391F));
      q[k] = pinned(times_plus(q[k], q[k], 1.240693996F));
    });
    // The line touches the root at the knee, and lies above it from there on.
    each_of_three([&](int k) {
      const Floats slope = splat(static_cast<float>(kLabSlope / kWhite / kScale));
      root[k] = min(root[k] * p[k] * q[k], times_plus(t[k], slope, kAtZero));
    });
    return {root[0], root[1], root[2]};
  }

  static Triple<Floats> to_lab(const Xyz& f) {
    // The nudge keeps white from falling short of 100.
    const Floats lightness = (f.y - kAtZero) * static_cast<float>(116.00004 * kScale);
    return {min(lightness, splat(100.0F)), (f.x - f.y) * static_cast<float>(500 * kScale),
            (f.y - f.z) * static_cast<float>(200 * kScale)};
  }

 private:
  static constexpr double kWhite = Units::kRoot * Units::kRoot * Units::kRoot;
  static constexpr double kScale = 0.4475356019 / Units::kRoot;
  static constexpr auto kAtZero = static_cast<float>(kLabOffset / kScale);
  // 10923 / 2^15 is a little over a third, which this makes up for at the exponent of white.
  static constexpr std::uint32_t kThird = 0x54a26000U + Units::kExponent * (256U / 3);

  // Taking each step for all three keeps independent work side by side.
  template <class Step>
  static void each_of_three(Step step) {
    step(0);
    step(1);
    step(2);
  }

  static Floats times_plus(Floats x, Floats y, float z) {
    return add_product<Units::kFused>(x, y, splat(z));
  }
};

/// Calls write(i, lab) with the Lab of read(i), for each vector below `count` in order.
///
/// One vector is a chain of dependent operations too long for the CPU to overlap with the next. So
/// each turn of the loop takes three vectors one step further.
template <class Units, class Read, class Write>
inline void each_lab(std::size_t count, Read read, Write write) {
  using Curve = LabCurve<Units>;
  Xyz linear{}, curved{};
  for (std::size_t i = 0; i < count + 2 * std::size_t{kLanes}; i += kLanes) {
    if (i >= 2 * std::size_t{kLanes}) {
      write(i - 2 * std::size_t{kLanes}, Curve::to_lab(curved));
    }
    curved = pinned(Curve::of(linear));
    if (i < count) {
      linear = pinned(read(i));
    }
  }
}

}  // namespace
}  // namespace colorhist::detail
