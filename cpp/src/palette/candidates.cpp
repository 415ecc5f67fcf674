#include "candidates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace colorhist::detail {
namespace {

struct Bin {
  Lab lab;
  std::array<double, 3> rgb;
  double share, contrast;
};

// Whether `bin` is what antialiasing leaves between `p` and `q`: a mix of the two that is found
// only where the color changes by a good part of their difference within a pixel or two.
bool is_blend_of(const Bin& bin, const Bin& p, const Bin& q) {
  double along = 0, length = 0, widest = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    along += (bin.rgb[k] - p.rgb[k]) * (q.rgb[k] - p.rgb[k]);
    length += (q.rgb[k] - p.rgb[k]) * (q.rgb[k] - p.rgb[k]);
    widest = std::max(widest, std::abs(q.rgb[k] - p.rgb[k]));
  }
  if (bin.contrast < 0.22 * widest || along <= 0.03 * length || along >= 0.97 * length) {
    return false;
  }
  // Mixing in linear light bends the line, and so does JPEG's coarser chroma.
  double off = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    const double step = bin.rgb[k] - p.rgb[k] - along / length * (q.rgb[k] - p.rgb[k]);
    off += step * step;
  }
  return off <= 0.2 * 0.2 * length;
}

// One side of an edge must be a plain area, so that the textures of a photo are not taken for
// edges. The other may be as thin as text.
std::vector<bool> find_blends(const std::vector<Bin>& bins,
                              const std::vector<std::optional<Rgb>>& flat) {
  std::vector<bool> blends(bins.size());
  for (std::size_t plain = 0; plain < bins.size(); ++plain) {
    for (std::size_t i = 0; flat[plain] && i < bins.size(); ++i) {
      const bool likely =
          4 * bins[i].share < bins[plain].share && 2 * bins[plain].contrast < bins[i].contrast;
      for (std::size_t other = 0; likely && !blends[i] && other < bins.size(); ++other) {
        blends[i] =
            4 * bins[other].share > bins[i].share && is_blend_of(bins[i], bins[plain], bins[other]);
      }
    }
  }
  return blends;
}

// A vivid color with little like it in the image catches the eye far beyond its share.
double accent_boost(const Bin& bin, const std::vector<Bin>& bins) {
  const double vividness = std::clamp((std::hypot(bin.lab.a, bin.lab.b) - 25) / 25, 0.0, 1.0);
  double alike = 0;
  for (std::size_t i = 0; vividness > 0 && i < bins.size(); ++i) {
    alike += delta_e(bin.lab, bins[i].lab) < 18 ? bins[i].share : 0;
  }
  return vividness > 0 ? 1 + vividness * std::min(0.06 / alike, 20.0) : 1;
}

}  // namespace

std::vector<std::optional<Rgb>> flat_colors(const Survey& survey,
                                            const std::vector<double>& weights,
                                            const Clustering& clusters) {
  std::vector<double> heaviest(clusters.centers.size());
  std::vector<std::optional<Rgb>> colors(clusters.centers.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Label k = clusters.labels[i];
    if (4 * weights[i] >= clusters.weights[k] && weights[i] > heaviest[k]) {
      heaviest[k] = weights[i];
      const double part = weights[i] / clusters.weights[k];
      const Lab color = survey.points.colors[i];
      colors[k] = survey.traits[i].flat;
      if (part > 0.9 && survey.traits[i].contrast == kUnseen) {
        colors[k] = to_rgb(color);
      } else if (part < 0.45 && delta_e(color, clusters.centers[k]) > 6) {
        colors[k].reset();
      }
    }
  }
  return colors;
}

