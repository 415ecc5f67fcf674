// Ranks images by several colors at once, so that each counts.
//
// The score is a mean of each color's share over its amount, to the power -2 and weighted by the
// amounts. The scarcest color decides it, and where the shares are in proportion it is their sum.
// It grows with each share, so bounds on the shares bound it.
#pragma once

#include <vector>

#include "search/color_gauge.hpp"

namespace colorhist::detail {

class ColorRanking {
 public:
  /// `amounts` are positive and add up to 1. If `capped`, more than its amount of a color adds
  /// nothing.
  ColorRanking(std::vector<double> amounts, bool capped);

  float score(const Reading& reading) const;

  /// A row's cost is a sum over the colors, which falls as its score grows.
  Demand demand(std::size_t color, int least_share) const;
  /// No row that costs more has this score.
  float budget(double score) const;

 private:
  double mean(const Reading& reading) const;

  std::vector<double> amounts_;
  bool capped_;
  double none_;  ///< The mean for a row that has none of the colors, and scores 0.
};

}  // namespace colorhist::detail
