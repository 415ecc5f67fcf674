// Weighted correlation: for one pair, and for one histogram against many.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "color/color_set.hpp"
#include "colorhist/histogram.hpp"

namespace colorhist::detail {

inline constexpr const char* kNoWeight = "a histogram with no weight cannot be compared or merged";

/// Throws unless bins can be compared at this radius.
void check_radius(double radius);

/// A ratio of correlations as a similarity. Single precision leaves equal histograms a hair from 1,
/// and CIE94 lets others pass it by a hair.
inline double as_similarity(double ratio) { return ratio > 1 - 1e-6 ? 1 : ratio; }

/// A histogram's bins that have weight, with their shares.
class Prepared {
 public:
  explicit Prepared(const Histogram& histogram);

  const ColorSet& colors() const { return colors_; }
  const float* shares() const { return shares_.data(); }  ///< Padded with zeros.

  double correlate(const Prepared& other, float radius, const Execution& execution) const;

  /// The norm of the shares. The last one is remembered.
  double norm(float radius, const Execution& execution) const;

  /// The histogram's density at each point of groups `first` to `last` - 1.
  void density(const ColorSet& points, std::size_t first, std::size_t last, float radius,
               float* values) const;

 private:
  struct alignas(8) Norm {
    float radius, value;
  };
  ColorSet colors_;
  std::vector<float> shares_;
  mutable std::atomic<Norm> norm_{Norm{0, 0}};
};

/// The bins of many histograms, pooled and sorted by color. A query's bin then skips most of them a
/// group at a time, which it cannot do within one histogram, whose few bins lie far apart.
class Pool {
 public:
  /// `queries` says how much sorting is worthwhile.
  Pool(const Histogram* histograms, std::size_t count, std::size_t queries, float radius,
       const Execution& execution);

  /// Writes the similarity of `query` to each of the histograms.
  void similarities(const Histogram& query, double* out, const Execution& execution) const;

 private:
  std::size_t count_;
  float radius_;
  ColorSet colors_;
  std::vector<float> weights_;  // Each bin's share over its histogram's norm.
  std::vector<std::uint32_t> owners_;
};

}  // namespace colorhist::detail
