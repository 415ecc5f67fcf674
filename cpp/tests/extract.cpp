#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "check.hpp"
#include "images.hpp"

using namespace colorhist;
using images::same;

namespace {

ImageView half_turn(ImageView view) {
  view.data = static_cast<const std::uint8_t*>(view.data) + (view.height - 1) * view.row_stride +
              (view.width - 1) * view.pixel_stride;
  view.row_stride = -view.row_stride;
  view.pixel_stride = -view.pixel_stride;
  return view;
}

// With 2×2×2 RGB bins, and alpha that is 0 or 255.
double naive_weight(const images::Image<>& image, int x, int y, Weighting weighting, int side) {
  const std::size_t center = std::size_t{1} * y * image.width + x;
  const auto neighbor = [&](int dx, int dy) {
    const std::size_t i = std::size_t{1} * std::clamp(y + dy, 0, image.height - 1) * image.width +
                          std::clamp(x + dx, 0, image.width - 1);
    return image.at(image.samples[4 * i + 3] != 0 ? i : center);
  };
  const auto label = [](Rgb c) { return c.r / 128 * 4 + c.g / 128 * 2 + c.b / 128; };
  Lab change;
  std::map<int, double> counts;
  for (int dy = -side / 2; dy <= side / 2; ++dy) {
    for (int dx = -side / 2; dx <= side / 2; ++dx) {
      ++counts[label(neighbor(dx, dy))];
      const int steps = std::abs(dx) + std::abs(dy), factor = steps == 0 ? -4 : steps == 1 ? 1 : 0;
      const Lab lab = to_lab(neighbor(dx, dy));
      change = {change.l + factor * lab.l, change.a + factor * lab.a, change.b + factor * lab.b};
    }
  }
  double most = 0, sum = 0;
  for (const auto& [bin, count] : counts) {
    most = std::max(most, count);
    sum += count * std::log(count);
  }
  const double size = std::hypot(change.l, change.a, change.b), area = side * side;
  const double own = counts[label(image.at(center))];
  const double weights[] = {1,          size * size,
                            size,       1 / (1 + size),
                            1 / own,    1 - sum / (area * std::log(area)),
                            most / own, (area * std::log(most) - sum) / (most * std::log(area))};
  return weights[static_cast<int>(weighting)];
}

}  // namespace

TEST(extract_flat_colors_come_back_exactly) {
  images::Image<> image(300, 101);
  image.fill(0, 0, 200, 101, {0, 159, 60});
  image.fill(0, 0, 7, 3, {255, 0, 255});
  const Histogram expected({to_lab(Rgb{0, 159, 60}), {}, to_lab(Rgb{255, 0, 255})},
                           {20179, 10100, 21});
  CHECK(same(histogram(image.view()), expected));
  HistogramOptions literal;
  literal.binning = Adaptive{10, 1.5, true};
  CHECK(same(histogram(image.view(), literal), expected));
}

TEST(extract_is_the_same_for_any_order_thread_count_and_level) {
  for (const int channels : {3, 4}) {
    images::Image<> image = images::noise(800, 700, channels);
    image.fill(0, 0, 800, 600, {30, 60, 90});
    const Histogram result = histogram(image.view(), {}, {1});
    CHECK(same(result, histogram(half_turn(image.view()), {}, {3})));
    const std::string_view level = simd_level();
    set_simd_level("baseline");
    CHECK(same(result, histogram(image.view())));
    set_simd_level(level);
  }
}

TEST(extract_reads_padded_bgr_rows_in_place) {
  const images::Image<> image = images::noise(37, 5);
  constexpr std::size_t kRowBytes = 120;
  std::vector<std::uint8_t> mat(4 * kRowBytes + 111);
  for (std::size_t i = 0; i < image.samples.size(); ++i) {
    mat[i / 111 * kRowBytes + i % 111 / 3 * 3 + 2 - i % 3] = image.samples[i];
  }
  CHECK(same(histogram({mat.data(), 37, 5, 3, kRowBytes, ChannelOrder::bgr}),
             histogram(image.view())));
}

