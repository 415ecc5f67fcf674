// Measures typed colors in stored images: cheaply from above for blocks of rows, and exactly for
// one. Shares are from 0 to kFullShare.
#pragma once

#include <array>
#include <vector>

#include "colorhist/containing.hpp"
#include "kernels/gauge.hpp"
#include "search/top_k.hpp"

namespace colorhist::detail {

struct Rows {
  const Segment& segment;
  std::size_t first, count;
};

/// A value for each row of a block, with padding.
template <class T>
using PerRow = std::array<T, kScanBlock + kPadding>;

/// A share for each color of a gauge.
struct Reading {
  std::array<int, kMaxGauged> alone;  ///< As if no other color were asked for.
  std::array<int, kMaxGauged> own;    ///< With no pixel counted twice. Never more than `alone`.
};

class ColorGauge {
 public:
  /// Counts the pixels that have a color: all shades of a word, or those within the tolerance.
  static ColorGauge counting(const std::vector<ColorShare>& colors, double tolerance, bool subject);

  /// Weighs pixels by how well they fit a color. The shares of `colors` must add up to 1.
  static ColorGauge weighing(const std::vector<ColorShare>& colors, bool subject);

  std::size_t size() const { return colors_.size(); }

  /// Writes the most that each row of a block can hold of one color.
  void bound(std::size_t color, const Rows& rows, int* most) const;
  /// Whether each row holds just that.
  bool is_bound_exact(std::size_t color) const { return colors_[color].least == 1; }

  /// Keeps those of the `count` rows in `left` that their bins do not rule out, and returns how
  /// many there are.
  std::size_t sift(const Rows& rows, const Sieve& sieve, std::uint32_t* left,
                   std::size_t count) const;

  /// Starts loading what read() will need.
  void fetch(const Segment& segment, std::size_t row) const;
  void read(const Segment& segment, std::size_t row, Reading& reading) const;

 private:
  ColorGauge(std::vector<GaugedColor> colors, bool subject);

  std::vector<GaugedColor> colors_;
  bool subject_;
  bool needs_bins_ = false;
};

}  // namespace colorhist::detail
