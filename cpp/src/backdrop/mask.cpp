#include "backdrop/mask.hpp"

#include <algorithm>
#include <vector>

#include "backdrop/pixels.hpp"
#include "backdrop/separate.hpp"
#include "colorhist/palette.hpp"

namespace colorhist {
namespace {

using namespace detail;

// A blend reaches this many of the image's pixels from the backdrop, and falls short of this share
// of the contrast behind it.
constexpr std::ptrdiff_t kBlendWidth = 2;
constexpr double kNearlyPure = 0.9;

// The colors on one side of an outline, in 3 by 3 pixels of the small picture.
struct Side {
  int distance(Pixel pixel) const {
    int least = 255;
    for (int i = 0; i < count; ++i) {
      least = std::min(least, difference(pixel, colors[i]));
    }
    return least;
  }

  Pixel colors[9] = {};
  int count = 0;
};

// From the distances to the backdrop of a pixel and of those to either side of it.
bool is_blend(const int* distance, std::ptrdiff_t step) {
  const auto [outer, inner] = std::minmax(distance[-step], distance[step]);
  return 2 * outer < *distance && *distance < kNearlyPure * inner;
}

// Brings a separation to the image's size. Along the outline each pixel is decided by its own
// color, so the outline is as crisp as the image's.
class Enlarger {
 public:
  Enlarger(const PixelReader& reader, const Thumbnail& picture, const Separation& small)
      : reader_(reader), picture_(picture), small_(small) {}

  // The image's rows under one row of the picture.
  void write(std::ptrdiff_t row, std::uint8_t* keep) {
    const std::ptrdiff_t top = start(row, picture_.height, reader_.height()),
                         bottom = start(row + 1, picture_.height, reader_.height());
    const auto left = [&](std::ptrdiff_t column) {
      return start(column, picture_.width, reader_.width());
    };
    const std::uint8_t* labels = &small_.keep[row * picture_.width];
    for (std::ptrdiff_t first = 0, last = 1; first < picture_.width; first = last++) {
      const Rect near = around(first, row);
      if (is_mixed(near)) {
        decide({left(first), top, left(last), bottom}, near, labels[first], keep);
        continue;
      }
      for (; last < picture_.width && !is_mixed(around(last, row)); ++last) {
      }
      for (std::ptrdiff_t y = top; y < bottom; ++y) {
        std::uint8_t* line = keep + y * reader_.width();
        std::fill(line + left(first), line + left(last), labels[first]);
      }
    }
  }

 private:
  static std::ptrdiff_t start(std::int64_t index, std::int64_t count, std::int64_t pixels) {
    return static_cast<std::ptrdiff_t>((index * pixels + count / 2) / count);
  }

  Rect around(std::ptrdiff_t x, std::ptrdiff_t y) const {
    return {std::max<std::ptrdiff_t>(x - 1, 0), std::max<std::ptrdiff_t>(y - 1, 0),
            std::min(x + 2, picture_.width), std::min(y + 2, picture_.height)};
  }

  bool is_mixed(const Rect& near) const {
    int seen = 0;
    for (std::ptrdiff_t y = near.top; y < near.bottom; ++y) {
      const std::uint8_t* row = &small_.keep[y * picture_.width];
      seen |= (row[near.left] + 1) | (row[(near.left + near.right) / 2] + 1) |
              (row[near.right - 1] + 1);
    }
    return seen == 3;
  }

  // Each pixel goes to the side with the color most like it. Blends go too, to leave no halo.
  void decide(const Rect& block, const Rect& near, std::uint8_t own, std::uint8_t* keep) {
    Side sides[2];
    for (std::ptrdiff_t y = near.top; y < near.bottom; ++y) {
      for (std::ptrdiff_t x = near.left; x < near.right; ++x) {
        Side& side = sides[small_.keep[y * picture_.width + x]];
        side.colors[side.count++] = picture_.pixels[y * picture_.width + x];
      }
    }
    const std::ptrdiff_t width = read_around(block);
    distances_.resize(pixels_.size() - kPadding);
    std::transform(pixels_.begin(), pixels_.end() - kPadding, distances_.begin(), [&](Pixel pixel) {
      return byte_of(pixel, 3) > 0 ? sides[0].distance(pixel) : 0;
    });
    for (std::ptrdiff_t y = block.top; y < block.bottom; ++y) {
      std::ptrdiff_t at = (y - block.top + kBlendWidth) * width + kBlendWidth;
      for (std::ptrdiff_t x = block.left; x < block.right; ++x, ++at) {
        const int* distance = &distances_[at];
        keep[y * reader_.width() + x] =
            *distance > 2 * small_.noise && *distance + own > sides[1].distance(pixels_[at]) &&
            !is_blend(distance, kBlendWidth) && !is_blend(distance, kBlendWidth * width);
      }
    }
  }

  // The block and kBlendWidth around it, hidden past the image's edge. Returns their width.
  std::ptrdiff_t read_around(const Rect& block) {
    const std::ptrdiff_t left = block.left - kBlendWidth, top = block.top - kBlendWidth;
    const std::ptrdiff_t right = block.right + kBlendWidth, bottom = block.bottom + kBlendWidth;
    pixels_.assign((right - left) * (bottom - top) + kPadding, 0);
    const Rect shown{std::max<std::ptrdiff_t>(left, 0), std::max<std::ptrdiff_t>(top, 0),
                     std::min(right, reader_.width()), std::min(bottom, reader_.height())};
    each_span(shown, {}, [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
      Pixel span[kSpanBuffer];
      reader_.read_pixels(y, x, count, span);
      std::copy_n(span, count, &pixels_[(y - top) * (right - left) + x - left]);
    });
    return right - left;
  }

  const PixelReader& reader_;
  const Thumbnail& picture_;
  const Separation& small_;
  std::vector<Pixel> pixels_;
  std::vector<int> distances_;
};

bool shows_anything(const PixelReader& reader, const Execution& execution) {
  bool shown = reader.is_opaque();
  each_span(reader.whole(), execution, [&](std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count) {
    if (!shown) {
      Pixel pixels[kSpanBuffer];
      Coverage buffer[kSpanBuffer];
      const Coverage* coverage = reader.read(y, x, count, pixels, buffer);
      shown = coverage == nullptr || *std::max_element(coverage, coverage + count) > 0;
    }
  });
  return shown;
}

}  // namespace

std::optional<Rgb> detail::find_backdrop(const ImageView& image, std::uint8_t* keep,
                                         const Execution& execution) {
  PixelReader reader(image);
  if (shows_anything(reader, execution)) {
    const Thumbnail picture = shrink_to_working_size(reader, execution);
    if (const std::optional<Separation> small = separate(picture)) {
      const std::size_t grain = 1 + (1 << 21) / (image.width * image.height / picture.height);
      parallel_each(picture.height, grain, execution, [&](std::size_t row, const Worker&) {
        Enlarger(reader, picture, *small).write(static_cast<std::ptrdiff_t>(row), keep);
      });
      reader.keep_only(keep);
      if (shows_anything(reader, execution)) {  // A subject of a few pixels may be all blends.
        return small->color;
      }
    }
  }
  std::fill_n(keep, image.width * image.height, 1);
  return std::nullopt;
}

bool background_mask(const ImageView& image, std::uint8_t* keep, const Execution& execution) {
  return find_backdrop(image, keep, execution).has_value();
}

}  // namespace colorhist
