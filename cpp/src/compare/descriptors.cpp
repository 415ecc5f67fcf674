// Comparing and clustering descriptors.
#include <algorithm>
#include <numeric>

#include "colorhist/descriptor.hpp"
#include "compare/lloyd.hpp"
#include "descriptor/bytes.hpp"
#include "descriptor/look.hpp"
#include "histogram/ranking.hpp"

namespace colorhist {
namespace {

using namespace detail;

// What lloyd.hpp needs.
class LookSpace {
 public:
  using Centroid = Look;

  explicit LookSpace(const std::vector<Descriptor>& items) : items_(items) {}

  std::size_t size() const { return items_.size(); }
  Look item(std::size_t i) const { return items_[i].look; }

  double similarity(std::size_t i, const Look& centroid) const {
    return OpenLook(items_[i].look).similarity(OpenLook(centroid));
  }

  Look mean(const std::vector<std::uint32_t>& members, const Execution& execution) const {
    std::vector<Lab> colors;
    std::vector<Levels> levels;
    std::vector<double> weights;
    double texture_sums[Look::kTextureValues] = {};
    for (const std::uint32_t member : members) {
      const Look& look = items_[member].look;
      std::transform(std::begin(look.texture), std::end(look.texture), texture_sums, texture_sums,
                     std::plus<>());
      const OpenLook open(look);
      const LookBins& bins = open.bins();
      for (std::size_t i = 0; i < bins.size; ++i) {
        colors.push_back({bins.l[i] / kLookLightness, bins.a[i], bins.b[i]});
        Levels& bin = levels.emplace_back();
        for (std::size_t level = 0; level < kLookLevels; ++level) {
          bin[level] = bins.weights[level][i] * open.scale();
        }
        weights.push_back(std::accumulate(bin.begin(), bin.end(), 0.0));
      }
    }
    const std::vector<std::uint32_t> order = spatial_order(colors, weights);
    if (members.size() == 1 || order.empty()) {
      return item(members[0]);
    }
    std::uint8_t texture[Look::kTextureValues];
    std::transform(std::begin(texture_sums), std::end(texture_sums), texture,
                   [&](double sum) { return to_byte(sum / static_cast<double>(members.size())); });
    const Clustering fine =
        cluster(ColorSet(colors, order), pick(weights.data(), order), kFineBins, execution);
    const Clustering kept = fewer_bins(fine.centers, fine.weights);
    return make_look(kept.centers,
                     merge_levels(merge_levels(pick(levels.data(), order), fine), kept), texture);
  }

  static float error(std::size_t /*i*/) { return 0; }

  template <class Visit>
  void estimate(const Look* centroids, std::size_t count, const Execution& execution,
                Visit visit) const {
    const std::vector<OpenLook> open(centroids, centroids + count);
    parallel_each(size(), 1 + 1024 / count, execution, [&](std::size_t i, const Worker&) {
      const OpenLook look(items_[i].look);
      float scores[kCentroidBatch];
      for (std::size_t c = 0; c < count; ++c) {
        scores[c] = static_cast<float>(look.similarity(open[c]));
      }
      visit(i, scores);
    });
  }

 private:
  const std::vector<Descriptor>& items_;
};

// The parts that have no mean come from the member that is closest to it.
Descriptor complete(const Look& centroid, const std::vector<const Descriptor*>& members,
                    const Execution& execution) {
  const OpenLook open(centroid);
  std::vector<Histogram> histograms;
  std::vector<double> scores;
  for (const Descriptor* member : members) {
    histograms.push_back(to_histogram(member->mix));
    scores.push_back(open.similarity(OpenLook(member->look)));
  }
  Descriptor result = *members[std::max_element(scores.begin(), scores.end()) - scores.begin()];
  if (members.size() > 1) {
    const Histogram colors = mean(histograms, {}, execution);
    const Clustering kept = fewer_bins(colors.colors(), colors.weights());
    result.mix = make_mix(Histogram(kept.centers, kept.weights));
  }
  result.look = centroid;
  result.sketch = make_sketch(centroid);
  return result;
}

}  // namespace

double similarity(const Descriptor& a, const Descriptor& b) {
  return OpenLook(a.look).similarity(OpenLook(b.look));
}

void pairwise_distances(const std::vector<Descriptor>& rows, const std::vector<Descriptor>& columns,
                        double* distances, const Execution& execution) {
  constexpr std::size_t kTile = 32;
  const bool symmetric = &rows == &columns;
  const std::size_t width = columns.size(), across = round_up(width, kTile) / kTile;
  const auto open_tile = [](const std::vector<Descriptor>& items, std::size_t first) {
    std::vector<OpenLook> looks;
    looks.reserve(kTile);
    for (std::size_t i = first; i < std::min(first + kTile, items.size()); ++i) {
      looks.emplace_back(items[i].look);
    }
    return looks;
  };
  parallel_each(round_up(rows.size(), kTile) / kTile * across, 4, execution,
                [&](std::size_t tile, const Worker&) {
                  const std::size_t top = tile / across * kTile, left = tile % across * kTile;
                  if (symmetric && left < top) {
                    return;
                  }
                  const std::vector<OpenLook> xs = open_tile(rows, top),
                                              ys = open_tile(columns, left);
                  for (std::size_t i = 0; i < xs.size(); ++i) {
                    for (std::size_t j = symmetric && left == top ? i : 0; j < ys.size(); ++j) {
                      const double distance = 1 - xs[i].similarity(ys[j]);
                      distances[(top + i) * width + left + j] = distance;
                      if (symmetric) {
                        distances[(left + j) * width + top + i] = distance;
                      }
                    }
                  }
                });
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
