// The color of a backdrop everywhere in an image, guessed from its border.
#pragma once

#include <array>
#include <optional>

#include "image/pixel_reader.hpp"
#include "kernels/surface.hpp"

namespace colorhist::detail {

/// Each channel is a quadratic in x and y, which covers gradients and vignettes.
class BackdropFit {
 public:
  /// Nothing unless one such surface explains most of the border.
  static std::optional<BackdropFit> of(const PixelReader& reader);

  /// The expected colors of the span that starts at x in row y.
  Parabolas along(std::ptrdiff_t y, std::ptrdiff_t x) const;

  /// How far noise takes a backdrop pixel from its expected color, in 8-bit levels.
  int tolerance() const { return tolerance_; }

  /// How many rows, and columns, at each edge may be a frame around the backdrop.
  static std::ptrdiff_t inset(std::ptrdiff_t size) { return size / 50; }

  /// For 1, u, v, u², uv and v², where u and v run from -1 to 1 across the image.
  using Terms = std::array<double, 6>;
  using Surface = std::array<Terms, 3>;

 private:
  Surface surface_{};
  double width_ = 0, height_ = 0;
  int tolerance_ = 0;
};

}  // namespace colorhist::detail