Candidates find_candidates(const Survey& survey, const Execution& execution) {
  const Points& points = survey.points;
  const Clustering clusters = cluster(points.colors, points.weights, Adaptive{}, execution, {2, 0});
  const std::vector<std::optional<Rgb>> flat = flat_colors(survey, points.weights, clusters);
  const double total = std::accumulate(clusters.weights.begin(), clusters.weights.end(), 0.0);
  std::vector<Bin> bins;
  for (std::size_t k = 0; k < flat.size(); ++k) {
    const Rgb rgb = flat[k].value_or(to_rgb(clusters.centers[k]));
    bins.push_back({flat[k] ? to_lab(rgb) : clusters.centers[k],
                    {1.0 * rgb.r, 1.0 * rgb.g, 1.0 * rgb.b},
                    clusters.weights[k] / total,
                    0});
  }
  for (std::size_t i = 0; i < points.weights.size(); ++i) {
    const Label k = clusters.labels[i];
    bins[k].contrast += survey.traits[i].contrast * (points.weights[i] / clusters.weights[k]);
  }

  const std::vector<bool> blends = find_blends(bins, flat);
  Candidates found{{}, padded_shares(points.weights)};
  std::vector<float> boosts(bins.size(), 1e-4F);
  for (std::size_t k = 0; k < bins.size(); ++k) {
    if (!blends[k]) {
      // In a photo, a speck of a few pixels can be flat by chance.
      const bool solid = flat[k] && !survey.averaged && bins[k].share >= 5e-4;
      const double boost = std::max(accent_boost(bins[k], bins),
                                    solid ? std::clamp(0.03 / bins[k].share, 1.0, 15.0) : 1);
      boosts[k] = static_cast<float>(boost);
      found.bins.push_back({bins[k].lab, bins[k].share * boost, solid});
    }
  }
  for (std::size_t i = 0; i < points.weights.size(); ++i) {
    found.importance[i] *= boosts[clusters.labels[i]];
  }
  return found;
}

void join(std::vector<Candidate>& bins, std::size_t limit, bool distinct) {
  // Ward's cost: as much as losing half a percent of the image, 20 units from all that is kept.
  constexpr double kNegligible = 2, kClearlyDifferent = 12;
  const auto cost = [&](const Candidate& p, const Candidate& q) {
    const double distance = delta_e(p.color, q.color);
    const double ward =
        p.importance * q.importance / (p.importance + q.importance) * distance * distance;
    const bool near = distinct && distance < (p.flat && q.flat ? 10 : kClearlyDifferent);
    return near ? distance - kClearlyDifferent : p.flat && q.flat && distinct ? 4 * ward : ward;
  };
  // Each bin remembers its cheapest partner, so a step looks again only at what it changed.
  struct Partner {
    double cost;
    std::size_t bin;
  };
  const auto partner_of = [&](std::size_t i) {
    Partner best{std::numeric_limits<double>::infinity(), i};
    for (std::size_t j = 0; j < bins.size(); ++j) {
      if (j != i && bins[j].importance > 0) {
        const double price = cost(bins[i], bins[j]);
        best = price < best.cost ? Partner{price, j} : best;
      }
    }
    return best;
  };
  std::vector<Partner> partners;
  partners.reserve(bins.size());
  for (std::size_t i = 0; i < bins.size(); ++i) {
    partners.push_back(partner_of(i));
  }
  for (std::size_t left = bins.size(); left > 1; --left) {
    const auto cheapest =
        std::min_element(partners.begin(), partners.end(),
                         [](const Partner& p, const Partner& q) { return p.cost < q.cost; });
    if (left <= limit && cheapest->cost >= kNegligible) {
      break;
    }
    auto kept = static_cast<std::size_t>(cheapest - partners.begin());
    std::size_t gone = cheapest->bin;
    if (bins[kept].importance < bins[gone].importance) {
      std::swap(kept, gone);
    }
    Candidate& sum = bins[kept];
    sum.importance += bins[gone].importance;
    const double pull = sum.flat ? 0 : bins[gone].importance / sum.importance;
    for (double Lab::* axis : {&Lab::l, &Lab::a, &Lab::b}) {
      sum.color.*axis += pull * (bins[gone].color.*axis - sum.color.*axis);
    }
    bins[gone].importance = 0;
    partners[gone].cost = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < bins.size(); ++i) {
      if (bins[i].importance > 0 &&
          (i == kept || partners[i].bin == kept || partners[i].bin == gone)) {
        partners[i] = partner_of(i);
      }
    }
  }
  bins.erase(std::remove_if(bins.begin(), bins.end(),
                            [](const Candidate& bin) { return bin.importance == 0; }),
             bins.end());
}

}  // namespace colorhist::detail
