// Comparing and clustering descriptors.
#include <algorithm>
#include <numeric>

#include "colorhist/descriptor.hpp"
#include "compare/lloyd.hpp"
#include "compare/looks.hpp"
#include "descriptor/condense.hpp"
#include "descriptor/gist.hpp"
#include "descriptor/mix.hpp"
#include "kernels/looks.hpp"

namespace colorhist {
namespace {

using namespace detail;

std::vector<Look> looks_of(const std::vector<Descriptor>& descriptors) {
  return {descriptors.begin(), descriptors.end()};
}

// What lloyd.hpp needs.
class LookSpace {
 public:
  using Centroid = Look;

  explicit LookSpace(const std::vector<Descriptor>& items) : items_(looks_of(items)) {}

  std::size_t size() const { return items_.size(); }
  Look item(std::size_t i) const { return items_[i]; }

  double similarity(std::size_t i, const Look& centroid) const {
    return colorhist::similarity(items_[i], centroid);
  }

  Look mean(const std::vector<std::uint32_t>& members, const Execution& /*execution*/) const {
    LookValues sums{};
    for (const std::uint32_t member : members) {
      std::transform(sums.begin(), sums.end(), items_[member].values, sums.begin(), std::plus<>());
    }
    return members.size() == 1 ? items_[members[0]] : to_look(sums);
  }

  static float error(std::size_t /*i*/) { return 0; }

  template <class Visit>
  void estimate(const Look* centroids, std::size_t count, const Execution& execution,
                Visit visit) const {
    parallel_each(size(), 1 + 16384 / count, execution, [&](std::size_t i, const Worker&) {
      float scores[kCentroidBatch];
      std::transform(centroids, centroids + count, scores, [&](const Look& centroid) {
        return static_cast<float>(similarity(i, centroid));
      });
      visit(i, scores);
    });
  }

 private:
  std::vector<Look> items_;
};

// The parts that have no mean come from the member that is closest to it.
Descriptor complete(const Look& centroid, const std::vector<const Descriptor*>& members,
                    const Execution& execution) {
  std::vector<Histogram> histograms;
  std::vector<double> scores;
  for (const Descriptor* member : members) {
    histograms.push_back(to_histogram(member->mix));
    scores.push_back(similarity(centroid, member->look));
  }
  Descriptor result = *members[std::max_element(scores.begin(), scores.end()) - scores.begin()];
  if (members.size() > 1) {
    const Histogram colors = mean(histograms, {}, execution);
    const Condensed kept = condense(colors.colors(), colors.weights(), kDescriptorBins);
    result.mix = make_mix(Histogram(kept.colors, kept.weights));
  }
  set_look(result, centroid);
  return result;
}

}  // namespace

double similarity(const Look& a, const Look& b) {
  return similarity_at(kernels<LookKernels>().compare_pair(a.values, b.values));
}

void pairwise_distances(const std::vector<Descriptor>& rows, const std::vector<Descriptor>& columns,
                        double* distances, const Execution& execution) {
  constexpr std::size_t kTile = 64;
  const bool symmetric = &rows == &columns;
  const std::size_t width = columns.size(), across = round_up(width, kTile) / kTile;
  const auto fill_tile = [&](std::size_t tile, const Worker&) {
    const std::size_t top = tile / across * kTile, left = tile % across * kTile;
    for (std::size_t i = top; i < std::min(top + kTile, rows.size()); ++i) {
      for (std::size_t j = symmetric ? std::max(left, i) : left; j < std::min(left + kTile, width);
           ++j) {
        distances[i * width + j] = 1 - similarity(rows[i], columns[j]);
        if (symmetric) {
          distances[j * width + i] = distances[i * width + j];
        }
      }
    }
  };
  parallel_each(round_up(rows.size(), kTile) / kTile * across, 4, execution, fill_tile);
}

Clusters<Descriptor> kmeans(const std::vector<Descriptor>& descriptors, int k,
                            const KMeansOptions& options, const Execution& execution) {
  const LookSpace space(descriptors);
  Clusters<Look> clusters = Lloyd(space, execution).run(k, options);
  std::vector<std::vector<const Descriptor*>> members(clusters.centroids.size());
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    members[clusters.labels[i]].push_back(&descriptors[i]);
  }
  std::vector<Descriptor> centroids(members.size());
  parallel_for(members.size(), execution, [&](std::size_t c, const Worker& worker) {
    centroids[c] = complete(clusters.centroids[c], members[c], worker.execution);
  });
  return {std::move(clusters.labels), std::move(centroids), clusters.iterations};
}

}  // namespace colorhist
