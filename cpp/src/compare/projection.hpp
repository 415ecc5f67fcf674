// Weighted correlation is a dot product in a space of functions of color. This projects a histogram
// onto a few smooth functions there (Nyström's method), so that plain vectors can stand in for it.
//
// The functions are soft blobs that tile the sRGB gamut, smaller among the muted colors that fill
// most photos. They come from arithmetic that IEEE 754 fixes to the last bit, and from no data.
#pragma once

#include <cstddef>
#include <vector>

#include "color/color_set.hpp"

namespace colorhist::detail {

class Projection {
 public:
  struct Settings {
    std::size_t dimensions;
    float radius;  ///< Of the bins.
    double step;   ///< Between the colors at which functions are sampled, in CIE94 units.
    /// Added to each blob's correlation with itself, as a share. CIE94 keeps the correlations a
    /// hair from being definite, and more so the smaller the blobs are.
    double margin;
  };

  explicit Projection(const Settings& settings, const Execution& execution = {});

  std::size_t dimensions() const { return settings_.dimensions; }

  /// Writes dimensions() values.
  void apply(const ColorPlanes& bins, const float* weights, float* vector) const;

 private:
  Settings settings_;
  ColorSet samples_;
  std::vector<float> basis_;  // For each sample, its weight in each function.
};

}  // namespace colorhist::detail
