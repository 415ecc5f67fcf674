// Converts 8-bit pixels to sRGB from a space made of three curves and a matrix: Display P3, Adobe
// RGB, ProPhoto and most displays. Colors beyond sRGB are clipped channel by channel, as color
// management does. For such spaces results are within one level of exact, on every CPU alike.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace colorhist {

/// Takes tens of microseconds to build, and is safe to share between threads.
class SrgbTransform {
 public:
  /// For red, green and blue, the linear light of each sample value, from 0 to 1.
  using Curves = std::array<std::array<double, 256>, 3>;
  /// Rows that take that light to linear sRGB. Each entry lies between -4 and 4.
  using Matrix = std::array<std::array<double, 3>, 3>;

  SrgbTransform(const Curves& curves, const Matrix& matrix);

  /// Converts `count` RGBA or RGBX pixels in place. Their fourth bytes stay as they are.
  void apply(std::uint8_t* pixels, std::size_t count) const;

 private:
  /// What each value of each channel adds to linear red, green and blue, in 16 bits each.
  std::array<std::array<std::uint64_t, 256>, 3> contributions_{};
  /// The sRGB value of every sum that can occur, so that clipping costs nothing.
  std::vector<std::uint8_t> encoded_;
};

}  // namespace colorhist
