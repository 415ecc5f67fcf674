#include "histogram/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "histogram/ranking.hpp"
#include "kernels/proximity.hpp"

namespace colorhist::detail {

void check_radius(double radius) {
  require(radius >= 0.001 && radius <= 1000, "radius must be from 0.001 to 1000");
}

Prepared::Prepared(const Histogram& histogram) {
  require(histogram.total() > 0, kNoWeight);
  const std::vector<std::uint32_t> order = spatial_order(histogram.colors(), histogram.weights());
  colors_ = ColorSet(histogram.colors(), order);
  shares_.resize(colors_.padded_size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    shares_[i] = static_cast<float>(histogram.weights()[order[i]] / histogram.total());
  }
}

double Prepared::correlate(const Prepared& other, float radius, const Execution& execution) const {
  double total = 0;
  in_steps(colors_, other.colors_.size(), execution, [&](std::size_t first, std::size_t last) {
    total += kernels<ProximityKernels>().correlate(colors_.planes(), colors_.boxes(), first, last,
                                                   shares(), other.colors_.planes(), other.shares(),
                                                   radius);
  });
  return total;
}

double Prepared::norm(float radius, const Execution& execution) const {
  Norm known = norm_.load(std::memory_order_relaxed);
  if (known.radius != radius) {
    known = {radius, static_cast<float>(std::sqrt(correlate(*this, radius, execution)))};
    norm_.store(known, std::memory_order_relaxed);
  }
  return known.value;
}

void Prepared::density(const ColorSet& points, std::size_t first, std::size_t last, float radius,
                       float* values) const {
  kernels<ProximityKernels>().density(points.planes(), points.boxes(), first, last,
                                      colors_.planes(), shares(), radius, values);
}

Pool::Pool(const Histogram* histograms, std::size_t count, std::size_t queries, float radius,
           const Execution& execution)
    : count_(count), radius_(radius) {
  std::vector<Lab> colors;
  for (std::uint32_t owner = 0; owner < count; ++owner) {
    const Prepared& bins = histograms[owner].prepared();
    const auto scale = static_cast<float>(1 / bins.norm(radius, execution));
    for (std::size_t i = 0; i < bins.colors().size(); ++i) {
      colors.push_back(bins.colors()[i]);
      weights_.push_back(bins.shares()[i] * scale);
      owners_.push_back(owner);
    }
  }
  const std::vector<std::uint32_t> order =
      queries >= 128 ? tight_order(colors) : spatial_order(colors);
  colors_ = ColorSet(colors, order);
  weights_ = pick(weights_.data(), order);
  owners_ = pick(owners_.data(), order);
  weights_.resize(colors_.padded_size());
  owners_.resize(colors_.padded_size());
}

void Pool::similarities(const Histogram& query, double* out, const Execution& execution) const {
  constexpr std::size_t kStep = 32;
  const Prepared& bins = query.prepared();
  std::fill_n(out, count_, 0);
  for (std::size_t first = 0; first < colors_.groups(); first += kStep) {
    checkpoint(execution);
    alignas(64) float values[kStep * kGroup];
    bins.density(colors_, first, std::min(first + kStep, colors_.groups()), radius_, values);
    const std::size_t start = first * kGroup,
                      size = std::min(kStep * kGroup, weights_.size() - start);
    std::transform(values, values + size, &weights_[start], values, std::multiplies<>());
    const std::uint32_t* owners = &owners_[start];
    for (std::size_t i = 0; i < size; i += 8) {
      for (std::size_t k = i; k < i + 8; ++k) {
        out[owners[k]] += values[k];
      }
    }
  }
  const double scale = 1 / bins.norm(radius_, execution);
  std::transform(out, out + count_, out, [scale](double x) { return as_similarity(x * scale); });
}

}  // namespace colorhist::detail
