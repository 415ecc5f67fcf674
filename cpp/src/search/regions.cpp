#include "colorhist/regions.hpp"

#include <algorithm>
#include <memory>

#include "base/aligned.hpp"
#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "base/require.hpp"
#include "descriptor/color_layout.hpp"
#include "descriptor/condense.hpp"
#include "kernels/regions.hpp"
#include "search/funnel.hpp"

namespace colorhist {
namespace {

using namespace detail;

// `python bench/lookalikes.py` and `bench/regions_and_colors.py` show what these lose and cost.
constexpr Shortlist kAfterPresence{/*least=*/500, /*rows_per_extra=*/60, /*gap=*/0.002};
constexpr Shortlist kAfterSweep{/*least=*/100, /*rows_per_extra=*/1000, /*gap=*/0.02};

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

/// Estimates from the bins alone. A table of what each color is to the query makes that quick.
BlockScorer presence_estimator(const RegionPattern& pattern) {
  const auto& kernel = kernels<RegionKernels>();
  const KeyReach box = kernel.reach(pattern);
  const auto table = std::make_shared<Aligned<std::uint16_t>>(kKeys * kTableLightnesses *
                                                              box.a_count * box.b_count);
  kernel.tabulate(pattern, box, scratch(), table->data());
  return [&pattern, &kernel, box, table](const Segment& segment, std::size_t first,
                                         std::size_t count, float, float* scores) {
    kernel.presence(pattern, box, table->data(), checked(segment, segment.bins + first, count),
                    count, scores);
  };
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
  const auto& kernel = kernels<RegionKernels>();
  const auto on_row = [&](auto measure, const Segment& segment, std::size_t row) {
    return measure(pattern, *checked(segment, segment.bins + row),
                   *checked(segment, segment.windows + row), scratch());
  };
  const Funnel funnel{[&] { return presence_estimator(pattern); }, kAfterPresence,
                      [&](const Segment& segment, std::size_t row, double) {
                        return on_row(kernel.sweep, segment, row);
                      },
                      kAfterSweep,
                      [&](const Segment& segment, std::size_t row, double) {
                        return on_row(kernel.fit, segment, row).score;
                      }};
  const std::vector<Match> best = search_funnel(segments, funnel, options, execution);
  std::vector<RegionMatch> matches(best.size());
  parallel_each(best.size(), 32, execution, [&](std::size_t i, const Worker&) {
    matches[i] = {best[i], box_of(on_row(kernel.fit, segments[best[i].segment], best[i].row))};
  });
  return matches;
}

}  // namespace colorhist
