// An image at the size at which it is described.
#pragma once

#include <cstddef>
#include <vector>

#include "image/pixel_reader.hpp"

namespace colorhist::detail {

struct Thumbnail {
  std::ptrdiff_t width, height;
  /// Row by row, with padding at the end. The most opaque pixel has alpha 255.
  std::vector<Pixel> pixels;
  bool opaque;  ///< Whether all do.

  std::size_t size() const { return static_cast<std::size_t>(width * height); }
  ImageView view() const;
};

/// Averages over areas, weighing pixels by their coverage. The new size is at most the image's.
/// Throws if no pixel has any coverage.
Thumbnail shrink(const PixelReader& reader, std::ptrdiff_t width, std::ptrdiff_t height,
                 const Execution& execution);

/// To at most kWorkingPixels, in the same proportions. Enlarging a small image would blur it, and
/// make it less like its original.
Thumbnail shrink_to_working_size(const PixelReader& reader, const Execution& execution);

}  // namespace colorhist::detail
