#include "image/pixel_reader.hpp"

#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/dispatch.hpp"
#include "base/require.hpp"
#include "image/samples.hpp"
#include "kernels/color.hpp"
#include "kernels/pixels.hpp"

namespace colorhist::detail {
namespace {

constexpr const char* kFloatRange =
    "image has float values that are NaN or outside 0 to 1; divide 0-255 data by 255, or pass "
    "uint8";

void check_plane(const std::optional<ImageView>& plane, const ImageView& image, const char* name) {
  if (plane && (plane->data == nullptr || plane->channels != 1 || plane->width != image.width ||
                plane->height != image.height)) {
    throw std::invalid_argument(
        std::string(name) + " must have one channel and the upright image's shape, (" +
        std::to_string(image.height) + ", " + std::to_string(image.width) + ")");
  }
}

void turn_view(ImageView& view, PixelReader::Turn turn) {
  if (turn.swapped) {
    std::swap(view.width, view.height);
    std::swap(view.row_stride, view.pixel_stride);
  }
  view.data =
      address(view, turn.reversed_y ? view.height - 1 : 0, turn.reversed_x ? view.width - 1 : 0);
  view.pixel_stride *= turn.reversed_x ? -1 : 1;
  view.row_stride *= turn.reversed_y ? -1 : 1;
}

// The span's samples as dense bytes: the caller's own memory if it is that already, else `bytes`.
template <class T>
const std::uint8_t* as_bytes(const ImageView& view, std::ptrdiff_t y, std::ptrdiff_t x,
                             std::size_t count, std::uint8_t* bytes) {
  const void* samples = address(view, y, x);
  T gathered[4 * kSpan];
  if (!is_dense(view)) {
    const auto same = [](T value) { return value; };
    const auto copy = view.channels == 1   ? copy_samples<T, 1, T, decltype(same)>
                      : view.channels == 3 ? copy_samples<T, 3, T, decltype(same)>
                                           : copy_samples<T, 4, T, decltype(same)>;
    T* to = sizeof(T) == 1 ? reinterpret_cast<T*>(bytes) : gathered;
    copy(view, y, x, count, to, same);
    samples = to;
  }
  if constexpr (sizeof(T) == 1) {
    return static_cast<const std::uint8_t*>(samples);
  } else {
    const auto& run = kernels<PixelKernels>();
    const auto round = sizeof(T) == 2   ? run.round_uint16
                       : sizeof(T) == 4 ? run.round_float32
                                        : run.round_float64;
    require(round(samples, count * view.channels, bytes), kFloatRange);
    return bytes;
  }
}

void read_mask(const ImageView& mask, std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count,
               Coverage* coverage) {
  if (mask.sample == Sample::boolean) {
    copy_samples<std::uint8_t, 1>(mask, y, x, count, coverage,
                                  [](std::uint8_t on) { return on != 0 ? kFullMask : 0; });
    return;
  }
  with_sample_type(mask.sample, [&](auto zero) {
    using T = decltype(zero);
    int invalid = 0;
    copy_samples<T, 1>(mask, y, x, count, coverage, [&invalid](T sample) {
      const float scaled =
          static_cast<float>(sample) * (static_cast<float>(kFullMask) / kSampleTop<T>);
      invalid |= static_cast<int>(!(std::abs(scaled / kFullMask - 0.5F) <= 0.5F + kFloatSlack));
      return static_cast<std::int32_t>(std::min(std::max(0.0F, scaled + 0.5F), float{kFullMask}));
    });
    require(invalid == 0, "mask has float values that are NaN or outside 0 to 1");
  });
}

}  // namespace

PixelReader::PixelReader(const ImageView& image, const std::optional<ImageView>& mask,
                         const std::optional<ImageView>& weights)
    : image_(image), mask_(mask), weights_(weights) {
  require(image.data != nullptr && image.width > 0 && image.height > 0, "image has no pixels");
  require(image.width <= kMaxPixels / image.height, "image has more than 2^30 pixels");
  require(image.channels == 1 || image.channels == 3 || image.channels == 4,
          "image must have 1, 3 or 4 channels");
  require(image.sample != Sample::boolean, "image must be uint8, uint16 or float");
  check_plane(mask, image, "mask");
  check_plane(weights, image, "an array given as weighting");
  if (image.channels == 3 && image.channel_stride < 0) {
    image_.data = address(image, 0, 0) + 2 * image.channel_stride;
    image_.channel_stride = -image.channel_stride;
    image_.order = image.order == ChannelOrder::rgb ? ChannelOrder::bgr : ChannelOrder::rgb;
  }
}

void PixelReader::keep_only(const std::uint8_t* keep) {
  keep_ = ImageView(keep, width(), height(), 1);
}

PixelReader PixelReader::in_memory_order() const {
  constexpr std::ptrdiff_t kShortRow = 16;
  PixelReader reader = *this;
  Turn& turn = reader.turn_;
  turn.swapped = std::min(width(), height()) < kShortRow
                     ? width() < height()
                     : std::abs(image_.pixel_stride) > std::abs(image_.row_stride);
  turn.reversed_x = (turn.swapped ? image_.row_stride : image_.pixel_stride) < 0;
  turn.reversed_y = (turn.swapped ? image_.pixel_stride : image_.row_stride) < 0;
  turn_view(reader.image_, turn);
  for (std::optional<ImageView>* plane : {&reader.mask_, &reader.weights_, &reader.keep_}) {
    if (*plane) {
      turn_view(**plane, turn);
    }
  }
  return reader;
}

PixelReader PixelReader::as_one_row() const {
  ImageView image = image_;
  if (image.width == 1) {
    image.pixel_stride = image.row_stride;
  }
  if (image.row_stride == image.width * image.pixel_stride) {
    image.width *= std::exchange(image.height, 1);
  }
  return PixelReader(image);
}

std::vector<Rect> PixelReader::bands(std::size_t limit) const {
  constexpr std::ptrdiff_t kBandPixels = 1 << 17;
  const auto count =
      std::clamp<std::ptrdiff_t>(width() * height() / kBandPixels, 1,
                                 static_cast<std::ptrdiff_t>(std::max<std::size_t>(limit, 1)));
  std::vector<Rect> parts;
  parts.reserve(count);
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    parts.push_back(height() >= 16 * count
                        ? Rect{0, height() * i / count, width(), height() * (i + 1) / count}
                        : Rect{width() * i / count, 0, width() * (i + 1) / count, height()});
  }
  return parts;
}

