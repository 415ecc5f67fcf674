// A view of pixels that someone else owns. Strides and channel order are free, so a cv::Mat, a
// NumPy slice or a rotated photo needs no copy.
#pragma once

#include <cstddef>
#include <cstdint>

#include "colorhist/execution.hpp"

namespace colorhist {

/// The type sets the range: 0 to 255, 0 to 65535, 0 to 1 for floats, and 0 or 1 for a boolean byte.
enum class Sample : std::uint8_t { uint8, uint16, float32, float64, boolean };

/// With four channels, alpha is last in both orders.
enum class ChannelOrder : std::uint8_t { rgb, bgr };

/// Past this many pixels the fixed-point sums could overflow, so larger images are refused.
inline constexpr std::ptrdiff_t kMaxPixels = std::ptrdiff_t{1} << 30;

struct ImageView {
  ImageView() = default;

  /// Interleaved pixels, with rows `row_bytes` apart; 0 means that rows have no padding.
  ImageView(const void* pixels, std::ptrdiff_t columns, std::ptrdiff_t rows, int channel_count = 3,
            std::ptrdiff_t row_bytes = 0, ChannelOrder channel_order = ChannelOrder::rgb,
            Sample sample_type = Sample::uint8);

  const void* data = nullptr;  ///< The first sample of the top left pixel.
  std::ptrdiff_t width = 0;
  std::ptrdiff_t height = 0;
  int channels = 3;  ///< 1 (gray), 3, or 4 (with straight alpha).
  ChannelOrder order = ChannelOrder::rgb;
  Sample sample = Sample::uint8;
  std::ptrdiff_t row_stride = 0;  ///< Strides are in bytes, and may be negative.
  std::ptrdiff_t pixel_stride = 0;
  std::ptrdiff_t channel_stride = 0;
};

/// Writes the image as packed 8-bit RGB, or as RGBA if it has four channels.
void to_uint8(const ImageView& image, std::uint8_t* pixels, const Execution& execution = {});

}  // namespace colorhist
