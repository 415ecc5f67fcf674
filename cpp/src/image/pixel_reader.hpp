// An image with its mask and pixel weights, checked once and read a span of a row at a time.
// Whatever the caller's layout and sample type, the rest of the core sees packed 8-bit pixels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "colorhist/image.hpp"
#include "kernels/layout.hpp"

namespace colorhist::detail {

/// Alpha times mask, in fixed point, so that the order of a sum cannot matter.
using Coverage = std::uint32_t;
constexpr Coverage kFullMask = 255U << 15;
constexpr Coverage kFullCoverage = 255 * kFullMask;

/// The most pixels to read at once; buffers of this length stay in the first cache.
constexpr std::ptrdiff_t kSpan = 1024;
constexpr std::size_t kSpanBuffer = kSpan + kPadding;

constexpr std::size_t kMaxBands = 32;

struct Rect {
  std::ptrdiff_t left, top, right, bottom;
};

/// Calls run(y, x, count) for the spans of `rect` in raster order.
template <class Run>
void each_span(const Rect& rect, const Execution& execution, Run run) {
  for (std::ptrdiff_t y = rect.top; y < rect.bottom; ++y) {
    for (std::ptrdiff_t x = rect.left; x < rect.right; x += kSpan) {
      if ((y + x / kSpan) % 16 == 0) {
        checkpoint(execution);
      }
      run(y, x, static_cast<std::size_t>(std::min(kSpan, rect.right - x)));
    }
  }
}

class PixelReader {
 public:
  explicit PixelReader(const ImageView& image, const std::optional<ImageView>& mask = std::nullopt,
                       const std::optional<ImageView>& weights = std::nullopt);

  /// Also hides the pixels whose byte in `keep` is 0. It has one for each pixel, row by row.
  void keep_only(const std::uint8_t* keep);

  /// The same pixels, turned and mirrored so that rows are long and run forward through memory.
  PixelReader in_memory_order() const;

  /// What in_memory_order() did: first the axes were swapped, then each was reversed.
  struct Turn {
    bool swapped = false, reversed_x = false, reversed_y = false;
  };
  Turn turn() const { return turn_; }

  std::ptrdiff_t width() const { return image_.width; }
  std::ptrdiff_t height() const { return image_.height; }
  Rect whole() const { return {0, 0, width(), height()}; }
  bool has_weights() const { return weights_.has_value(); }

  /// At most `limit` parts of the image, each worth a thread. They depend on its size alone.
  std::vector<Rect> bands(std::size_t limit = kMaxBands) const;

  /// Whether no alpha or mask can hide a pixel.
  bool is_opaque() const { return image_.channels != 4 && !mask_ && !keep_; }

  /// The pixels of `rect` in place, if they are opaque 8-bit colors that follow each other, and
  /// enough more follow them to serve as padding.
  std::optional<PackedPixels> packed(const Rect& rect) const;

  void read_pixels(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count, Pixel* pixels) const;

  /// Reads pixels and their coverage. Returns `coverage`, or null if all of it is full.
  const Coverage* read(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count, Pixel* pixels,
                       Coverage* coverage) const;

  /// Interleaved Lab at the full precision of the samples; `count` is at most kSpan.
  void read_lab(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count, float* lab) const;

  void read_weights(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count, double* weights) const;

  /// Calls run(reader, y, x, count, position, worker) for every span, in any order. `position` is
  /// the number of the span's first pixel in raster order.
  template <class Run>
  void map(const Execution& execution, Run run) const {
    const PixelReader reader = as_one_row();
    // A turned image is read in narrow columns, so that each cache line it loads is used up.
    const bool turned = std::abs(reader.image_.pixel_stride) > std::abs(reader.image_.row_stride);
    const std::vector<Rect> parts = reader.bands();
    parallel_for(parts.size(), execution, [&](std::size_t task, const Worker& worker) {
      const Rect& part = parts[task];
      const std::ptrdiff_t step = turned && reader.height() > 1 ? 128 : reader.width();
      for (std::ptrdiff_t left = part.left; left < part.right; left += step) {
        each_span({left, part.top, std::min(left + step, part.right), part.bottom},
                  worker.execution, [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
                    run(reader, y, x, count, y * reader.width() + x, worker);
                  });
      }
    });
  }

 private:
  /// The image alone, with its rows joined if they follow each other in memory.
  PixelReader as_one_row() const;

  ImageView image_;
  std::optional<ImageView> mask_, weights_, keep_;
  Turn turn_;
};

}  // namespace colorhist::detail
