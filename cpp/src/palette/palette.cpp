#include "colorhist/palette.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "backdrop/mask.hpp"
#include "base/require.hpp"
#include "palette/candidates.hpp"
#include "palette/color_traits.hpp"

namespace colorhist {
namespace {

using namespace detail;

constexpr Settling kToMedians{/*passes=*/6, std::numeric_limits<float>::max(), /*medians=*/true};
// Over the number of colors, the squared distance within which light points may be joined
// beforehand: the more colors, the closer they lie.
constexpr float kThinning = 2400;
// A color with this part of a cluster's weight is flat, and stands for it in place of the median.
constexpr double kFlatPart = 0.25;

// Adds, one at a time, the point whose weight times its distance from the centers is largest.
// `place` gives the color to add for a point.
template <class Place>
void grow(const Points& points, std::vector<Lab>& centers, std::size_t count,
          const Execution& execution, Place place) {
  if (centers.size() >= count) {
    return;
  }
  Nearest nearest, added;
  nearest.find(points.colors, ColorSet(centers), execution);
  std::vector<double> gains(points.weights.size());
  for (std::size_t tries = 0; centers.size() < count && tries < gains.size(); ++tries) {
    checkpoint(execution);
    std::transform(points.weights.begin(), points.weights.end(), nearest.squares.begin(),
                   gains.begin(),
                   [](double weight, float square) { return weight * std::sqrt(square); });
    const auto best =
        static_cast<std::size_t>(std::max_element(gains.begin(), gains.end()) - gains.begin());
    if (gains[best] == 0) {
      return;
    }
    const Lab color = place(points.colors[best]);
    added.find(points.colors, ColorSet(std::vector<Lab>{color}));
    if (added.squares[best] < nearest.squares[best]) {
      centers.push_back(color);
      std::transform(added.squares.begin(), added.squares.end(), nearest.squares.begin(),
                     nearest.squares.begin(), [](float p, float q) { return std::min(p, q); });
    }
    nearest.squares[best] = 0;
  }
}

Lab rounded(const Lab& color) { return to_lab(to_rgb(color)); }

class Chooser {
 public:
  Chooser(const ColorTraits& seen, std::size_t colors, const Execution& execution)
      : seen_(seen),
        execution_(execution),
        candidates_(find_candidates(seen, execution)),
        few_(thinned(seen.points.colors, candidates_.importance,
                     kThinning / static_cast<float>(std::max(colors, kUsualColors)))) {}

  Clustering exactly(std::size_t count) const {
    std::vector<PaletteCandidate> bins = candidates_.bins;
    join(bins, count, false);
    std::vector<Lab> centers = colors_of(bins);
    grow(few_, centers, count, execution_, [](const Lab& color) { return color; });
    for (std::size_t k = bins.size(); k < centers.size(); ++k) {
      bins.push_back({centers[k], 0, false});
    }
    refine(bins);
    Clustering result = counted(colors_of(bins));
    // Rounding can make two colors one, and a new color can take all of another's pixels.
    for (std::size_t round = 0; result.centers.size() < count && round < count; ++round) {
      grow(seen_.points, result.centers, count, execution_, rounded);
      result = counted(std::move(result.centers));
    }
    return result;
  }

  Clustering distinct() const {
    std::vector<PaletteCandidate> bins = candidates_.bins;
    const auto fills =
        std::count_if(bins.begin(), bins.end(), std::mem_fn(&PaletteCandidate::fill));
    join(bins, std::clamp<std::size_t>(fills, kUsualColors, kMostColors), true);
    // Refining moves the colors, and may bring two too close again.
    for (std::size_t before = 0; bins.size() != before; join(bins, kMostColors, true)) {
      before = bins.size();
      refine(bins);
    }
    return counted(colors_of(bins));
  }

 private:
  static std::vector<Lab> colors_of(const std::vector<PaletteCandidate>& bins) {
    std::vector<Lab> colors(bins.size());
    std::transform(bins.begin(), bins.end(), colors.begin(), std::mem_fn(&PaletteCandidate::color));
    return colors;
  }

  Clustering counted(std::vector<Lab> centers) const {
    return assign(seen_.points.colors, seen_.points.weights, std::move(centers), execution_);
  }

  // Moves all but the fills to the medians of their points, and rounds them to 8 bits. Medians
  // lower the mean error, and unlike means they stay on colors that the image has.
  void refine(std::vector<PaletteCandidate>& bins) const {
    std::vector<Lab> centers = colors_of(bins);
    settle(few_, centers, kToMedians, execution_);
    Nearest nearest;
    nearest.find(few_.colors, ColorSet(centers), execution_);
    std::vector<double> totals(bins.size(), std::numeric_limits<double>::min());
    for (std::size_t i = 0; i < few_.weights.size(); ++i) {
      totals[nearest.labels[i]] += few_.weights[i];
    }
    std::vector<double> heaviest(bins.size());
    for (std::size_t i = 0; i < few_.weights.size(); ++i) {
      const Label k = nearest.labels[i];
      if (few_.weights[i] > std::max(heaviest[k], kFlatPart * totals[k])) {
        heaviest[k] = few_.weights[i];
        centers[k] = few_.colors[i];
      }
    }
    for (std::size_t k = 0; k < bins.size(); ++k) {
      PaletteCandidate& bin = bins[k];
      bin.color = rounded(bin.fill ? bin.color : centers[k]);
      bin.importance = bin.fill ? bin.importance : totals[k];
    }
  }

  const ColorTraits& seen_;
  const Execution& execution_;
  PaletteCandidates candidates_;
  Points few_;
};

std::size_t checked(int colors) {
  require(colors >= 0 && colors <= kMaxPaletteColors, "colors must be from 0 to 1024");
  return static_cast<std::size_t>(colors);
}

Histogram choose(const ColorTraits& seen, std::size_t colors, const Execution& execution) {
  const Points& points = seen.points;
  if (points.weights.size() <= colors) {
    std::vector<Lab> all(points.weights.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = points.colors[i];
    }
    return Histogram(std::move(all), points.weights).ranked();
  }
  const Chooser chooser(seen, colors, execution);
  Clustering result = colors == 0 ? chooser.distinct() : chooser.exactly(colors);
  return Histogram(std::move(result.centers), std::move(result.weights)).ranked();
}

}  // namespace

Histogram palette(const ImageView& image, const PaletteOptions& options,
                  const Execution& execution) {
  const std::size_t colors = checked(options.colors);
  PixelReader reader(image, options.mask);
  std::vector<std::uint8_t> keep(options.drop_background ? image.width * image.height : 0);
  const std::optional<Rgb> backdrop =
      options.drop_background ? find_backdrop(image, keep.data(), execution) : std::nullopt;
  if (backdrop) {
    reader.keep_only(keep.data());
  }
  return choose(measure_traits(reader.in_memory_order(), backdrop, colors, execution), colors,
                execution);
}

Histogram palette(const Histogram& histogram, int colors, const Execution& execution) {
  return choose(measure_traits(histogram), checked(colors), execution);
}

}  // namespace colorhist
