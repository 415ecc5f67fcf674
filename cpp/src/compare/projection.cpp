#include "compare/projection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/dispatch.hpp"
#include "color/gamut.hpp"
#include "kernels/steady_sums.hpp"

// Users' vectors rest on every constant here: a change breaks them all.

namespace colorhist::detail {
namespace {

// A body-centered lattice, stretched where CIE94 tells colors apart less.
std::vector<Lab> sample_gamut(double step) {
  std::vector<Lab> samples;
  const double pitch = step * std::sqrt(2.0);
  const int reach = static_cast<int>(60 / pitch);
  for (int layer = 0; layer * step <= 100; ++layer) {
    for (int i = -reach; i <= reach; ++i) {
      for (int j = -reach; j <= reach; ++j) {
        const double u = (i + layer % 2 * 0.5) * pitch, v = (j + layer % 2 * 0.5) * pitch;
        const double chroma = std::sqrt(u * u + v * v);
        const double stretch = 1 + chroma * (0.015 + chroma * 0.00022);
        const Lab color{layer * step, u * stretch, v * stretch};
        const auto light = to_linear(color);
        const double slack = 0.004 + 0.08 * light[1];
        if (std::all_of(light.begin(), light.end(),
                        [&](double x) { return x > -slack && x < 1.12; })) {
          samples.push_back(color);
        }
      }
    }
  }
  return samples;
}

// Roughly how common a color is in photos, from 0 to 1.
double prevalence(const Lab& color) {
  return 1 / (1 + (1.5 * color.a * color.a + 0.7 * (color.b - 6) * (color.b - 6)) / 625);
}

struct Blob {
  std::vector<std::uint32_t> members;  // Positions among the samples.
  std::vector<float> weights;
};

std::vector<Blob> tile(const std::vector<Lab>& samples, std::size_t count,
                       const Execution& execution) {
  // Each center is the sample farthest from those before it, with distances longer among common
  // colors. The last such distance tells how far apart the centers are.
  std::vector<double> zooms, gaps;
  for (const Lab& color : samples) {
    zooms.push_back(std::sqrt(std::sqrt(prevalence(color))));
    gaps.push_back(1000 * zooms.back());
  }
  std::vector<std::size_t> centers;
  std::vector<double> distances;
  while (centers.size() < count) {
    checkpoint(execution);
    centers.push_back(std::max_element(gaps.begin(), gaps.end()) - gaps.begin());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      distances.push_back(delta_e(samples[centers.back()], samples[i]));
      gaps[i] = std::min(gaps[i], distances.back() * zooms[i]);
    }
  }
  const double spacing = *std::max_element(gaps.begin(), gaps.end());

  std::vector<Blob> blobs(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double reach = 1.8 * spacing / zooms[centers[k]];
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (const double depth = 1 - distances[k * samples.size() + i] / reach; depth > 0) {
        blobs[k].members.push_back(static_cast<std::uint32_t>(i));
        blobs[k].weights.push_back(static_cast<float>(depth * depth * prevalence(samples[i])));
      }
    }
  }
  return blobs;
}

}  // namespace

Projection::Projection(const Settings& settings, const Execution& execution) : settings_(settings) {
  const auto& steady = kernels<SteadySumKernels>();
  const std::vector<Lab> samples = sample_gamut(settings.step);
  const std::size_t size = samples.size(), count = settings.dimensions;
  samples_ = ColorSet(samples);
  const std::vector<Blob> blobs = tile(samples, count, execution);

  // Gram-Schmidt under weighted correlation, by way of the Cholesky factor of the blobs' own.
  std::vector<double> factor(count * count);
  std::vector<float> functions(count * size), density(samples_.padded_size()), parts(count);
  for (std::size_t k = 0; k < count; ++k) {
    checkpoint(execution);
    const Blob& blob = blobs[k];
    const ColorSet colors(samples, blob.members);
    steady.steady_density(samples_.planes(), colors.planes(), blob.weights.data(), settings.radius,
                          density.data());
    double* row = &factor[k * count];
    for (std::size_t j = 0; j <= k; ++j) {
      double correlation = 0;
      for (std::size_t i = 0; i < blobs[j].members.size(); ++i) {
        correlation += double{density[blobs[j].members[i]]} * blobs[j].weights[i];
      }
      const double* other = &factor[j * count];
      const double explained = std::inner_product(row, row + j, other, 0.0);
      row[j] = j < k ? (correlation - explained) / other[j]
                     : std::sqrt((1 + settings.margin) * correlation - explained);
    }
    float* function = &functions[k * size];
    for (std::size_t i = 0; i < blob.members.size(); ++i) {
      function[blob.members[i]] = static_cast<float>(blob.weights[i] / row[k]);
    }
    std::transform(row, row + k, parts.begin(),
                   [&](double x) { return static_cast<float>(-x / row[k]); });
    steady.add_rows(functions.data(), parts.data(), k, size, function);
  }

  basis_.resize(size * count);
  for (std::size_t i = 0; i < basis_.size(); ++i) {
    basis_[i] = functions[i % count * size + i / count];
  }
}

void Projection::apply(const ColorPlanes& bins, const float* weights, float* vector) const {
  const auto& steady = kernels<SteadySumKernels>();
  std::vector<float> density(samples_.padded_size());
  steady.steady_density(samples_.planes(), bins, weights, settings_.radius, density.data());
  std::fill_n(vector, dimensions(), 0.0F);
  steady.add_rows(basis_.data(), density.data(), samples_.size(), dimensions(), vector);
}

}  // namespace colorhist::detail
