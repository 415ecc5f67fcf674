#include "colorhist/regions.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "base/require.hpp"
#include "descriptor/color_layout.hpp"
#include "descriptor/condense.hpp"
#include "kernels/regions.hpp"
#include "search/top_k.hpp"

namespace colorhist {
namespace {

using namespace detail;

// Too large for the stack of a thread on some systems.
RegionScratch& scratch() {
  thread_local const auto space = std::make_unique<RegionScratch>();
  return *space;
}

RegionPattern make_pattern(const BinTable& bins, const WindowMap& windows) {
  std::vector<Lab> colors;
  std::vector<double> weights;
  for (int bin = 0; bin < WindowMap::kEmpty && bins.shares[bin] != 0; ++bin) {
    const Lab color = color_of(bins, bin);
    colors.push_back({color.l * kLightnessWeight, color.a, color.b});
    weights.push_back(bins.shares[bin]);
  }
  const std::vector<Lab> keys = condense(colors, weights, kKeys).colors;
  RegionPattern pattern{};
  for (std::size_t k = 0; k < keys.size(); ++k) {
    pattern.l[k] = static_cast<float>(keys[k].l / kLightnessWeight);
    pattern.a[k] = static_cast<float>(keys[k].a);
    pattern.b[k] = static_cast<float>(keys[k].b);
    pattern.used[k] = 1;
  }
  kernels<RegionKernels>().learn(bins, windows, scratch(), pattern);
  require(pattern.mass > 0, "query has no visible region");
  return pattern;
}

bool comes_before(const Match& x, const Match& y) {
  return std::tie(x.segment, x.row) < std::tie(y.segment, y.row);
}

/// In the order of the rows, which is the fastest to read them in.
std::vector<Match> in_row_order(std::vector<Match> matches) {
  std::sort(matches.begin(), matches.end(), comes_before);
  return matches;
}

/// The rows that are worth a full fit.
std::vector<Match> shortlist(const std::vector<Segment>& segments, const RegionPattern& pattern,
                             const SearchOptions& options, const Execution& execution) {
  const auto& kernel = kernels<RegionKernels>();
  const std::size_t rows = count_rows(segments), k = std::min(options.k, rows);
  const std::size_t to_sweep = 1000 + 10 * k + rows / 6, to_fit = 200 + 5 * k + rows / 100;
  if (options.exact || 2 * to_fit >= rows) {
    return score_all(segments, rows + 1, 0, execution, [](auto&&...) { return 0.0; });
  }
  const auto presence = [&](const Segment& segment, std::size_t row, double) {
    return kernel.presence(pattern, *checked(segment, segment.bins + row), scratch());
  };
  const auto sweep = [&](const Segment& segment, std::size_t row, double) {
    return kernel.sweep(pattern, *checked(segment, segment.bins + row),
                        *checked(segment, segment.windows + row), scratch());
  };
  const auto present = in_row_order(score_all(segments, to_sweep, 0, execution, presence));
  return in_row_order(rescore(segments, present, to_fit, 0, execution, sweep));
}

Box box_of(const RegionFit& fit) {
  const double columns = fit.columns, rows = fit.rows;
  return {fit.box.left / columns, fit.box.top / rows, fit.box.right / columns,
          fit.box.bottom / rows};
}

}  // namespace

std::vector<RegionMatch> search_region(const std::vector<Segment>& segments,
                                       const Descriptor& query, const SearchOptions& options,
                                       const Execution& execution) {
  const RegionPattern pattern = make_pattern(query.bins, query.windows);
  std::vector<Match> rows = shortlist(segments, pattern, options, execution);
  std::vector<Box> boxes(rows.size());
  const auto& kernel = kernels<RegionKernels>();
  parallel_each(rows.size(), 32, execution, [&](std::size_t i, const Worker&) {
    const Segment& segment = segments[rows[i].segment];
    const RegionFit fit = kernel.fit(pattern, *checked(segment, segment.bins + rows[i].row),
                                     *checked(segment, segment.windows + rows[i].row), scratch());
    rows[i].score = fit.score;
    boxes[i] = box_of(fit);
  });
  std::vector<RegionMatch> matches;
  for (const Match& match : best_of(rows, options.k, options.min_score)) {
    const auto place = std::lower_bound(rows.begin(), rows.end(), match, comes_before);
    matches.push_back({match, boxes[place - rows.begin()]});
  }
  return matches;
}

}  // namespace colorhist
