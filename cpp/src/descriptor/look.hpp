// Making and comparing the parts of a Descriptor that stand for the whole image.
#pragma once

#include <vector>

#include "colorhist/descriptor.hpp"
#include "descriptor/recipe.hpp"
#include "descriptor/texture.hpp"
#include "extract/clustering.hpp"
#include "kernels/matching.hpp"

namespace colorhist::detail {

/// Merges bins until at most kDescriptorBins are left. The labels say where each bin went.
Clustering fewer_bins(const std::vector<Lab>& colors, const std::vector<double>& weights);

/// The sum of the levels of each cluster's members.
std::vector<Levels> merge_levels(const std::vector<Levels>& levels, const Clustering& clustering);

/// Takes the 3/8 power of each level's color density, so that large areas do not drown the rest.
std::vector<Levels> temper(const std::vector<Lab>& colors, std::vector<Levels> levels);

/// From at most kDescriptorBins bins, with tempered weights on any scale.
Look make_look(const std::vector<Lab>& colors, const std::vector<Levels>& levels,
               const std::uint8_t* texture);

Sketch make_sketch(const Look& look);

/// `histogram` has at most kDescriptorBins bins.
Mix make_mix(const Histogram& histogram);

/// A Look unpacked for comparing. It must outlive this.
class OpenLook {
 public:
  explicit OpenLook(const Look& look);

  const LookBins& bins() const { return bins_; }
  ColorPlanes planes() { return {bins_.l, bins_.a, bins_.b, bins_.chroma, bins_.root, bins_.size}; }
  float scale() const;  ///< Gives the weights a norm of 1.

  double similarity(const OpenLook& other) const;
  /// May return 0 in place of a similarity that is below `floor`.
  double similarity(const Look& other, double floor) const;

 private:
  double correlation(const OpenLook& other) const;

  const Look* look_;
  LookBins bins_;
};

}  // namespace colorhist::detail
