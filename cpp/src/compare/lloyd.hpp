// The k-means loop, for any kind of item that has a similarity and a mean. A `Space` provides:
//
//   using Centroid;
//   std::size_t size() const;                   how many items there are
//   Centroid item(std::size_t i) const;
//   Centroid mean(const std::vector<std::uint32_t>& members, const Execution&) const;
//   double similarity(std::size_t i, const Centroid&) const;
//   float error(std::size_t i) const;
//   void estimate(const Centroid* centroids, std::size_t count, const Execution&, Visit) const;
//
// estimate() takes at most kCentroidBatch centroids and calls visit(i, scores) once for each item,
// from any thread, with similarities that are within about error(i) of the exact ones.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "base/dispatch.hpp"
#include "base/parallel.hpp"
#include "base/require.hpp"
#include "colorhist/kmeans.hpp"
#include "histogram/correlation.hpp"
#include "kernels/proximity.hpp"

namespace colorhist::detail {

constexpr std::size_t kCentroidBatch = 64;
constexpr std::size_t kSeedTrials = 12;

template <class Space>
class Lloyd {
 public:
  using Centroid = typename Space::Centroid;

  Lloyd(const Space& space, const Execution& execution) : space_(space), execution_(execution) {}

  Clusters<Centroid> run(int k, const KMeansOptions& options) {
    require(k >= 1 && static_cast<std::size_t>(k) <= space_.size(),
            "k must be from 1 to the number of histograms");
    require(options.max_iterations >= 1, "max_iterations must be at least 1");
    seed(k, options.seed);
    assign(false);
    int iterations = 0;
    for (bool settled = false; !settled;) {
      const std::vector<std::int32_t> before = labels_;
      update();
      const bool last = ++iterations == options.max_iterations;
      assign(last);
      const std::size_t moved =
          std::inner_product(before.begin(), before.end(), labels_.begin(), std::size_t{0},
                             std::plus<>(), std::not_equal_to<>());
      settled = last || moved * 1000 < space_.size();
      if (settled && !last) {
        assign(true);
      }
    }
    return {std::move(labels_), std::move(centroids_), iterations};
  }

 private:
  // Greedy k-means++: of a few items drawn for being far from the centroids so far, the one that
  // brings the most items closer.
  void seed(int k, std::uint64_t state) {
    const std::size_t count = space_.size();
    std::mt19937_64 random(state);
    std::vector<float> gaps(count, 1);
    std::vector<std::array<float, kSeedTrials>> trial_gaps(count);
    std::vector<double> cumulative(count);
    while (centroids_.size() < static_cast<std::size_t>(k)) {
      std::inclusive_scan(gaps.begin(), gaps.end(), cumulative.begin(), std::plus<>(), 0.0);
      const std::size_t trials = centroids_.empty() ? 1 : kSeedTrials;
      std::vector<Centroid> candidates;
      while (candidates.size() < trials) {
        // std::uniform_real_distribution differs between standard libraries.
        const double draw = static_cast<double>(random() >> 11) * 0x1p-53 * cumulative.back();
        const auto found = std::upper_bound(cumulative.begin(), cumulative.end() - 1, draw);
        candidates.push_back(space_.item(found - cumulative.begin()));
      }
      const auto record = [&](std::size_t i, const float* scores) {
        for (std::size_t t = 0; t < trials; ++t) {
          const auto gap = static_cast<float>(1 - as_similarity(scores[t]));
          trial_gaps[i][t] = std::min(gaps[i], gap * gap);
        }
      };
      space_.estimate(candidates.data(), trials, execution_, record);
      std::array<double, kSeedTrials> totals{};
      for (const auto& row : trial_gaps) {
        std::transform(totals.begin(), totals.end(), row.begin(), totals.begin(), std::plus<>());
      }
      const std::size_t best =
          std::min_element(totals.begin(), totals.begin() + trials) - totals.begin();
      std::transform(trial_gaps.begin(), trial_gaps.end(), gaps.begin(),
                     [best](const auto& row) { return row[best]; });
      centroids_.push_back(candidates[best]);
    }
  }

  void assign(bool exact) {
    labels_.assign(space_.size(), 0);
    const auto largest = kernels<ProximityKernels>().largest;
    std::vector<float> fits(space_.size(), -1);
    for (std::size_t first = 0; first < centroids_.size(); first += kCentroidBatch) {
      const std::size_t count = std::min(kCentroidBatch, centroids_.size() - first);
      const auto offer = [&](std::size_t i, std::size_t c, float score) {
        if (score > fits[i]) {
          fits[i] = score;
          labels_[i] = static_cast<std::int32_t>(first + c);
        }
      };
      const auto choose = [&](std::size_t i, const float* scores) {
        std::array<float, kCentroidBatch> padded{};
        std::copy_n(scores, count, padded.begin());
        const std::size_t top = std::min(largest(padded.data(), padded.size()), count - 1);
        if (!exact) {
          return offer(i, top, scores[top]);
        }
        const float floor = std::max(fits[i], scores[top]) - 2 * space_.error(i);
        for (std::size_t c = 0; c < count; ++c) {
          if (scores[c] >= floor) {
            offer(i, c, static_cast<float>(space_.similarity(i, centroids_[first + c])));
          }
        }
      };
      space_.estimate(&centroids_[first], count, execution_, choose);
    }
    fill_empty_clusters(fits);
  }

  // An empty cluster takes the worst-fitting item of a cluster that can spare it.
  void fill_empty_clusters(const std::vector<float>& fits) {
    std::vector<std::size_t> sizes(centroids_.size());
    for (const std::int32_t label : labels_) {
      ++sizes[label];
    }
    if (std::find(sizes.begin(), sizes.end(), 0) == sizes.end()) {
      return;
    }
    std::vector<std::uint32_t> worst(labels_.size());
    std::iota(worst.begin(), worst.end(), 0);
    std::stable_sort(worst.begin(), worst.end(), [&](auto i, auto j) { return fits[i] < fits[j]; });
    auto next = worst.begin();
    for (std::size_t cluster = 0; cluster < sizes.size(); ++cluster) {
      if (sizes[cluster] == 0) {
        next = std::find_if(next, worst.end(), [&](auto i) { return sizes[labels_[i]] > 1; });
        --sizes[labels_[*next]];
        sizes[cluster] = 1;
        labels_[*next] = static_cast<std::int32_t>(cluster);
        centroids_[cluster] = space_.item(*next);
      }
    }
  }

  void update() {
    std::vector<std::vector<std::uint32_t>> members(centroids_.size());
    for (std::uint32_t i = 0; i < labels_.size(); ++i) {
      members[labels_[i]].push_back(i);
    }
    parallel_for(members.size(), execution_, [&](std::size_t cluster, const Worker& worker) {
      centroids_[cluster] = space_.mean(members[cluster], worker.execution);
    });
  }

  const Space& space_;
  const Execution& execution_;
  std::vector<Centroid> centroids_;
  std::vector<std::int32_t> labels_;
};

}  // namespace colorhist::detail
