#include "colorhist/palette.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "backdrop/mask.hpp"
#include "base/require.hpp"
#include "palette/candidates.hpp"
#include "palette/color_traits.hpp"

namespace colorhist {
namespace {

using namespace detail;

// With more points than this and no flat candidate, a search for flat colors is not worth its time.
constexpr std::size_t kPhotoPoints = 512;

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
        // The more colors, the closer they lie, and the less may be joined beforehand.
        few_(thinned(seen.points.colors, candidates_.importance,
                     2400.0F / static_cast<float>(std::max(colors, kUsualColors)))) {}

  Clustering exactly(std::size_t count) const {
    std::vector<Candidate> bins = candidates_.bins;
    join(bins, count, false);
    std::vector<Lab> centers = colors_of(bins);
    grow(few_, centers, count, execution_, [](const Lab& color) { return color; });
    Clustering result = refined(std::move(centers));
    // Rounding can make two colors one, and a new color can take all of another's pixels.
    for (std::size_t round = 0; result.centers.size() < count && round < count; ++round) {
      grow(seen_.points, result.centers, count, execution_, rounded);
      result = counted(std::move(result.centers));
    }
    return result;
  }

  Clustering distinct() const {
    std::vector<Candidate> bins = candidates_.bins;
    const auto flat =
        std::count_if(bins.begin(), bins.end(), [](const Candidate& bin) { return bin.flat; });
    join(bins, std::clamp<std::size_t>(flat, kUsualColors, kMostColors), true);
    // Refining moves the colors, and may bring two too close again.
    while (true) {
      Clustering result = refined(colors_of(bins));
      const std::vector<std::optional<Rgb>> flats =
          flat_colors(seen_, seen_.points.weights, result);
      bins.clear();
      for (std::size_t k = 0; k < flats.size(); ++k) {
        bins.push_back({result.centers[k], 0, flats[k] && !seen_.averaged});
      }
      for (std::size_t i = 0; i < result.labels.size(); ++i) {
        bins[result.labels[i]].importance += candidates_.importance[i];
      }
      join(bins, kMostColors, true);
      if (bins.size() == flats.size()) {
        return result;
      }
    }
  }

 private:
  static std::vector<Lab> colors_of(const std::vector<Candidate>& bins) {
    std::vector<Lab> colors(bins.size());
    std::transform(bins.begin(), bins.end(), colors.begin(),
                   [](const Candidate& bin) { return bin.color; });
    return colors;
  }

  Clustering counted(std::vector<Lab> centers) const {
    return assign(seen_.points.colors, seen_.points.weights, std::move(centers), execution_);
  }

  // Medians and not means: they lower the mean error, and stay on colors that the image has.
  Clustering refined(std::vector<Lab> centers) const {
    settle(few_, centers, {6, std::numeric_limits<float>::max(), true}, execution_);
    if (std::none_of(candidates_.bins.begin(), candidates_.bins.end(),
                     [](const Candidate& bin) { return bin.flat; }) &&
        seen_.traits.size() > kPhotoPoints) {
      std::transform(centers.begin(), centers.end(), centers.begin(), rounded);
      return counted(std::move(centers));
    }
    const std::vector<double> importance(
        candidates_.importance.begin(),
        candidates_.importance.begin() + static_cast<std::ptrdiff_t>(seen_.traits.size()));
    Clustering settled = assign(seen_.points.colors, importance, std::move(centers), execution_);
    const std::vector<std::optional<Rgb>> flats = flat_colors(seen_, importance, settled);
    for (std::size_t k = 0; k < flats.size(); ++k) {
      settled.centers[k] = flats[k] ? to_lab(*flats[k]) : rounded(settled.centers[k]);
    }
    return counted(std::move(settled.centers));
  }

  const ColorTraits& seen_;
  const Execution& execution_;
  Candidates candidates_;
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
  ColorTraits found = measure_traits(reader.in_memory_order(), colors, execution);
  found.backdrop = backdrop;
  return choose(found, colors, execution);
}

Histogram palette(const Histogram& histogram, int colors, const Execution& execution) {
  return choose(measure_traits(histogram), checked(colors), execution);
}

}  // namespace colorhist
