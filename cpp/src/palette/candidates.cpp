#include "palette/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "palette/drawing.hpp"

namespace colorhist::detail {
namespace {

// Shades closer than this, in CIE94 units, pass for one color in different light.
constexpr double kShadesDiffer = 12;
// Ward's cost of losing half a percent of the image, 20 units from all that is kept.
constexpr double kNegligible = 2;

// A vivid color catches the eye far beyond its share. The boost sets in between these chromas.
constexpr double kDull = 25, kVivid = 50;
// Together with all within kAlike units, it gains this share, or at most so many times its own.
constexpr double kAlike = 18, kAccentShare = 0.06;
constexpr double kAccentBoost = 20;
// A stray bin stays only if it is far from all else. Blends are there only for a large `colors`.
constexpr double kStrayBoost = 0.2, kBlendBoost = 1e-4;

double accent_boost(const Lab& color, const Clustering& bins) {
  const double vividness = std::min((std::hypot(color.a, color.b) - kDull) / (kVivid - kDull), 1.0);
  if (vividness <= 0) {
    return 1;
  }
  double alike = 0;
  for (std::size_t k = 0; k < bins.centers.size(); ++k) {
    const Lab& other = bins.centers[k];
    // Lightness alone rules out most pairs, and far sooner.
    const bool near = std::abs(color.l - other.l) < kAlike && delta_e(color, other) < kAlike;
    alike += near ? bins.weights[k] : 0;
  }
  return 1 + vividness * std::min(kAccentShare / alike, kAccentBoost);
}

Parts parts_of_photo(const Points& points, const Execution& execution) {
  Clustering bins = rough_bins(points, execution);
  const double total = std::accumulate(bins.weights.begin(), bins.weights.end(), 0.0);
  for (double& weight : bins.weights) {
    weight /= total;
  }
  std::vector<Role> roles(bins.centers.size(), Role::shade);
  return {std::move(bins), std::move(roles)};
}

}  // namespace

PaletteCandidates find_candidates(const ColorTraits& seen, const Execution& execution) {
  PaletteCandidates found{{}, padded_shares(seen.points.weights)};
  const Parts parts = seen.kind == Kind::photo
                          ? parts_of_photo(seen.points, execution)
                          : parts_of_drawing(seen, found.importance, execution);
  std::vector<double> boosts(parts.roles.size());
  for (std::size_t k = 0; k < boosts.size(); ++k) {
    const Role role = parts.roles[k];
    boosts[k] = role == Role::blend   ? kBlendBoost
                : role == Role::stray ? kStrayBoost
                                      : accent_boost(parts.bins.centers[k], parts.bins);
    if (role != Role::blend) {
      found.bins.push_back(
          {parts.bins.centers[k], parts.bins.weights[k] * boosts[k], role == Role::fill});
    }
  }
  for (std::size_t i = 0; i < parts.bins.labels.size(); ++i) {
    found.importance[i] *= static_cast<float>(boosts[parts.bins.labels[i]]);
  }
  return found;
}

void join(std::vector<PaletteCandidate>& bins, std::size_t limit, bool distinct) {
  const auto cost = [&](const PaletteCandidate& p, const PaletteCandidate& q, double distance) {
    const double ward =
        p.importance * q.importance / (p.importance + q.importance) * distance * distance;
    // Any two fills look different, so they are joined only to make room.
    if (p.fill && q.fill) {
      return ward + kNegligible;
    }
    return distinct && distance < kShadesDiffer ? distance - kShadesDiffer : ward;
  };
  // Each bin remembers its cheapest partner, so a step looks again only at what it changed.
  struct Partner {
    double cost;
    std::size_t bin;
  };
  const auto partner_of = [&](std::size_t i) {
    Partner best{std::numeric_limits<double>::infinity(), i};
    for (std::size_t j = 0; j < bins.size(); ++j) {
      const PaletteCandidate &p = bins[i], &q = bins[j];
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
    PaletteCandidate& sum = bins[kept];
    sum.importance += bins[gone].importance;
    const double pull = sum.fill ? 0 : bins[gone].importance / sum.importance;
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
                            [](const PaletteCandidate& bin) { return bin.importance == 0; }),
             bins.end());
}

}  // namespace colorhist::detail
