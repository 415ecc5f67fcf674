#include "palette/blends.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace colorhist::detail {
namespace {

// A blend touches a plain area: one that is this many times as large, and either a fill or, as in
// a tiny JPEG, this many times as calm. So the textures of a photo are not taken for edges.
constexpr double kLarger = 2;
constexpr double kCalmer = 10;
// It touches what is within this many times its contrast, since a soft edge takes two steps.
constexpr double kReach = 2;
// Sharpening and JPEG overshoot an ink by up to this many levels, which makes no darker ink.
constexpr double kOvershoot = 16;
// JPEG blurs chroma more than luma, so their parts in a mix may differ by this much.
constexpr double kChromaLag = 0.4;
// Noise, mixing in linear light and subpixel text put a blend beside the mixes, by this part of
// the edge's height plus its own contrast.
constexpr double kOffMix = 0.09;
// A white backdrop does not explain a white logo on a red shirt: a bin with less than this on the
// rim, and within so many levels of the backdrop, as JPEG tints it.
constexpr double kLogoRim = 0.1;
constexpr double kLogoGap = 48;
// In pixel art, a blend has nearly the whole edge's contrast: each of its pixels touches both
// sides.
constexpr double kWholeEdge = 0.9;

// The largest difference in any channel, which is how contrast is measured too.
double gap(Rgb p, Rgb q) {
  return std::max({std::abs(p.r - q.r), std::abs(p.g - q.g), std::abs(p.b - q.b)});
}

// The step from one color to another, in JPEG's luma and two chromas.
std::array<double, 3> step(Rgb from, Rgb to) {
  const double red = to.r - from.r, green = to.g - from.g, blue = to.b - from.b;
  const double luma = 0.299 * red + 0.587 * green + 0.114 * blue;
  return {luma, 0.564 * (blue - luma), 0.713 * (red - luma)};
}

double distance_to_mixes(Rgb color, Rgb first, Rgb second) {
  const std::array<double, 3> x = step(first, color), end = step(first, second);
  // The 1s keep a step without luma, or without chroma, from dividing by 0.
  const double luma = end[0] * end[0] + 1, chroma = end[1] * end[1] + end[2] * end[2] + 1;
  double by_luma = std::clamp(x[0] * end[0] / luma, 0.0, 1.0);
  double by_chroma = std::clamp((x[1] * end[1] + x[2] * end[2]) / chroma, 0.0, 1.0);
  const double lag = by_luma - by_chroma, excess = lag - std::clamp(lag, -kChromaLag, kChromaLag);
  by_luma -= excess * chroma / (luma + chroma);
  by_chroma += excess * luma / (luma + chroma);
  const double off[] = {x[0] - by_luma * end[0], x[1] - by_chroma * end[1],
                        x[2] - by_chroma * end[2]};
  return std::sqrt(off[0] * off[0] + off[1] * off[1] + off[2] * off[2]);
}

bool is_blend(const Bin& bin, const std::vector<Bin>& bins, Kind kind) {
  const double contrast = contrast_at(bin.calm);
  const auto is_plain = [&](const Bin& side) {
    return side.share > kLarger * bin.share && (side.fill || side.calm > kCalmer * bin.calm);
  };
  return std::any_of(bins.begin(), bins.end(), [&](const Bin& plain) {
    const double away = gap(bin.color, plain.color);
    if (!is_plain(plain) || away >= kReach * contrast) {
      return false;
    }
    // The other side may be smaller, and as thin as text, if it lies clearly farther out.
    const auto ends_edge = [&](const Bin& other) {
      const double height = gap(plain.color, other.color);
      return &other != &bin && other.share > 0 &&
             (height > away + kOvershoot || other.share > bin.share) &&
             (kind != Kind::pixel_art || contrast > kWholeEdge * height) &&
             distance_to_mixes(bin.color, plain.color, other.color) < kOffMix * (height + contrast);
    };
    return std::any_of(bins.begin(), bins.end(), ends_edge);
  });
}

}  // namespace

std::vector<bool> find_blends(std::vector<Bin> bins, const ColorTraits& seen) {
  std::vector<bool> blends(bins.size());
  std::vector<std::size_t> order(bins.size());
  std::iota(order.begin(), order.end(), 0);
  // A dropped backdrop is plain, and larger than any bin.
  const Bin backdrop{seen.backdrop.value_or(Rgb{}), true, kLarger, 1};
  if (seen.backdrop) {
    bins.push_back(backdrop);
  }
  // Bins drop out from the page toward the ink, and then explain no other. So the ink is left.
  const Rgb page = std::max_element(bins.begin(), bins.end(), [](const Bin& p, const Bin& q) {
                     return p.share < q.share;
                   })->color;
  std::sort(order.begin(), order.end(), [&](std::size_t i, std::size_t j) {
    return std::pair{gap(bins[i].color, page), i} < std::pair{gap(bins[j].color, page), j};
  });
  std::size_t left = order.size();
  for (const std::size_t k : order) {
    if (seen.backdrop) {
      const bool logo = bins[k].rim < kLogoRim && gap(bins[k].color, backdrop.color) < kLogoGap;
      bins.back().share = logo ? 0 : backdrop.share;
    }
    blends[k] = left > 1 && is_blend(bins[k], bins, seen.kind);
    if (blends[k]) {
      bins[k].share = 0;
      --left;
    }
  }
  return blends;
}

}  // namespace colorhist::detail
