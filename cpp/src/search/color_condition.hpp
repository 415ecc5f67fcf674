// Whether images hold at least, or at most, so much of each of some colors.
#pragma once

#include <cstdint>
#include <vector>

#include "search/color_gauge.hpp"

namespace colorhist::detail {

/// For each row: 0 if it is ruled out, kSure if it is sure to pass, and otherwise kUnsure.
/// A bitwise and of two verdicts gives the worse.
using Verdicts = PerRow<std::uint8_t>;
constexpr std::uint8_t kUnsure = 2, kSure = 3;

/// Only the rows that are allowed pass.
Verdicts first_verdicts(const Rows& rows);

enum class Limit : std::uint8_t { at_least, at_most };

class ColorCondition {
 public:
  /// `colors` gives the shares of the gauge's colors. If it is empty, any row has at least enough.
  ColorCondition(ColorGauge gauge, const std::vector<ColorShare>& colors, Limit limit);

  const ColorGauge& gauge() const { return gauge_; }

  /// From 0 to kFullShare.
  int share(std::size_t color) const { return shares_.empty() ? 0 : shares_[color]; }

  /// Lowers verdicts by the gauge's bounds.
  void screen(const Rows& rows, Verdicts& verdicts) const;

  bool is_met(const Reading& reading) const;
  bool is_met(const Segment& segment, std::size_t row) const;

 private:
  ColorGauge gauge_;
  std::vector<int> shares_;
  Limit limit_;
};

}  // namespace colorhist::detail
