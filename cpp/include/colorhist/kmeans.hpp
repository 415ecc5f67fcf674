// k-means on histograms, with weighted correlation to assign and the compacted mean to update.
// Time and memory grow with the number of histograms, not with its square.
#pragma once

#include <cstdint>
#include <vector>

#include "colorhist/execution.hpp"
#include "colorhist/histogram.hpp"

namespace colorhist {

struct KMeansOptions {
  std::uint64_t seed = 0;  ///< Of the k-means++ start.
  /// Iteration also stops once fewer than one item in a thousand changes cluster.
  int max_iterations = 50;
};

template <class Item>
struct Clusters {
  std::vector<std::int32_t> labels;  ///< For each item, its cluster. No cluster is empty.
  std::vector<Item> centroids;
  int iterations = 0;
};

/// `k` is from 1 to the number of histograms.
Clusters<Histogram> kmeans(const std::vector<Histogram>& histograms, int k,
                           const KMeansOptions& options = {}, const Execution& execution = {});

}  // namespace colorhist
