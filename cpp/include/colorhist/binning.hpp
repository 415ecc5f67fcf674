// The ways to cut color space into bins. An adaptive binning finds new bins for each image. A
// fixed one has the same bins for all, keeps those that stay empty, and is worth building once.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "colorhist/histogram.hpp"

namespace colorhist {

struct Adaptive {
  double radius = kRadius;  ///< Of a bin, in CIE94 units: 1 to 1000.
  double separation = 1.5;  ///< How many radii from every bin a color starts a new one: 0 to 10.
  /// Whether to follow the published rule pixel by pixel. That is far slower, and its result
  /// depends on the order of the pixels.
  bool literal = false;
};

/// Throws std::invalid_argument if a parameter is out of range.
void validate(const Adaptive& binning);

enum class Space : std::uint8_t { rgb, hsv, lab };

namespace detail {
struct Bins;
}

class FixedBinning {
 public:
  /// Equal intervals on each axis, in C order: 1 to 256 on an axis, and 2^18 bins at most.
  /// Lab bins whose center is not an sRGB color pass their pixels to the nearest bin kept.
  static FixedBinning regular(Space space, std::array<int, 3> intervals);

  /// The bins that the adaptive rule finds for the whole sRGB gamut.
  static FixedBinning clustered(double radius = kRadius, double separation = 1.5);

  /// The caller's own colors. Each pixel goes to the nearest, and to the first of equals.
  static FixedBinning swatches(std::vector<Lab> colors);

  const std::vector<Lab>& colors() const;
  const detail::Bins& bins() const { return *bins_; }

 private:
  explicit FixedBinning(detail::Bins bins);
  std::shared_ptr<const detail::Bins> bins_;
};

using Binning = std::variant<Adaptive, FixedBinning>;

}  // namespace colorhist
