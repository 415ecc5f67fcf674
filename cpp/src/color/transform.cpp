// A pixel costs six table lookups and two additions, with its three channels packed in one 64-bit
// word. This is not a per-level kernel because it is faster so: with AVX2, polynomials in place of
// the tables took 1.3 times as long, and gathers 2.5 times.
#include "colorhist/transform.hpp"

#include <algorithm>
#include <cmath>

#include "base/require.hpp"
#include "color/gamut.hpp"

namespace colorhist {

using namespace detail;

namespace {

// Steps from black to white. At the steep end of the sRGB curve, five steps make one level.
constexpr double kSteps = 16384;
// Three terms are rounded, so a sum may pass its exact bounds by this much.
constexpr long kSlack = 2;

}  // namespace

SrgbTransform::SrgbTransform(const Curves& curves, const Matrix& matrix) {
  double lowest = 0, highest = 1;
  for (const auto& row : matrix) {
    double negative = 0, positive = 0;
    for (const double entry : row) {
      require(std::abs(entry) <= 4, "matrix entries must be between -4 and 4");
      (entry < 0 ? negative : positive) += entry;
    }
    lowest = std::min(lowest, negative);
    highest = std::max(highest, positive);
  }
  const double steps = std::min(kSteps, 65500 / (highest - lowest));
  const long black = std::lround(-lowest * steps) + kSlack;

  for (std::size_t channel = 0; channel < 3; ++channel) {
    for (std::size_t value = 0; value < 256; ++value) {
      const double light = curves[channel][value];
      require(light >= 0 && light <= 1, "curves must hold values from 0 to 1");
      // A negative term borrows from the next field, and the full sum pays it back.
      for (std::size_t row = 0; row < 3; ++row) {
        const long term = std::lround(matrix[row][channel] * light * steps);
        contributions_[channel][value] +=
            static_cast<std::uint64_t>(channel == 0 ? term + black : term) << (16 * row);
      }
    }
  }

  for (int level = 0; level < 255; ++level) {
    const auto end = black + static_cast<long>(std::ceil(decode_srgb((level + 0.5) / 255) * steps));
    encoded_.resize(end, static_cast<std::uint8_t>(level));
  }
  encoded_.resize(black + std::lround(highest * steps) + kSlack + 1, 255);
}

void SrgbTransform::apply(std::uint8_t* pixels, std::size_t count) const {
  const std::uint8_t* encoded = encoded_.data();
  const auto mix = [&](const std::uint8_t* pixel) {
    return contributions_[0][pixel[0]] + contributions_[1][pixel[1]] + contributions_[2][pixel[2]];
  };
  const auto put = [&](std::uint8_t* pixel, std::uint64_t sums) {
    const std::uint8_t red = encoded[sums & 0xFFFF], blue = encoded[sums >> 32];
    const std::uint8_t green = encoded[static_cast<std::uint32_t>(sums) >> 16];
    pixel[0] = red;
    pixel[1] = green;
    pixel[2] = blue;
  };
  for (; count >= 4; count -= 4, pixels += 16) {
    const std::uint64_t a = mix(pixels), b = mix(pixels + 4), c = mix(pixels + 8);
    const std::uint64_t d = mix(pixels + 12);
    put(pixels, a);
    put(pixels + 4, b);
    put(pixels + 8, c);
    put(pixels + 12, d);
  }
  for (; count > 0; --count, pixels += 4) {
    put(pixels, mix(pixels));
  }
}

}  // namespace colorhist
