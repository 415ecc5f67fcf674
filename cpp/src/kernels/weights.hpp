// Pixel weights from a 3×3 neighborhood. Each kernel takes the rows above, at and below the pixels,
// and reads one value before and after each row. A hidden neighbor counts as a copy of the center.
#pragma once

#include "kernels/layout.hpp"

namespace colorhist::detail {

/// The lightness that marks a hidden pixel in a row of Lab colors.
constexpr float kHiddenLightness = -100;

struct WeightKernels {
  /// `hidden` says whether any pixel may be marked as hidden.
  using FromColors = void (*)(const LabPlanes* rows, std::size_t count, bool hidden,
                              float* weights);
  using FromLabels = void (*)(const Label* const* rows, std::size_t count, float* weights);

  FromColors laplacian_squared, laplacian, inverse_laplacian;
  FromLabels probability, entropy, fuzzy_probability, fuzzy_entropy;

  static const WeightKernels baseline, avx2, avx512;
};

}  // namespace colorhist::detail
