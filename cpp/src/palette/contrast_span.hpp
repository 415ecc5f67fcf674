// A span of pixels together with each one's contrast to its four neighbors.
#pragma once

#include <algorithm>

#include "base/dispatch.hpp"
#include "image/pixel_reader.hpp"
#include "kernels/surface.hpp"

namespace colorhist::detail {

class ContrastSpan {
 public:
  /// `count` is at most kSpan. Borders repeat.
  void read(const PixelReader& reader, std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
    const std::ptrdiff_t first = std::max<std::ptrdiff_t>(x - 1, 0);
    const std::ptrdiff_t size =
        std::min(x + static_cast<std::ptrdiff_t>(count) + 1, reader.width()) - first;
    covered_ = false;
    for (std::ptrdiff_t k = 0; k < 3; ++k) {
      Pixel* row = rows_[k] + 1 + (first - x);
      const std::ptrdiff_t from = std::clamp<std::ptrdiff_t>(y + k - 1, 0, reader.height() - 1);
      if (reader.read(from, first, size, row, coverage_) != nullptr) {
        covered_ = true;
        std::transform(row, row + size, coverage_, row,
                       [](Pixel pixel, Coverage coverage) { return coverage == 0 ? 0 : pixel; });
      }
      rows_[k][0] = row[0];
      row[size] = row[size - 1];
    }
    const Pixel* const rows[] = {rows_[0] + 1, rows_[1] + 1, rows_[2] + 1};
    kernels<SurfaceKernels>().contrast(rows, count, contrasts_);
  }

  /// A hidden pixel is 0.
  const Pixel* pixels() const { return rows_[1] + 1; }
  const Pixel* below() const { return rows_[2] + 1; }
  const std::int32_t* contrasts() const { return contrasts_; }

  /// Whether alpha or a mask may hide some of the pixels.
  bool covered() const { return covered_; }

  /// Whether the pixel is nearly transparent, or beside a hidden one.
  bool on_rim(std::size_t i) const {
    return covered_ && (rows_[1][i + 1] >> 24 < 64 || rows_[1][i] == 0 || rows_[1][i + 2] == 0 ||
                        rows_[0][i + 1] == 0 || rows_[2][i + 1] == 0);
  }

 private:
  bool covered_ = false;
  Pixel rows_[3][kSpanBuffer + 2] = {};
  Coverage coverage_[kSpanBuffer + 2] = {};
  std::int32_t contrasts_[kSpanBuffer] = {};
};

inline Rgb color_of(Pixel pixel) {
  const auto byte = [pixel](int k) { return static_cast<std::uint8_t>(pixel >> 8 * k); };
  return {byte(0), byte(1), byte(2)};
}

}  // namespace colorhist::detail
