#include "search/color_condition.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/require.hpp"

namespace colorhist::detail {

Verdicts first_verdicts(const Rows& rows) {
  Verdicts verdicts;
  verdicts.fill(kSure);
  if (const std::uint8_t* allowed = rows.segment.allowed) {
    std::transform(allowed + rows.first, allowed + rows.first + rows.count, verdicts.begin(),
                   [](std::uint8_t byte) { return byte == 0 ? byte : kSure; });
  }
  return verdicts;
}

ColorCondition::ColorCondition(ColorGauge gauge, const std::vector<ColorShare>& colors, Limit limit)
    : gauge_(std::move(gauge)), limit_(limit) {
  for (const ColorShare& given : colors) {
    require(given.share >= 0 && given.share <= 1, "each share must be from 0 to 1");
    // Rounded up, as stored shares are.
    shares_.push_back(static_cast<int>(std::ceil(static_cast<float>(given.share * kFullShare))));
  }
}

void ColorCondition::screen(const Rows& rows, Verdicts& verdicts) const {
  const bool wanted = limit_ == Limit::at_least;
  for (std::size_t color = 0; color < shares_.size(); ++color) {
    PerRow<int> most;
    gauge_.bound(color, rows, most.data());
    // Under the edge a bound settles the matter. From there on, only an exact one does.
    const int edge = shares_[color] + (wanted ? 0 : 1);
    const std::uint8_t under = wanted ? 0 : kSure;
    const std::uint8_t over = gauge_.is_bound_exact(color) ? kSure - under : kUnsure;
    for (std::size_t i = 0, count = rows.count; i < count; ++i) {
      verdicts[i] &= most[i] < edge ? under : over;
    }
  }
}

bool ColorCondition::is_met(const Reading& reading) const {
  return std::equal(shares_.begin(), shares_.end(), reading.alone.begin(), [&](int share, int has) {
    return limit_ == Limit::at_least ? has >= share : has <= share;
  });
}

bool ColorCondition::is_met(const Segment& segment, std::size_t row) const {
  if (shares_.empty()) {
    return true;
  }
  Reading reading;
  gauge_.read(segment, row, reading);
  return is_met(reading);
}

}  // namespace colorhist::detail
