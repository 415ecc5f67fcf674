#include "colorhist/binning.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "color/gamut.hpp"
#include "extract/clustering.hpp"
#include "extract/labeler.hpp"
#include "kernels/color.hpp"
#include "kernels/labels.hpp"

namespace colorhist {
namespace {

using namespace detail;
using Triple = std::array<double, 3>;

// center(axis, interval) on each axis, for every bin in C order.
template <class Center>
std::vector<Triple> grid_centers(std::array<int, 3> intervals, Center center) {
  std::vector<Triple> centers;
  for (int i = 0; i < intervals[0]; ++i) {
    for (int j = 0; j < intervals[1]; ++j) {
      for (int k = 0; k < intervals[2]; ++k) {
        centers.push_back({center(0, i), center(1, j), center(2, k)});
      }
    }
  }
  return centers;
}

// From R, G and B between 0 and 255.
std::vector<Lab> lab_of(const std::vector<Triple>& colors) {
  ColorSet converted(colors.size());
  const auto linear = [](double x) { return fine_light_table()[std::lround(x * kLightSteps)]; };
  for (std::size_t i = 0; i < colors.size(); ++i) {
    converted.set(i, {linear(colors[i][0]), linear(colors[i][1]), linear(colors[i][2])});
  }
  kernels<ColorKernels>().linear_to_lab(converted.lab(), colors.size());
  std::vector<Lab> lab(colors.size());
  for (std::size_t i = 0; i < colors.size(); ++i) {
    lab[i] = converted[i];
  }
  return lab;
}

std::vector<Lab> rgb_centers(std::array<int, 3> intervals) {
  return lab_of(grid_centers(intervals, [&](int axis, int i) {
    const auto first_value = [&](int k) {
      return (k * 256 + intervals[axis] - 1) / intervals[axis];
    };
    return (first_value(i) + first_value(i + 1) - 1) / 2.0;
  }));
}

std::vector<Lab> hsv_centers(std::array<int, 3> intervals) {
  std::vector<Triple> colors =
      grid_centers(intervals, [&](int axis, int i) { return (i + 0.5) / intervals[axis]; });
  for (Triple& color : colors) {
    const auto channel = [hsv = color](int turn) {
      const double k = std::fmod(turn + hsv[0] * 6, 6);
      return 255 * hsv[2] * (1 - hsv[1] * std::clamp(std::min(k, 4 - k), 0.0, 1.0));
    };
    color = {channel(5), channel(3), channel(1)};
  }
  return lab_of(colors);
}

std::vector<Lab> lab_centers(std::array<int, 3> intervals) {
  std::vector<Lab> colors;
  for (const Triple& color : grid_centers(intervals, [&](int axis, int i) {
         return kGamutLow[axis] +
                (i + 0.5) / intervals[axis] * (kGamutHigh[axis] - kGamutLow[axis]);
       })) {
    colors.push_back({color[0], color[1], color[2]});
  }
  return colors;
}

std::vector<Lab> srgb_only(std::vector<Lab> colors) {
  colors.erase(
      std::remove_if(colors.begin(), colors.end(), [](const Lab& c) { return !in_gamut(c); }),
      colors.end());
  require(!colors.empty(), "bins: no Lab bin has an sRGB color at its center; use more intervals");
  return colors;
}

}  // namespace

void validate(const Adaptive& binning) {
  require(binning.radius >= 1 && binning.radius <= 1000, "radius must be from 1 to 1000");
  require(binning.separation >= 0 && binning.separation <= 10, "separation must be from 0 to 10");
}

FixedBinning::FixedBinning(Bins bins) : bins_(std::make_shared<const Bins>(std::move(bins))) {}

const std::vector<Lab>& FixedBinning::colors() const { return bins_->blank.colors(); }

FixedBinning FixedBinning::regular(Space space, std::array<int, 3> intervals) {
  for (const int count : intervals) {
    require(count >= 1 && count <= 256, "bins must be from 1 to 256 on each axis");
  }
  require(intervals[0] * intervals[1] * intervals[2] <= 1 << 18,
          "bins must be at most 262144 in all");
  const bool rgb = space == Space::rgb, lab = space == Space::lab;
  const std::vector<Lab> all = (lab ? lab_centers : rgb ? rgb_centers : hsv_centers)(intervals);
  Bins bins = Bins::nearest_to(lab ? srgb_only(all) : all);
  bins.rule = lab ? Bins::Rule::lab : rgb ? Bins::Rule::rgb : Bins::Rule::hsv;
  bins.intervals = intervals;
  if (lab) {
    const std::vector<std::uint32_t> order = spatial_order(all);
    Nearest nearest;
    nearest.find(ColorSet(all, order), bins.centers);
    bins.table.resize(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      bins.table[order[i]] = nearest.labels[i];
    }
  }
  return FixedBinning(std::move(bins));
}

FixedBinning FixedBinning::clustered(double radius, double separation) {
  const Adaptive rule{radius, separation};
  validate(rule);
  const std::vector<Lab> gamut = srgb_only(lab_centers({32, 32, 32}));
  return swatches(
      cluster(gamut, std::vector<double>(gamut.size(), 1), rule, Execution{/*threads=*/1})
          .colors());
}

FixedBinning FixedBinning::swatches(std::vector<Lab> colors) {
  return FixedBinning(Bins::nearest_to(std::move(colors)));
}

}  // namespace colorhist
