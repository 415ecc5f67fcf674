#include "colorhist/transform.hpp"

#include <algorithm>
#include <random>

#include "check.hpp"

using colorhist::SrgbTransform;

namespace {

constexpr SrgbTransform::Matrix kFromP3 = {
    {{1.2249, -0.2249, 0}, {-0.0421, 1.0421, 0}, {-0.0196, -0.0786, 1.0982}}};
constexpr SrgbTransform::Matrix kExtreme = {{{4, 4, 4}, {-4, -4, -4}, {4, -4, 1}}};

SrgbTransform::Curves gammas(double red, double green, double blue) {
  SrgbTransform::Curves curves{};
  for (int value = 0; value < 256; ++value) {
    curves[0][value] = std::pow(value / 255.0, red);
    curves[1][value] = std::pow(value / 255.0, green);
    curves[2][value] = std::pow(value / 255.0, blue);
  }
  return curves;
}

double encode(double light) {
  const double x = std::clamp(light, 0.0, 1.0);
  return 255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055);
}

void check_against_naive(const SrgbTransform::Matrix& matrix, double tolerance) {
  const SrgbTransform::Curves curves = gammas(1.8, 2.2, 2.4);
  constexpr std::size_t kCount = 4003;
  std::mt19937 random(1);
  std::vector<std::uint8_t> before(4 * kCount);
  // Two thirds of the samples are 0 or 255, where the sums reach their bounds.
  for (std::uint8_t& sample : before) {
    sample = static_cast<std::uint8_t>(std::clamp(static_cast<int>(random() % 768) - 256, 0, 255));
  }
  std::vector<std::uint8_t> after = before;
  SrgbTransform(curves, matrix).apply(after.data(), kCount);
  for (std::size_t i = 0; i < before.size(); i += 4) {
    for (std::size_t row = 0; row < 3; ++row) {
      double light = 0;
      for (std::size_t channel = 0; channel < 3; ++channel) {
        light += matrix[row][channel] * curves[channel][before[i + channel]];
      }
      CHECK_NEAR(after[i + row], encode(light), tolerance);
    }
    CHECK(after[i + 3] == before[i + 3]);
  }
}

}  // namespace

TEST(transform_matches_a_naive_one) {
  check_against_naive(kFromP3, 0.81);
  check_against_naive(kExtreme, 2.4);
}

TEST(transform_refuses_values_out_of_range) {
  SrgbTransform::Matrix matrix = kFromP3;
  matrix[1][1] = std::nan("");
  CHECK_REFUSED("matrix", SrgbTransform(gammas(1, 1, 1), matrix));
  CHECK_REFUSED("curves", SrgbTransform(gammas(1, -1, 1), kFromP3));
}
