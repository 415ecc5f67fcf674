#include "region_pattern.hpp"

#include <vector>

#include "condense.hpp"
#include "contents.hpp"
#include "dispatch.hpp"
#include "require.hpp"

namespace colorhist::detail {

RegionPattern make_pattern(const BinTable& bins, const WindowMap& windows, RegionScratch& scratch) {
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
  kernels<RegionKernels>().learn(bins, windows, scratch, pattern);
  require(pattern.mass > 0, "query has no visible region");
  return pattern;
}

}  // namespace colorhist::detail
