// sRGB to Lab, and distances of pairs. Every level gives the same bits, except in floats_to_lab.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// Linear sRGB to XYZ, each row divided by the D65 white. The rows sum to 1.
constexpr double kToXyz[3][3] = {{0.4124564 / 0.95047, 0.3575761 / 0.95047, 0.1804375 / 0.95047},
                                 {0.2126729, 0.7151522, 0.0721750},
                                 {0.0193339 / 1.08883, 0.1191920 / 1.08883, 0.9503041 / 1.08883}};

/// Below this, Lab's cube root gives way to the line kLabSlope * t + kLabOffset.
constexpr double kLabKnee = 216.0 / 24389, kLabSlope = 841.0 / 108, kLabOffset = 4.0 / 29;

/// Below this encoded value, the sRGB curve is a line.
constexpr double kSrgbKnee = 0.04045, kSrgbSlope = 12.92;

/// The linear light of the 256 sample values.
const float* linear_light_table();

struct ColorKernels {
  void (*pixels_to_lab)(const Pixel* pixels, std::size_t count, LabPlanes lab);
  /// In place: the planes hold linear R, G and B on entry, from 0 to 1.
  void (*linear_to_lab)(LabPlanes planes, std::size_t count);
  /// From and to interleaved values, which need no padding.
  void (*bytes_to_lab)(const std::uint8_t* rgb, std::size_t count, float* lab);
  /// The same; false if a value is not between 0 and 1.
  bool (*floats_to_lab)(const float* rgb, std::size_t count, float* lab);
  /// On interleaved colors. No array needs padding.
  void (*delta_e_float)(const float* x, const float* y, std::size_t count, float* distances);
  void (*delta_e_double)(const double* x, const double* y, std::size_t count, double* distances);
  void (*ciede2000)(const double* x, const double* y, std::size_t count, double* distances);

  static const ColorKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
