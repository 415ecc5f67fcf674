// Ranks images by several colors at once, so that each counts.
//
// The score is a harmonic mean of each color's share over its amount, weighted by the amounts. The
// scarcest color decides it, and where the shares are in proportion it is their sum. It grows with
// each share, so bounds on the shares bound it, and only rows that may still win are measured.
#pragma once

#include <vector>

#include "search/color_condition.hpp"

namespace colorhist::detail {

class ColorRanking {
 public:
  /// `amounts` are positive and add up to 1. If `capped`, more than its amount of a color adds
  /// nothing.
  ColorRanking(std::vector<double> amounts, bool capped);

  float score(const Reading& reading) const;

  /// A row's gain is a sum over the colors, which is 0 if it has none and grows with its score.
  void add_gains(std::size_t color, const PerRow<int>& shares, std::size_t count,
                 PerRow<float>& gains) const;
  /// No row with a smaller gain has this score.
  float least_gain(float score) const;

 private:
  double cost(std::size_t color, double share) const;

  std::vector<double> amounts_;
  bool capped_;
  double worst_ = 0;  ///< The cost of having none of the colors.
};

/// The rows that meet both conditions, ranked by the colors of the first.
std::vector<Match> rank_by_colors(const std::vector<Segment>& segments,
                                  const ColorCondition& wanted, const ColorCondition& unwanted,
                                  const ColorRanking& ranking, const SearchOptions& options,
                                  const Execution& execution);

}  // namespace colorhist::detail