TEST(extract_weights_match_naive) {
  images::Image<> image = images::noise(35, 4, 4);
  for (std::size_t i = 3; i < image.samples.size(); i += 4) {
    image.samples[i] = image.samples[i] > 50 ? 255 : 0;
  }
  HistogramOptions options;
  options.binning = FixedBinning::regular(Space::rgb, {2, 2, 2});
  options.grid = {image.height, image.width};
  for (int weighting = 0; weighting < 8; ++weighting) {
    for (const int side : {3, 5, 7, 9}) {
      options.weighting = static_cast<Weighting>(weighting);
      options.neighborhood = side;
      const std::vector<Histogram> windows = window_histograms(image.view(), options);
      for (int i = 0; i < image.width * image.height; ++i) {
        const double weight =
            naive_weight(image, i % image.width, i / image.width, options.weighting, side);
        CHECK_NEAR(windows[i].total(), image.samples[4 * i + 3] != 0 ? weight : 0,
                   1e-4 * weight + 1e-6);
      }
    }
  }
}

TEST(extract_counts_every_pixel_with_every_binning_and_shape) {
  const std::vector<Binning> binnings = {Adaptive{},
                                         Adaptive{3, 1.5},
                                         FixedBinning::regular(Space::rgb, {6, 6, 6}),
                                         FixedBinning::regular(Space::hsv, {8, 3, 3}),
                                         FixedBinning::regular(Space::lab, {8, 5, 5}),
                                         FixedBinning::clustered()};
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 70}, {33, 9}, {1030, 2}}) {
    const images::Image<> image = images::noise(width, height);
    for (const Binning& binning : binnings) {
      HistogramOptions options;
      options.binning = binning;
      const Histogram whole = histogram(image.view(), options);
      CHECK(whole.total() == width * height);
      CHECK(same(merge(window_histograms(half_turn(image.view()), options)), whole));
      options.weighting = Weighting::laplacian;
      options.accumulation = Accumulation::additive;
      options.exponent = 1;
      CHECK_NEAR(histogram(image.view(), options).total(), std::min(width, 4) * std::min(height, 4),
                 1e-9);
    }
  }
}

TEST(extract_quantize_finds_the_nearest_bin) {
  const images::Image<> image = images::noise(43, 3);
  for (const int count : {1, 20, 150}) {
    const Histogram bins = images::histogram(count, 5);
    std::vector<std::int32_t> labels(image.pixels());
    quantize(image.view(), bins, labels.data());
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const Lab pixel = to_lab(image.at(i));
      for (const Lab& bin : bins.colors()) {
        CHECK(delta_e(pixel, bins.colors()[labels[i]]) <= delta_e(pixel, bin) + 1e-3);
      }
    }
  }
}

TEST(extract_names_what_it_refuses) {
  const images::Image<> image = images::noise(8, 8), small = images::noise(4, 4, 1);
  CHECK_REFUSED("no pixels", histogram(ImageView()));
  CHECK_REFUSED("channels", histogram(images::noise(4, 4, 2).view()));
  CHECK_REFUSED("no visible", histogram(images::Image<>(4, 4, 4).view()));
  CHECK_REFUSED("threads", histogram(image.view(), {}, {-1}));
  CHECK_REFUSED("bins", FixedBinning::regular(Space::rgb, {0, 8, 8}));
  HistogramOptions options;
  options.mask = small.view();
  CHECK_REFUSED("mask", histogram(image.view(), options));
  options.binning = Adaptive{NAN};
  CHECK_REFUSED("radius", histogram(image.view(), options));
}

TEST(extract_stops_when_the_poll_throws) {
  const images::Image<> image = images::noise(900, 600);
  int calls = 0;
  const Execution execution{2, [&] {
                              if (++calls == 2) {
                                throw std::invalid_argument("cancelled");
                              }
                            }};
  CHECK_REFUSED("cancelled", histogram(image.view(), {}, execution));
  CHECK(histogram(image.view()).total() == 540000);
}
