#include "search/color_ranking.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/dispatch.hpp"
#include "kernels/scan.hpp"

namespace colorhist::detail {
namespace {

/// Added to every share, so that images that lack one color are still ranked by the others.
constexpr double kTrace = 0.002;
constexpr float kRuledOut = -1;
/// How many rows ahead of their turn bins are fetched.
constexpr std::size_t kLead = 6;

}  // namespace

ColorRanking::ColorRanking(std::vector<double> amounts, bool capped)
    : amounts_(std::move(amounts)), capped_(capped) {
  for (std::size_t color = 0; color < amounts_.size(); ++color) {
    worst_ += cost(color, 0);
  }
}

double ColorRanking::cost(std::size_t color, double share) const {
  const double amount = amounts_[color];
  return amount * (amount + kTrace) / (std::min(share, capped_ ? amount : 1) + kTrace);
}

float ColorRanking::score(const Reading& reading) const {
  double total = 0;
  for (std::size_t color = 0; color < amounts_.size(); ++color) {
    total += cost(color, static_cast<double>(reading.own[color]) / kFullShare);
  }
  return std::min(static_cast<float>((worst_ / total - 1) / (worst_ - 1)), 1.0F);
}

void ColorRanking::add_gains(std::size_t color, const PerRow<int>& shares, std::size_t count,
                             PerRow<float>& gains) const {
  const auto most = static_cast<float>(cost(color, 0));
  const auto cap = static_cast<float>((capped_ ? amounts_[color] : 1) * kFullShare);
  for (std::size_t i = 0; i < count; ++i) {
    const float share = std::min(static_cast<float>(shares[i]), cap);
    gains[i] += most * share / (share + static_cast<float>(kTrace * kFullShare));
  }
}

float ColorRanking::least_gain(float score) const {
  const double rounding = std::numeric_limits<float>::epsilon() * (amounts_.size() + 4.0);
  const double gain = worst_ - worst_ / (std::max(score, 0.0F) * (worst_ - 1) + 1);
  return static_cast<float>(gain * (1 - rounding));
}

std::vector<Match> rank_by_colors(const std::vector<Segment>& segments,
                                  const ColorCondition& wanted, const ColorCondition& unwanted,
                                  const ColorRanking& ranking, const SearchOptions& options,
                                  const Execution& execution) {
  const ColorGauge& gauge = wanted.gauge();
  const auto score_block = [&](const Segment& segment, std::size_t first, std::size_t count,
                               float floor, float* scores) {
    const Rows rows{segment, first, count};
    Verdicts verdicts = first_verdicts(rows);
    PerRow<int> most;
    PerRow<float> gains{};
    for (std::size_t color = 0; color < gauge.size(); ++color) {
      gauge.bound(color, rows, most);
      wanted.screen(color, most, count, verdicts);
      ranking.add_gains(color, most, count, gains);
    }
    unwanted.screen(rows, verdicts);
    for (std::size_t i = 0; i < count; ++i) {
      gains[i] = verdicts[i] == 0 ? kRuledOut : gains[i];
    }
    PerRow<std::uint32_t> left;
    const std::size_t size = kernels<ScanKernels>().select(
        gains.data(), count, options.exact ? 0 : ranking.least_gain(floor), left.data());

    std::fill_n(scores, count, kRuledOut);
    Reading reading;
    for (std::size_t n = 0, fetched = 0; n < size; ++n) {
      for (; fetched < std::min(n + kLead, size); ++fetched) {
        gauge.fetch(segment, first + left[fetched]);
      }
      const std::size_t i = left[n];
      float score = 0;
      if (gains[i] > 0 || options.exact) {
        gauge.read(segment, first + i, reading);
        score = wanted.is_met(reading) ? ranking.score(reading) : kRuledOut;
      }
      if (score >= floor && (verdicts[i] == kPasses || unwanted.is_met(segment, first + i))) {
        scores[i] = score;
      }
    }
  };
  return scan(segments, options.k, std::max(options.min_score, 0.0), execution, score_block);
}

}  // namespace colorhist::detail
