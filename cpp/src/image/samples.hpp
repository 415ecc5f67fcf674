// Reads the samples of a span of an ImageView, of any type and with any strides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "colorhist/image.hpp"

namespace colorhist::detail {

/// Calls run(T{}) with the C++ type of `sample`.
template <class Run>
auto with_sample_type(Sample sample, Run run) {
  switch (sample) {
    case Sample::uint16:
      return run(std::uint16_t{});
    case Sample::float32:
      return run(float{});
    case Sample::float64:
      return run(double{});
    default:
      return run(std::uint8_t{});
  }
}

inline std::ptrdiff_t sample_size(Sample sample) {
  return with_sample_type(sample, [](auto zero) { return std::ptrdiff_t{sizeof zero}; });
}

/// The value that stands for white, or for a full mask.
template <class T>
constexpr T kSampleTop = std::is_floating_point_v<T> ? T{1} : std::numeric_limits<T>::max();

inline const std::uint8_t* address(const ImageView& view, std::ptrdiff_t y, std::ptrdiff_t x) {
  return static_cast<const std::uint8_t*>(view.data) + y * view.row_stride + x * view.pixel_stride;
}

/// Whether a row's samples follow each other with no gaps.
inline bool is_dense(const ImageView& view) {
  const std::ptrdiff_t size = sample_size(view.sample);
  return view.pixel_stride == view.channels * size &&
         (view.channels == 1 || view.channel_stride == size);
}

/// Writes change(sample) for the first `Channels` samples of `count` pixels, interleaved.
template <class T, int Channels, class Out, class Change>
void copy_samples(const ImageView& view, std::ptrdiff_t y, std::ptrdiff_t x, std::size_t count,
                  Out* __restrict out, Change change) {
  const std::uint8_t* from = address(view, y, x);
  const auto read = [&change](const std::uint8_t* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return change(value);
  };
  if (view.channels == Channels && is_dense(view)) {
    for (std::size_t i = 0; i < count * Channels; ++i) {
      out[i] = read(from + i * sizeof(T));
    }
    return;
  }
  const std::ptrdiff_t pixel_stride = view.pixel_stride, channel_stride = view.channel_stride;
  for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(count); ++i) {
    for (int channel = 0; channel < Channels; ++channel) {
      out[i * Channels + channel] = read(from + i * pixel_stride + channel * channel_stride);
    }
  }
}

}  // namespace colorhist::detail
