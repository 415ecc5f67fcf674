// Whether images hold at least, or at most, so much of each of some colors.
#pragma once

#include <cstdint>
#include <vector>

#include "search/color_gauge.hpp"

namespace colorhist::detail {

/// For each row: 0 if it is ruled out, kPasses if it is sure to pass, and otherwise kUnsure.
using Verdicts = PerRow<std::uint8_t>;
constexpr std::uint8_t kPasses = 1, kUnsure = 2;

/// Only the rows that are allowed pass.
Verdicts first_verdicts(const Rows& rows);

enum class Limit : std::uint8_t { at_least, at_most };

class ColorCondition {
 public:
  /// `colors` gives the shares of the gauge's colors. If it is empty, any row has at least enough.
  ColorCondition(ColorGauge gauge, const std::vector<ColorShare>& colors, Limit limit);

  const ColorGauge& gauge() const { return gauge_; }

  /// Lowers verdicts by the gauge's bounds for one color.
  void screen(std::size_t color, const PerRow<int>& most, std::size_t count,
              Verdicts& verdicts) const;
  /// The same for all colors.
  void screen(const Rows& rows, Verdicts& verdicts) const;

  bool is_met(const Reading& reading) const;
  bool is_met(const Segment& segment, std::size_t row) const;

 private:
  ColorGauge gauge_;
  std::vector<int> shares_;
  Limit limit_;
};

}  // namespace colorhist::detail
