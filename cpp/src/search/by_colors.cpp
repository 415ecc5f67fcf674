#include "colorhist/by_colors.hpp"

#include <algorithm>
#include <cmath>

#include "base/require.hpp"
#include "search/color_scan.hpp"

namespace colorhist {

using namespace detail;

std::vector<Match> search_colors(const std::vector<Segment>& segments, const ColorQuery& query,
                                 const SearchOptions& options, const Execution& execution) {
  require(!query.colors.empty(), "colors must not be empty");
  double largest = 0, total = 0;
  for (const ColorShare& given : query.colors) {
    require(given.share >= 0 && std::isfinite(given.share), "each amount must be 0 or more");
    largest = std::max(largest, given.share);
  }
  require(largest > 0, "the amounts must not all be 0");
  std::vector<ColorShare> colors;
  for (const ColorShare& given : query.colors) {
    // Less than this is less than can be stored.
    if (const double amount = given.share / largest; amount * kFullShare >= 1) {
      colors.push_back({given.color, amount});
      total += amount;
    }
  }
  std::vector<double> amounts(colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    amounts[i] = colors[i].share /= total;
  }
  const ColorCondition any(ColorGauge::weighing(colors, query.subject), {}, Limit::at_least);
  const ColorCondition none(ColorGauge::weighing({}, query.subject), {}, Limit::at_most);
  return scan_colors(segments, any, none, {amounts, true}, options, execution);
}

}  // namespace colorhist
