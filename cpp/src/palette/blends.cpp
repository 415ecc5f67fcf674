#include "palette/blends.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace colorhist::detail {
namespace {

using Channels = std::array<double, 3>;

constexpr double kSharp = 110;  // A contrast that few colors of a photo have on average.

// The largest difference in any channel, which is how contrast is measured too.
double gap(const Channels& p, const Channels& q) {
  return std::max({std::abs(p[0] - q[0]), std::abs(p[1] - q[1]), std::abs(p[2] - q[2])});
}

// Whether `bin` is a mix of the two others.
bool lies_between(const Bin& bin, const Bin& plain, const Bin& other) {
  double along = 0, length = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    along += (bin.rgb[k] - plain.rgb[k]) * (other.rgb[k] - plain.rgb[k]);
    length += (other.rgb[k] - plain.rgb[k]) * (other.rgb[k] - plain.rgb[k]);
  }
  if (along <= 0.03 * length || along >= 0.97 * length) {
    return false;
  }
  double off = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    const double step = bin.rgb[k] - plain.rgb[k] - along / length * (other.rgb[k] - plain.rgb[k]);
    off += step * step;
  }
  // Mixing in linear light bends the line, and so does JPEG's coarser chroma. Colored text gets no
  // such allowance: it is flat, and has nothing beside it that is farther from the page. Near
  // full contrast that cannot be told, and the fringes of subpixel text would pass for it.
  const bool ink = bin.flat && bin.contrast <= std::min(1.1 * gap(bin.rgb, plain.rgb), 240.0);
  const double bend = ink ? 0.1 : 0.2;
  return off <= bend * bend * length;
}

// Whether the image is a few colors with sharp edges between them, which have many more: a graphic,
// even if JPEG has left nothing flat, or it is an icon so small that much of it is edge.
bool is_soft_graphic(const std::vector<Bin>& bins, const std::vector<double>& weights,
                     double total) {
  const auto calm = [](const Bin& bin) { return bin.contrast < kSharp; };
  const auto add_heavy = [&](double sum, double w) { return 50 * w > total ? sum + w : sum; };
  return weights.size() > 32 && std::count_if(bins.begin(), bins.end(), calm) <= 10 &&
         3 * std::accumulate(weights.begin(), weights.end(), 0.0, add_heavy) > total;
}

// A blend is what antialiasing leaves between two colors: a mix that is found only where the color
// changes by a good part of their difference within a pixel or two.
std::vector<bool> find_antialiasing(const std::vector<Bin>& bins, bool soft_graphic) {
  std::vector<bool> blends(bins.size());
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Bin& bin = bins[i];
    const bool sharp = soft_graphic && bin.contrast >= kSharp;
    for (const Bin& plain : bins) {
      // One side of an edge must be a plain area, so that the textures of a photo are not taken
      // for edges. The other may be as thin as text.
      const bool minor =
          plain.flat && 4 * bin.share < plain.share && 2 * plain.contrast < bin.contrast;
      // In a soft graphic it also does if both sides are larger, and nearly plain.
      const auto flanks = [&](const Bin& side) {
        return sharp && side.share > 1.5 * bin.share &&
               (side.flat || (side.share >= 0.1 && 2 * side.contrast < bin.contrast));
      };
      const auto on_edge_of = [&](const Bin& other) {
        return (minor ? 4 * other.share > bin.share : flanks(other)) &&
               bin.contrast >= (minor ? 0.22 : 0.5) * gap(plain.rgb, other.rgb) &&
               lies_between(bin, plain, other);
      };
      if ((minor || flanks(plain)) && std::any_of(bins.begin(), bins.end(), on_edge_of)) {
        blends[i] = true;
        break;
      }
    }
    // Antialiasing is one pixel thick. This is pixel art, whose shades only look like blends.
    if (blends[i] && bin.thick) {
      return std::vector<bool>(bins.size());
    }
  }
  return blends;
}

