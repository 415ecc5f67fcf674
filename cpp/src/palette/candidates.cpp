#include "palette/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "palette/blends.hpp"

namespace colorhist::detail {
namespace {

constexpr double kFlatsDiffer = 10;  // In CIE94 units.

// Lightness alone rules out most pairs, and far sooner.
bool within(const Lab& p, const Lab& q, double distance) {
  return std::abs(p.l - q.l) < distance && delta_e(p, q) < distance;
}

// A vivid color with little like it in the image catches the eye far beyond its share.
double accent_boost(const Bin& bin, const std::vector<Bin>& bins) {
  const double vividness = std::clamp((std::hypot(bin.lab.a, bin.lab.b) - 25) / 25, 0.0, 1.0);
  double alike = 0;
  for (std::size_t i = 0; vividness > 0 && i < bins.size(); ++i) {
    alike += within(bin.lab, bins[i].lab, 18) ? bins[i].share : 0;
  }
  return vividness > 0 ? 1 + vividness * std::min(0.06 / alike, 20.0) : 1;
}

// Adaptive bins lie farther apart than flat colors need to, such as white and a light gray panel.
// Gives a bin of its own to each flat color that is clearly not its bin's, nor a step of a ramp.
Clustering with_close_flats(const ColorTraits& seen, Clustering clusters,
                            const Execution& execution) {
  const Points& points = seen.points;
  const std::vector<std::optional<Rgb>> flat = flat_colors(seen, points.weights, clusters);
  const double total = std::accumulate(clusters.weights.begin(), clusters.weights.end(), 0.0);
  std::vector<Lab> centers = clusters.centers;
  for (std::size_t i = 0; i < points.weights.size() && !seen.averaged; ++i) {
    const std::optional<Rgb>&own = seen.traits[i].flat, &host = flat[clusters.labels[i]];
    if (200 * points.weights[i] < total || !own || !host ||
        delta_e(to_lab(*own), to_lab(*host)) < kFlatsDiffer) {
      continue;
    }
    double around = 0;
    for (std::size_t j = 0; j < points.weights.size(); ++j) {
      around += within(points.colors[i], points.colors[j], 7) ? points.weights[j] : 0;
    }
    if (points.weights[i] > 0.6 * around) {
      centers[clusters.labels[i]] = to_lab(*host);
      centers.push_back(to_lab(*own));
    }
  }
  if (centers.size() == clusters.centers.size()) {
    return clusters;
  }
  return assign(points.colors, points.weights, std::move(centers), execution);
}

}  // namespace

std::vector<std::optional<Rgb>> flat_colors(const ColorTraits& seen,
                                            const std::vector<double>& weights,
                                            const Clustering& clusters) {
  std::vector<double> heaviest(clusters.centers.size());
  std::vector<std::optional<Rgb>> colors(clusters.centers.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Label k = clusters.labels[i];
    if (4 * weights[i] >= clusters.weights[k] && weights[i] > heaviest[k]) {
      heaviest[k] = weights[i];
      const double part = weights[i] / clusters.weights[k];
      const Lab color = seen.points.colors[i];
      colors[k] = seen.traits[i].flat;
      if (part > 0.9 && seen.traits[i].contrast == kUnseen) {
        colors[k] = to_rgb(color);
      } else if (part < 0.45 && delta_e(color, clusters.centers[k]) > 6) {
        colors[k].reset();
      }
    }
  }
  return colors;
}

Candidates find_candidates(const ColorTraits& seen, const Execution& execution) {
  const Points& points = seen.points;
  const Clustering clusters = with_close_flats(
      seen, cluster(points.colors, points.weights, Adaptive{}, execution, {1, 0}), execution);
  const std::vector<std::optional<Rgb>> flat = flat_colors(seen, points.weights, clusters);
  const double total = std::accumulate(clusters.weights.begin(), clusters.weights.end(), 0.0);
  std::vector<Bin> bins;
  for (std::size_t k = 0; k < flat.size(); ++k) {
    const Rgb rgb = flat[k].value_or(to_rgb(clusters.centers[k]));
    bins.push_back({flat[k] ? to_lab(rgb) : clusters.centers[k],
                    {1.0 * rgb.r, 1.0 * rgb.g, 1.0 * rgb.b},
                    clusters.weights[k] / total,
                    flat[k].has_value()});
  }
  for (std::size_t i = 0; i < points.weights.size(); ++i) {
    const Label k = clusters.labels[i];
    const double part = points.weights[i] / clusters.weights[k];
    bins[k].contrast += seen.traits[i].contrast * part;
    bins[k].rim += seen.traits[i].rim * part;
    bins[k].thick |= seen.traits[i].thick && part > 0.5;
    if (part > bins[k].peak_part) {
      bins[k].peak = i;
      bins[k].peak_part = part;
    }
  }

  const std::vector<bool> blends = find_blends(bins, seen, clusters.labels);
  Candidates found{{}, padded_shares(points.weights)};
  std::vector<float> boosts(bins.size(), 1e-4F);
  for (std::size_t k = 0; k < bins.size(); ++k) {
    if (!blends[k]) {
      // Along the rim of a cut-out, rounding and traces of the old backdrop make up colors.
      const bool stray = bins[k].rim > 0.4 && bins[k].share < 0.02;
      // In a photo, a speck of a few pixels can be flat by chance.
      const bool solid = flat[k] && !stray && !seen.averaged && bins[k].share >= 5e-4;
      const double boost = stray
                               ? 0.2
                               : std::max(accent_boost(bins[k], bins),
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
  const auto cost = [&](const Candidate& p, const Candidate& q, double distance) {
    const double ward =
        p.importance * q.importance / (p.importance + q.importance) * distance * distance;
    const bool near = distinct && distance < (p.flat && q.flat ? kFlatsDiffer : kClearlyDifferent);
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
      const Candidate &p = bins[i], &q = bins[j];
      // The difference in lightness alone rules out most pairs.
      if (j != i && q.importance > 0 && cost(p, q, std::abs(p.color.l - q.color.l)) < best.cost) {
        const double price = cost(p, q, delta_e(p.color, q.color));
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
