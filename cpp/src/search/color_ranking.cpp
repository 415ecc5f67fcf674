#include "search/color_ranking.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace colorhist::detail {
namespace {

/// Added to every share, so that images that lack one color are still ranked by the others.
constexpr double kTrace = 0.002;

}  // namespace

ColorRanking::ColorRanking(std::vector<double> amounts, bool capped)
    : amounts_(std::move(amounts)), capped_(capped), none_(mean({})) {}

double ColorRanking::mean(const Reading& reading) const {
  double cost = 0;
  for (std::size_t color = 0; color < amounts_.size(); ++color) {
    const double amount = amounts_[color], share = reading.own[color] / double{kFullShare};
    const double lack = (amount + kTrace) / (std::min(share, capped_ ? amount : 1) + kTrace);
    cost += amount * lack * lack;
  }
  return 1 / std::sqrt(cost);
}

float ColorRanking::score(const Reading& reading) const {
  return std::min(static_cast<float>((mean(reading) - none_) / (1 - none_)), 1.0F);
}

Demand ColorRanking::demand(std::size_t color, int least_share) const {
  const double amount = amounts_[color], wanted = (amount + kTrace) * kFullShare;
  return {static_cast<float>(amount * wanted * wanted), static_cast<float>(kTrace * kFullShare),
          static_cast<float>((capped_ ? amount : 1) * kFullShare), static_cast<float>(least_share)};
}

float ColorRanking::budget(double score) const {
  constexpr double kRounding = 1e-4;
  const double least = none_ + score * (1 - none_);
  return static_cast<float>((1 + kRounding) / (least * least));
}

}  // namespace colorhist::detail