std::optional<PackedPixels> PixelReader::packed(const Rect& rect) const {
  const std::ptrdiff_t step = image_.pixel_stride;
  if (!is_opaque() || image_.sample != Sample::uint8 || image_.channels != 3 ||
      image_.channel_stride != 1 || (step != 3 && step != 4) ||
      image_.row_stride != width() * step ||
      (rect.bottom - rect.top > 1 && rect.right - rect.left < width()) ||
      (height() - rect.bottom + 1) * width() - rect.right < 2 * std::ptrdiff_t{kPadding}) {
    return std::nullopt;
  }
  return PackedPixels{address(image_, rect.top, rect.left), static_cast<int>(step),
                      image_.order == ChannelOrder::bgr};
}

void PixelReader::read_pixels(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count,
                              Pixel* pixels) const {
  const auto& run = kernels<PixelKernels>();
  const bool bgr = image_.order == ChannelOrder::bgr;
  if (image_.sample == Sample::uint8 && image_.channels == 3 && image_.pixel_stride == 4 &&
      image_.channel_stride == 1) {
    run.unpack(address(image_, y, x), count, 4, bgr, false, pixels);
    return;
  }
  for (std::size_t done = 0; done < count; done += kSpan) {
    const std::size_t size = std::min<std::size_t>(kSpan, count - done);
    std::uint8_t buffer[4 * kSpan];
    const std::uint8_t* bytes = with_sample_type(image_.sample, [&](auto zero) {
      return as_bytes<decltype(zero)>(image_, y, x + static_cast<std::ptrdiff_t>(done), size,
                                      buffer);
    });
    if (image_.channels == 1) {
      run.unpack_gray(bytes, size, pixels + done);
    } else {
      run.unpack(bytes, size, image_.channels, bgr, image_.channels == 4, pixels + done);
    }
  }
}

const Coverage* PixelReader::read(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count,
                                  Pixel* pixels, Coverage* coverage) const {
  read_pixels(y, x, count, pixels);
  if (is_opaque()) {
    return nullptr;
  }
  if (mask_) {
    read_mask(*mask_, y, x, count, coverage);
  } else {
    std::fill_n(coverage, count, kFullMask);
  }
  if (keep_) {
    const std::uint8_t* keep = address(*keep_, y, x);
    for (std::ptrdiff_t i = 0, step = keep_->pixel_stride; i < static_cast<std::ptrdiff_t>(count);
         ++i) {
      coverage[i] *= keep[i * step] != 0 ? 1 : 0;
    }
  }
  const bool full = kernels<PixelKernels>().apply_alpha(pixels, count, kFullCoverage, coverage);
  return full ? nullptr : coverage;
}

void PixelReader::read_lab(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count,
                           float* lab) const {
  const auto& run = kernels<ColorKernels>();
  if (image_.sample == Sample::uint8) {
    std::uint8_t buffer[3 * kSpan];
    const std::uint8_t* bytes = address(image_, y, x);
    if (image_.channels != 3 || !is_dense(image_) || image_.order != ChannelOrder::rgb) {
      Pixel pixels[kSpanBuffer];
      read_pixels(y, x, count, pixels);
      kernels<PixelKernels>().pack(pixels, count, buffer);
      bytes = buffer;
    }
    run.bytes_to_lab(bytes, count, lab);
    return;
  }
  ImageView rgb = image_;
  rgb.channel_stride *= image_.channels == 1 ? 0 : 1;
  if (image_.order == ChannelOrder::bgr) {
    rgb.data = address(rgb, 0, 0) + 2 * rgb.channel_stride;
    rgb.channel_stride = -rgb.channel_stride;
  }
  float buffer[3 * kSpan];
  const float* values = buffer;
  if (rgb.sample == Sample::float32 && rgb.channels == 3 && is_dense(rgb)) {
    values = reinterpret_cast<const float*>(address(rgb, y, x));
  } else {
    with_sample_type(rgb.sample, [&](auto zero) {
      using T = decltype(zero);
      copy_samples<T, 3>(rgb, y, x, count, buffer, [](T sample) {
        return static_cast<float>(sample) * (1.0F / static_cast<float>(kSampleTop<T>));
      });
    });
  }
  require(run.floats_to_lab(values, count, lab), kFloatRange);
}

void PixelReader::read_weights(std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count,
                               double* weights) const {
  const ImageView& view = weights_.value();
  with_sample_type(view.sample, [&](auto zero) {
    using T = decltype(zero);
    int invalid = 0;
    copy_samples<T, 1>(view, y, x, count, weights, [&invalid](T sample) {
      invalid |= static_cast<int>(!(sample >= T{})) |
                 static_cast<int>(sample > std::numeric_limits<T>::max());
      return static_cast<double>(sample);
    });
    require(invalid == 0, "an array given as weighting must be finite and not negative");
  });
}

}  // namespace colorhist::detail
