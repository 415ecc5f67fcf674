#include "colorhist/image.hpp"

#include <cstring>

#include "base/dispatch.hpp"
#include "image/pixel_reader.hpp"
#include "image/samples.hpp"
#include "kernels/pixels.hpp"

namespace colorhist {

using namespace detail;

ImageView::ImageView(const void* pixels, std::ptrdiff_t columns, std::ptrdiff_t rows,
                     int channel_count, std::ptrdiff_t row_bytes, ChannelOrder channel_order,
                     Sample sample_type)
    : data(pixels),
      width(columns),
      height(rows),
      channels(channel_count),
      order(channel_order),
      sample(sample_type),
      row_stride(row_bytes != 0 ? row_bytes : columns * channel_count * sample_size(sample_type)),
      pixel_stride(channel_count * sample_size(sample_type)),
      channel_stride(sample_size(sample_type)) {}

void to_uint8(const ImageView& image, std::uint8_t* pixels, const Execution& execution) {
  PixelReader(image).map(execution,
                         [&](const PixelReader& reader, std::ptrdiff_t y, std::ptrdiff_t x,
                             std::size_t count, std::ptrdiff_t position, const Worker&) {
                           Pixel span[kSpanBuffer];
                           reader.read_pixels(y, x, count, span);
                           if (image.channels == 4) {
                             std::memcpy(pixels + 4 * position, span, 4 * count);
                           } else {
                             kernels<PixelKernels>().pack(span, count, pixels + 3 * position);
                           }
                         });
}

}  // namespace colorhist
