#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "images.hpp"

using namespace colorhist;

namespace {

Lab naive_lab(Rgb color) {
  const auto linear = [](double x) {
    return x / 255 <= 0.04045 ? x / 255 / 12.92 : std::pow((x / 255 + 0.055) / 1.055, 2.4);
  };
  const auto f = [](double t) {
    return t > 216.0 / 24389 ? std::cbrt(t) : (24389 * t / 27 + 16) / 116;
  };
  const double r = linear(color.r), g = linear(color.g), b = linear(color.b);
  const double x = f((0.4124564 * r + 0.3575761 * g + 0.1804375 * b) / 0.95047);
  const double y = f(0.2126729 * r + 0.7151522 * g + 0.0721750 * b);
  const double z = f((0.0193339 * r + 0.1191920 * g + 0.9503041 * b) / 1.08883);
  return {116 * y - 16, 500 * (x - y), 200 * (y - z)};
}

template <class T>
void check_type(const images::Image<>& bytes, double top, double tolerance) {
  images::Image<T> image(bytes.width, bytes.height, bytes.channels);
  std::transform(bytes.samples.begin(), bytes.samples.end(), image.samples.begin(),
                 [top](std::uint8_t sample) { return static_cast<T>(sample * top / 255); });
  std::vector<float> lab(3 * bytes.pixels());
  to_lab(image.view(), lab.data());
  const std::size_t depth = bytes.channels == 4 ? 4 : 3;
  std::vector<std::uint8_t> packed(depth * bytes.pixels());
  to_uint8(image.view(), packed.data());
  for (std::size_t i = 0; i < bytes.pixels(); ++i) {
    const Lab expected = naive_lab(bytes.at(i));
    CHECK_NEAR(lab[3 * i], expected.l, tolerance);
    CHECK_NEAR(lab[3 * i + 1], expected.a, tolerance);
    CHECK_NEAR(lab[3 * i + 2], expected.b, tolerance);
    CHECK(packed[depth * i] == bytes.at(i).r && packed[depth * i + 2] == bytes.at(i).b);
  }
}

}  // namespace

TEST(color_worked_values) {
  const Lab red = to_lab(Rgb{255, 0, 0});
  CHECK_NEAR(red.l, 53.2408, 5e-4);
  CHECK_NEAR(red.a, 80.0925, 5e-4);
  CHECK_NEAR(red.b, 67.2032, 5e-4);
  CHECK(to_lab(Rgb{255, 255, 255}) == Lab{100, 0, 0});
  CHECK_NEAR(delta_e({50, 60, 20}, {55, 40, 30}), 11.6006, 1e-4);
  CHECK(delta_e({50, 0, 0}, {50, 20, 0}) == 20);
  // The first pair of Sharma, Wu and Dalal (2005).
  CHECK_NEAR(ciede2000({50, 2.6772, -79.7751}, {50, 0, -82.7485}), 2.0425, 5e-5);
}

TEST(color_every_type_and_length_matches_naive) {
  for (const int width : {1, 2, 5, 15, 16, 17, 22, 33, 129, 1025}) {
    for (const int channels : {1, 3, 4}) {
      const images::Image<> bytes = images::noise(width, 1, channels);
      check_type<std::uint8_t>(bytes, 255, 0.003);
      check_type<std::uint16_t>(bytes, 65535, 0.005);
      check_type<float>(bytes, 1, 0.005);
      check_type<double>(bytes, 1, 0.005);
    }
  }
}

TEST(color_round_trips_through_lab) {
  const images::Image<> image = images::noise(2000, 1);
  for (std::size_t i = 0; i < image.pixels(); ++i) {
    const Rgb color = image.at(i), back = to_rgb(to_lab(color));
    CHECK(back.r == color.r && back.g == color.g && back.b == color.b);
  }
}

TEST(color_distances_in_bulk_match_single_ones) {
  constexpr std::size_t kCount = 300;
  std::vector<float> lab(3 * (kCount + 1)), distances(kCount);
  to_lab(images::noise(kCount + 1, 1).view(), lab.data());
  delta_e(lab.data(), lab.data() + 3, kCount, distances.data());
  for (std::size_t i = 0; i < kCount; ++i) {
    const float* p = &lab[3 * i];
    CHECK_NEAR(distances[i], delta_e({p[0], p[1], p[2]}, {p[3], p[4], p[5]}), 1e-3);
  }
}

TEST(color_floats_out_of_range_are_refused) {
  for (const float bad : {NAN, 255.0F, -0.1F, INFINITY}) {
    images::Image<float> image(37, 1);
    image.samples.back() = bad;
    std::vector<float> lab(image.samples.size());
    CHECK_REFUSED("0 to 1", to_lab(image.view(), lab.data()));
    CHECK_REFUSED("0 to 1", histogram(image.view()));
  }
}
