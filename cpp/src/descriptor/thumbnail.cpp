#include "descriptor/thumbnail.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "colorhist/descriptor.hpp"
#include "extract/cells.hpp"
#include "kernels/texture.hpp"

namespace colorhist::detail {
namespace {

// Red, green, blue and 255, each times coverage.
using Sum = std::array<float, 4>;

// The old pixels that one new pixel covers along an axis, and how much of the two at the ends.
struct Extent {
  std::ptrdiff_t first, last;
  float first_part, last_part;

  float part(std::ptrdiff_t i) const { return i == first ? first_part : i == last ? last_part : 1; }
};

std::vector<Extent> extents(std::int64_t from, std::int64_t to) {
  std::vector<Extent> result;
  const auto part = [to](std::int64_t length) {
    return static_cast<float>(length) / static_cast<float>(to);
  };
  for (std::int64_t start = 0; start < from * to; start += from) {
    const std::int64_t first = start / to, last = (start + from - 1) / to;
    const float last_part = last > first ? part(start + from - last * to) : 0;
    result.push_back({first, last, part((first + 1) * to - start), last_part});
  }
  return result;
}

// Returns the largest sum of coverage.
float sum_row(const PixelReader& reader, const Extent& rows, const std::vector<Extent>& columns,
              Sum* sums, const Execution& execution) {
  const auto add_pixels = kernels<TextureKernels>().add_pixels;
  std::size_t column = 0;
  float most = 0;
  for (std::ptrdiff_t left = 0; left < reader.width(); left += kSpan) {
    const std::ptrdiff_t count = std::min(kSpan, reader.width() - left), right = left + count;
    alignas(64) float stacked[4 * kSpan];
    std::fill_n(stacked, 4 * count, 0.0F);
    for (std::ptrdiff_t y = rows.first; y <= rows.last; ++y) {
      Pixel pixels[kSpanBuffer];
      Coverage buffer[kSpanBuffer];
      const Coverage* coverage = reader.read(y, left, count, pixels, buffer);
      add_pixels(pixels, coverage, count,
                 rows.part(y) / (coverage != nullptr ? float{kFullCoverage} : 1), stacked);
    }
    for (; column < columns.size() && columns[column].first < right; ++column) {
      const Extent& extent = columns[column];
      Sum sum = sums[column];
      const auto add = [&](std::ptrdiff_t x, float part) {
        for (std::ptrdiff_t k = 0; k < 4; ++k) {
          sum[k] += part * stacked[4 * (x - left) + k];
        }
      };
      if (extent.first >= left) {
        add(extent.first, extent.first_part);
      }
      for (std::ptrdiff_t x = std::max(extent.first + 1, left); x < std::min(extent.last, right);
           ++x) {
        add(x, 1);
      }
      if (extent.last >= right) {
        sums[column] = sum;
        break;
      }
      add(extent.last, extent.last_part);
      sums[column] = sum;
      most = std::max(most, sum[3]);
    }
    if (right < reader.width()) {
      checkpoint(execution);
    }
  }
  return most;
}

}  // namespace

ImageView Thumbnail::view() const {
  ImageView image(pixels.data(), width, height, 4);
  image.channels = opaque ? 3 : 4;
  return image;
}

Thumbnail shrink(const PixelReader& reader, std::ptrdiff_t width, std::ptrdiff_t height,
                 const Execution& execution) {
  const std::vector<Extent> rows = extents(reader.height(), height),
                            columns = extents(reader.width(), width);
  std::vector<Sum> sums(rows.size() * columns.size());
  std::vector<float> peaks(rows.size());
  const std::size_t grain = 1 + (1 << 19) / (reader.width() * reader.height() / height);
  parallel_each(rows.size(), grain, execution, [&](std::size_t y, const Worker& worker) {
    peaks[y] = sum_row(reader, rows[y], columns, &sums[y * columns.size()], worker.execution);
  });

  const float most = *std::max_element(peaks.begin(), peaks.end());
  require(most > 0, kNothingVisible);
  Thumbnail thumbnail{width, height, std::vector<Pixel>(sums.size() + kPadding), false};
  thumbnail.opaque = kernels<TextureKernels>().round_pixels(sums[0].data(), sums.size(), most,
                                                            thumbnail.pixels.data());
  return thumbnail;
}

Thumbnail shrink_to_working_size(const PixelReader& reader, const Execution& execution) {
  const std::ptrdiff_t shorter = std::min(reader.width(), reader.height());
  const std::ptrdiff_t longer = std::max(reader.width(), reader.height());
  if (shorter * longer <= kWorkingPixels) {
    return shrink(reader, reader.width(), reader.height(), execution);
  }
  const double ratio = static_cast<double>(shorter) / static_cast<double>(longer);
  const std::ptrdiff_t narrow = std::max(1L, std::lround(std::sqrt(kWorkingPixels * ratio)));
  const std::ptrdiff_t wide = std::min(longer, kWorkingPixels / narrow);
  return reader.width() >= reader.height() ? shrink(reader, wide, narrow, execution)
                                           : shrink(reader, narrow, wide, execution);
}

}  // namespace colorhist::detail