// How far a color is from the mixes of two others. JPEG blurs chroma more than luma, so each may be
// mixed in its own proportion.
double distance_to_mixes(const Channels& color, const Channels& first, const Channels& second) {
  const auto split = [](const Channels& c) {
    const double luma = 0.299 * c[0] + 0.587 * c[1] + 0.114 * c[2];
    return Channels{luma, 0.564 * (c[2] - luma), 0.713 * (c[0] - luma)};
  };
  const Channels x = split(color), p = split(first), q = split(second);
  const double blue = q[1] - p[1], red = q[2] - p[2];
  const double along = std::clamp(
      ((x[1] - p[1]) * blue + (x[2] - p[2]) * red) / (blue * blue + red * red + 1), 0.0, 1.0);
  return std::hypot(x[0] - std::clamp(x[0], std::min(p[0], q[0]), std::max(p[0], q[0])),
                    x[1] - p[1] - along * blue, x[2] - p[2] - along * red);
}

// The share of the image in the bins that pass `test`, over that in all. The largest bin may be the
// backdrop of a photo, and is left out unless that is gone already.
template <class Test>
double share_of_subject(const std::vector<Bin>& bins, const ColorTraits& seen, Test test) {
  const auto largest = std::max_element(
      bins.begin(), bins.end(), [](const Bin& p, const Bin& q) { return p.share < q.share; });
  double passed = 0, all = 1e-30;
  for (std::size_t k = 0; k < bins.size(); ++k) {
    const double share = seen.backdrop || &bins[k] != &*largest ? bins[k].share : 0;
    passed += share * test(k);
    all += share;
  }
  return passed / all;
}

// In a compressed graphic nothing is flat, but each true color is a tight peak of calm pixels. The
// halos along its edges are spread out, and busy even at their peaks.
void add_halos(const std::vector<Bin>& bins, const ColorTraits& seen,
               const std::vector<Label>& labels, double total, std::vector<bool>& blends) {
  // This turns most photos away before the costlier measure.
  if (seen.averaged ||
      share_of_subject(bins, seen, [&](std::size_t k) { return bins[k].peak_part; }) < 0.25) {
    return;
  }
  std::vector<double> tightness(bins.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Bin& bin = bins[labels[i]];
    if (delta_e(seen.points.colors[i], seen.points.colors[bin.peak]) < 4) {
      tightness[labels[i]] += seen.points.weights[i] / (bin.share * total);
    }
  }
  const auto is_tight = [&](std::size_t k) { return tightness[k] > 0.5; };
  if (share_of_subject(bins, seen, is_tight) < 0.75) {
    return;
  }

  for (std::size_t k = 0; k < bins.size(); ++k) {
    const Bin& bin = bins[k];
    // What is left of a dropped backdrop's ripples can be a few pixels of one color.
    const bool speck = seen.backdrop && bin.share < 0.003 && bin.rim > 0.4;
    if (bin.share >= 0.08 || (!speck && (bin.flat || tightness[k] >= 0.9))) {
      continue;
    }
    double contrast = seen.traits[bin.peak].contrast;
    std::vector<Channels> sides;
    if (const std::optional<Rgb>& backdrop = seen.backdrop) {
      sides.push_back({1.0 * backdrop->r, 1.0 * backdrop->g, 1.0 * backdrop->b});
      contrast += bin.rim * gap(bin.rgb, sides[0]);
    }
    for (std::size_t j = 0; j < bins.size(); ++j) {
      if (is_tight(j) && bins[j].share * tightness[j] > bin.share * tightness[k] &&
          3 * seen.traits[bins[j].peak].contrast < contrast) {
        sides.push_back(bins[j].rgb);
      }
    }
    for (auto first = sides.begin(); first != sides.end() && !blends[k]; ++first) {
      blends[k] = std::any_of(sides.begin(), first, [&](const Channels& second) {
        const double tenth = gap(*first, second) / 10;
        return contrast > tenth && distance_to_mixes(bin.rgb, *first, second) < 1.2 * tenth;
      });
    }
  }
}

}  // namespace

std::vector<bool> find_blends(const std::vector<Bin>& bins, const ColorTraits& seen,
                              const std::vector<Label>& labels) {
  const std::vector<double>& weights = seen.points.weights;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<bool> blends = find_antialiasing(bins, is_soft_graphic(bins, weights, total));
  add_halos(bins, seen, labels, total, blends);
  return blends;
}

}  // namespace colorhist::detail
