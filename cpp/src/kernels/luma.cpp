#include "kernels/luma.hpp"

#include "kernels/simd/vectors.hpp"

namespace colorhist::detail {
namespace {

using Bytes = Vector<std::uint8_t, kLanes == 1 ? 1 : 16>;
constexpr std::ptrdiff_t kBytes = sizeof(Bytes);

void to_luma(const Pixel* __restrict pixels, std::size_t count, int ground,
             std::uint8_t* __restrict luma) {
  for (std::size_t i = 0; i < count; ++i) {
    const Pixel p = pixels[i];
    const auto own = static_cast<std::uint16_t>(
        (77 * (p & 255) + 150 * (p >> 8 & 255) + 29 * (p >> 16 & 255) + 128) >> 8);
    const auto alpha = static_cast<std::uint16_t>((p >> 24) + (p >> 31));  // up to 256
    const auto mixed = static_cast<std::uint16_t>(own * alpha + ground * (256 - alpha) + 128);
    luma[i] = static_cast<std::uint8_t>(mixed >> 8);
  }
}

void row_ranges(const LumaView& view, std::uint8_t* ranges) {
  for (std::ptrdiff_t y = 0; y < view.height; ++y) {
    const std::uint8_t* row = view.bytes + y * view.stride;
    std::uint8_t low = 255, high = 0;
    if (view.width >= kBytes) {
      auto lows = load<Bytes>(row + view.width - kBytes), highs = lows;
      for (std::ptrdiff_t x = 0; x + kBytes < view.width; x += kBytes) {
        lows = min(lows, load<Bytes>(row + x));
        highs = max(highs, load<Bytes>(row + x));
      }
      low = reduce<std::uint8_t>(lows, [](auto p, auto q) { return min(p, q); });
      high = reduce<std::uint8_t>(highs, [](auto p, auto q) { return max(p, q); });
    } else {
      for (std::ptrdiff_t x = 0; x < view.width; ++x) {
        low = min(low, row[x]);
        high = max(high, row[x]);
      }
    }
    ranges[y] = static_cast<std::uint8_t>(high - low);
  }
}

void column_ranges(const LumaView& view, std::uint8_t* ranges) {
  for (std::ptrdiff_t x = 0; x < view.width; x += kBytes) {
    auto lows = load<Bytes>(view.bytes + x), highs = lows;
    for (std::ptrdiff_t y = 1; y < view.height; ++y) {
      const auto values = load<Bytes>(view.bytes + y * view.stride + x);
      lows = min(lows, values);
      highs = max(highs, values);
    }
    store<Bytes>(ranges + x, highs - lows);
  }
}

std::ptrdiff_t count_shaded(const LumaView& view, int most) {
  static constexpr std::uint8_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  constexpr std::ptrdiff_t kMostInByte = 255;
  std::ptrdiff_t count = 0;
  for (std::ptrdiff_t x = 0; x < view.width; x += kBytes) {
    const auto columns = static_cast<std::uint8_t>(min(view.width - x, kBytes));
    const Bytes limit =
        load<Bytes>(kNumbers) < columns ? Bytes{} + static_cast<std::uint8_t>(most) : Bytes{};
    for (std::ptrdiff_t first = 1; first < view.height; first += kMostInByte) {
      Bytes counts{};
      for (std::ptrdiff_t y = first; y < min(view.height, first + kMostInByte); ++y) {
        const std::uint8_t* at = view.bytes + y * view.stride + x;
        const auto own = load<Bytes>(at), above = load<Bytes>(at - view.stride);
        const auto less_one = static_cast<Bytes>(max(own, above) - min(own, above) - 1);
        // NOLINTNEXTLINE(readability-redundant-casting): one lane would be promoted to int.
        counts = less_one < limit ? static_cast<Bytes>(counts + 1) : counts;
      }
      for (const std::uint8_t part : Lanes<std::uint8_t, Bytes>(counts).at) {
        count += part;
      }
    }
  }
  return count;
}

void sum_rows(const LumaView& view, const float* __restrict weights, float* __restrict sums) {
  const std::ptrdiff_t width = (view.width + kPadding - 1) / kPadding * kPadding;
  std::memset(sums, 0, width * sizeof(float));
  for (std::ptrdiff_t y = 0; y < view.height; ++y) {
    const std::uint8_t* __restrict row = view.bytes + y * view.stride;
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      sums[x] += weights[y] * static_cast<float>(row[x]);
    }
  }
}

constexpr LumaKernels kKernels = {to_luma, row_ranges, column_ranges, count_shaded, sum_rows};

}  // namespace

const LumaKernels LumaKernels::COLORHIST_LEVEL = kKernels;

}  // namespace colorhist::detail
