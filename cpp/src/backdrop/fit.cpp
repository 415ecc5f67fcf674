#include "backdrop/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace colorhist::detail {
namespace {

using Terms = BackdropFit::Terms;
using Surface = BackdropFit::Surface;

constexpr int kSamplesOnSide = 96;
constexpr double kNoise = 16;  // The farthest that a border pixel of the backdrop may stray.
// A horizon leaves the sky under this share of the border unless it is very low.
constexpr double kBorderShare = 0.7;

struct Probe {
  Terms terms;
  std::array<double, 3> color;

  double deviation(const Surface& surface) const {
    double widest = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      const double value = std::inner_product(terms.begin(), terms.end(), surface[k].begin(), 0.0);
      widest = std::max(widest, std::abs(std::clamp(value, 0.0, 255.0) - color[k]));
    }
    return widest;
  }
};

double centered(double position, double size) { return (2 * position + 1) / size - 1; }

std::vector<Probe> probe_border(const PixelReader& reader, bool inset) {
  const std::ptrdiff_t width = reader.width(), height = reader.height();
  const std::ptrdiff_t left = inset ? BackdropFit::inset(width) : 0,
                       top = inset ? BackdropFit::inset(height) : 0;
  std::vector<Probe> probes;
  const auto probe = [&](std::ptrdiff_t y, std::ptrdiff_t x) {
    Pixel pixels[kPadding];
    reader.read_pixels(y, x, 1, pixels);
    const auto byte = [&](int k) { return static_cast<double>(pixels[0] >> 8 * k & 0xff); };
    const double u = centered(static_cast<double>(x), static_cast<double>(width));
    const double v = centered(static_cast<double>(y), static_cast<double>(height));
    if (byte(3) > 0) {
      probes.push_back({{1, u, v, u * u, u * v, v * v}, {byte(0), byte(1), byte(2)}});
    }
  };
  for (std::ptrdiff_t i = 1; i < 2 * kSamplesOnSide; i += 2) {
    const std::ptrdiff_t x = left + (width - 2 * left) * i / (2 * kSamplesOnSide);
    const std::ptrdiff_t y = top + (height - 2 * top) * i / (2 * kSamplesOnSide);
    probe(top, x);
    probe(height - 1 - top, x);
    probe(y, left);
    probe(y, width - 1 - left);
  }
  return probes;
}

// Least squares on the probes within `limit` of `surface`. A little damping keeps the terms that
// those probes do not determine at 0.
Surface refit(const std::vector<Probe>& probes, const Surface& surface, double limit) {
  constexpr std::size_t kTerms = std::tuple_size_v<Terms>;
  std::array<std::array<double, kTerms + 3>, kTerms> system{};
  for (const Probe& probe : probes) {
    for (std::size_t i = 0, end = probe.deviation(surface) <= limit ? kTerms : 0; i < end; ++i) {
      for (std::size_t j = 0; j < kTerms + 3; ++j) {
        system[i][j] += probe.terms[i] * (j < kTerms ? probe.terms[j] : probe.color[j - kTerms]);
      }
    }
  }
  for (std::size_t i = 0; i < kTerms; ++i) {
    system[i][i] += i == 0 ? 1e-9 : 0.05;
  }
  for (std::size_t pivot = 0; pivot < kTerms; ++pivot) {
    for (std::size_t i = 0; i < kTerms; ++i) {
      const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (std::size_t j = 0; j < kTerms + 3; ++j) {
        system[i][j] -= factor * system[pivot][j];
      }
    }
  }
  Surface fitted{};
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t i = 0; i < kTerms; ++i) {
      fitted[k][i] = system[i][kTerms + k] / system[i][i];
    }
  }
  return fitted;
}

Surface median_color(std::vector<Probe> probes) {
  Surface surface{};
  const auto middle = probes.begin() + static_cast<std::ptrdiff_t>(probes.size() / 2);
  for (std::size_t k = 0; k < 3; ++k) {
    std::nth_element(probes.begin(), middle, probes.end(),
                     [k](const Probe& p, const Probe& q) { return p.color[k] < q.color[k]; });
    surface[k][0] = middle->color[k];
  }
  return surface;
}

}  // namespace

std::optional<BackdropFit> BackdropFit::of(const PixelReader& reader) {
  constexpr double kNeeded = kBorderShare * 4 * kSamplesOnSide;
  if (std::min(reader.width(), reader.height()) < 3) {
    return std::nullopt;  // All of it is border.
  }
  // Just inside the edge first, past the thin frame that scans and screenshots often have.
  for (const bool inset : {true, false}) {
    const std::vector<Probe> probes = probe_border(reader, inset);
    if (static_cast<double>(probes.size()) < kNeeded) {
      continue;
    }
    // A narrow start keeps a pale object out of the fit; a wide one catches a steep gradient.
    for (const double start : {kNoise / 2, 4 * kNoise}) {
      BackdropFit fit;
      fit.surface_ = median_color(probes);
      for (const double limit : {start, (start + kNoise) / 2, kNoise, kNoise, kNoise}) {
        fit.surface_ = refit(probes, fit.surface_, limit);
      }
      std::vector<double> deviations;
      deviations.reserve(probes.size());
      for (const Probe& probe : probes) {
        deviations.push_back(probe.deviation(fit.surface_));
      }
      std::sort(deviations.begin(), deviations.end());
      // A backdrop is clean along most of the border, or at worst noisy along nearly all of it.
      const auto within = [&](double share) {
        const auto rank = static_cast<std::size_t>(share * 4 * kSamplesOnSide);
        return rank < deviations.size() ? deviations[rank] : 255;
      };
      const double typical = within(kBorderShare / 2);
      if ((within(kBorderShare) <= kNoise / 2 && typical <= kNoise / 5) ||
          (within(0.85) <= kNoise * 2 / 3) || (within(0.97) <= kNoise && typical <= kNoise / 3)) {
        fit.width_ = static_cast<double>(reader.width());
        fit.height_ = static_cast<double>(reader.height());
        fit.tolerance_ = static_cast<int>(6 + 3 * typical);
        return fit;
      }
    }
  }
  return std::nullopt;
}

Parabolas BackdropFit::along(std::ptrdiff_t y, std::ptrdiff_t x) const {
  const double u = centered(static_cast<double>(x), width_),
               v = centered(static_cast<double>(y), height_);
  const double step = 2 / width_;
  Parabolas parabolas{};
  for (std::size_t k = 0; k < 3; ++k) {
    const Terms& t = surface_[k];
    const double slope = t[1] + t[4] * v;
    parabolas.terms[k][0] =
        static_cast<float>(t[0] + (t[2] + t[5] * v) * v + (slope + t[3] * u) * u);
    parabolas.terms[k][1] = static_cast<float>((slope + 2 * t[3] * u) * step);
    parabolas.terms[k][2] = static_cast<float>(t[3] * step * step);
  }
  return parabolas;
}

}  // namespace colorhist::detail
