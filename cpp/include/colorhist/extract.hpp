// From an image to its histogram. Every option goes through one pipeline:
// pixels -> cells -> bins -> labels -> weights -> counts for each window -> accumulation.
// Functions here throw std::invalid_argument, naming the argument, for input they cannot use.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "colorhist/binning.hpp"
#include "colorhist/execution.hpp"
#include "colorhist/histogram.hpp"
#include "colorhist/image.hpp"

namespace colorhist {

/// What a pixel adds to its bin in place of 1. docs/methods.md has the formulas.
enum class Weighting : std::uint8_t {
  none,
  laplacian_squared,
  laplacian,
  inverse_laplacian,
  probability,
  entropy,
  fuzzy_probability,
  fuzzy_entropy,
};

/// How the histograms of the windows combine into one.
enum class Accumulation : std::uint8_t { none, additive, multiplicative };

/// Row y of the image is in window row y * rows / height; columns likewise.
struct Grid {
  int rows = 4;
  int columns = 4;
};

struct HistogramOptions {
  Binning binning = Adaptive{};
  Weighting weighting = Weighting::none;
  int neighborhood = 3;  ///< The side of the square for count-based weightings: odd, 3 to 1023.
  Accumulation accumulation = Accumulation::none;
  Grid grid;
  double exponent = 0.5;  ///< Of additive accumulation: above 0, at most 1.
  /// One channel, of the image's size. Like alpha, it scales a pixel's weight by 0 to 1.
  std::optional<ImageView> mask;
  /// One channel, of the image's size: the caller's own weighting, finite and not negative.
  /// Samples count at face value, whatever their type.
  std::optional<ImageView> pixel_weights;
};

/// Throws if a parameter is out of range.
void validate(const HistogramOptions& options);

/// An opaque pixel weighs 1. Adaptive bins come largest first, and none is empty.
Histogram histogram(const ImageView& image, const HistogramOptions& options = {},
                    const Execution& execution = {});

/// One histogram for each window of options.grid, row by row, on the whole image's bins.
/// options.accumulation is not used.
std::vector<Histogram> window_histograms(const ImageView& image,
                                         const HistogramOptions& options = {},
                                         const Execution& execution = {});

/// Writes the number of each pixel's nearest bin, row by row, to `labels` (width * height values).
/// Fully transparent pixels get 0.
void quantize(const ImageView& image, const Histogram& bins, std::int32_t* labels,
              const Execution& execution = {});

}  // namespace colorhist
