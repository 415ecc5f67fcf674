// The adaptive rule, in its two forms: on weighted colors, heaviest first, and pixel by pixel.
#pragma once

#include <array>
#include <vector>

#include "color/color_set.hpp"
#include "colorhist/binning.hpp"
#include "image/pixel_reader.hpp"

namespace colorhist::detail {

/// The weighted mean color of each of a set of clusters, summed in a fixed order.
class Means {
 public:
  explicit Means(std::size_t clusters) : sums_(clusters * kCopies) {}

  /// `point` is the color's place in its list.
  void add(std::size_t point, Label cluster, const Lab& color, double weight) {
    Sum& sum = sums_[static_cast<std::size_t>(cluster) * kCopies + point % kCopies];
    sum = {sum[0] + weight * color.l, sum[1] + weight * color.a, sum[2] + weight * color.b,
           sum[3] + weight};
  }

  /// Adds the points whose squared distance to their nearest center is at most `reach`.
  void add(const ColorSet& points, const std::vector<double>& weights, const Nearest& nearest,
           float reach);

  void add_cluster() { sums_.resize(sums_.size() + kCopies); }
  double weight(std::size_t cluster) const { return total(cluster)[3]; }
  Lab mean(std::size_t cluster) const;

  /// The means of the clusters that have some weight, and at least `minimum`.
  std::vector<Lab> survivors(double minimum) const;

 private:
  // Neighbors in a list mostly share a cluster, and would each wait for the last one's sum.
  static constexpr std::size_t kCopies = 4;
  using Sum = std::array<double, 4>;
  Sum total(std::size_t cluster) const;
  std::vector<Sum> sums_;
};

struct Points {
  ColorSet colors;
  std::vector<double> weights;
};

/// Positive weights over their sum, padded with zeros to whole groups.
std::vector<float> padded_shares(const std::vector<double>& weights);

/// Most points weigh too little to move a center on their own. Joining runs of those into their
/// means makes a pass several times shorter. No step within a run has a square as large as `reach`.
Points thinned(const ColorSet& points, const std::vector<float>& shares, float reach);

struct Settling {
  int passes;
  float reach;   ///< Points with a larger squared distance to their center do not count.
  bool medians;  ///< Whether to seek the least distance, and not the least squared distance.
};

/// Moves each center toward the middle of the points nearest to it: Lloyd's algorithm.
void settle(const Points& points, std::vector<Lab>& centers, const Settling& settling,
            const Execution& execution);

struct Clustering {
  std::vector<Lab> centers;     ///< At least one, and none without weight.
  std::vector<double> weights;  ///< Of the points nearest to each center.
  std::vector<Label> labels;    ///< Each point's nearest center.
};

/// Gives each point to its nearest center, and drops the centers that get none.
Clustering assign(const ColorSet& points, const std::vector<double>& weights,
                  std::vector<Lab> centers, const Execution& execution);

struct Passes {
  int rule = 3;
  int settling = 6;
  bool rebalancing = false;  ///< Whether faint bins beside larger ones move to where the error is.
};

/// Our form of the rule. Weights are positive; among equal ones, the earlier point comes first.
Clustering cluster(const ColorSet& points, const std::vector<double>& weights, const Adaptive& rule,
                   const Execution& execution, Passes passes = {});

/// The same for colors in any order, as a histogram with its largest bin first.
Histogram cluster(const std::vector<Lab>& colors, const std::vector<double>& weights,
                  const Adaptive& rule, const Execution& execution);

/// The rule for compacting a mean. An image's own bins end up closer than the usual separation,
/// which would therefore join them, and blur even the mean of a single histogram.
inline Adaptive compacting(double radius) { return {radius, 0.8}; }

/// The centers that the published rule finds, in the raster order of `reader`.
std::vector<Lab> cluster_literally(const PixelReader& reader, const Adaptive& rule,
                                   const Execution& execution);

}  // namespace colorhist::detail
