#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "images.hpp"

using namespace colorhist;

TEST(palette_has_exactly_the_colors_asked_for) {
  for (const auto& [width, height] : {std::pair{50, 30}, {1, 300}, {1100, 2}}) {
    const images::Image<> image = images::noise(width, height, 4);
    for (const int colors : {1, 8, 200}) {
      CHECK(palette(image.view(), {colors, true, {}}).size() == static_cast<std::size_t>(colors));
    }
    CHECK(palette(image.view()).size() <= 12);
  }
  CHECK(palette(images::histogram(40, 1), 5).size() == 5);
  CHECK_REFUSED("colors", palette(images::histogram(4, 1), -1));
}

TEST(palette_keeps_close_colors_apart_when_there_is_room) {
  images::Image<> image(10, 10);
  image.fill(0, 0, 10, 3, {0, 0, 1});
  CHECK(images::same(palette(image.view(), {2, false, {}}),
                     Histogram({{}, to_lab(Rgb{0, 0, 1})}, {70, 30})));
  CHECK(images::same(palette(image.view()), Histogram({Lab{}}, {100})));
}

TEST(palette_leaves_out_the_blends_along_an_edge) {
  constexpr Rgb kWhite{255, 255, 255}, kRed{200, 0, 0};
  images::Image<> image(1061, 40);
  image.fill(0, 0, 1023, 40, kWhite);
  image.fill(1023, 0, 1024, 40, {214, 64, 64});
  image.fill(1024, 0, 1061, 40, kRed);
  CHECK(images::same(palette(image.view()),
                     Histogram({to_lab(kWhite), to_lab(kRed)}, {1023 * 40, 38 * 40})));
}

TEST(palette_colors_have_roles) {
  constexpr Rgb kGray{90, 90, 90}, kGold{255, 215, 0};
  CHECK(accent(Histogram({to_lab(kGray), to_lab(kGold)}, {99, 1})) == std::size_t{1});
  CHECK(!accent(Histogram({to_lab(kGray)}, {1})));
  CHECK(text_color(kGray).r == 255 && text_color(kGold).r == 0);
  CHECK(std::abs(contrast_ratio({0, 0, 0}, {255, 255, 255}) - 21) < 1e-9);
  CHECK(std::abs(to_oklch({255, 0, 0}).hue - 29.234) < 1e-3);
}

TEST(palette_drops_only_backdrop_joined_to_the_border) {
  constexpr Rgb kWhite{255, 255, 255}, kRed{200, 0, 0};
  images::Image<> image(1061, 53);
  image.fill(0, 0, 1061, 53, kWhite);
  image.fill(1000, 10, 1040, 53, kRed);
  image.fill(1010, 20, 1030, 30, kWhite);
  CHECK(images::same(palette(image.view(), {0, true, {}}),
                     Histogram({to_lab(kRed), to_lab(kWhite)}, {1520, 200})));
}

TEST(palette_leaves_a_plain_image_alone) {
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 1}, {1, 60}, {60, 60}}) {
    std::vector<std::uint8_t> keep(std::size_t{1} * width * height);
    CHECK(!background_mask(images::Image<>(width, height).view(), keep.data()));
    CHECK(std::all_of(keep.begin(), keep.end(), [](std::uint8_t kept) { return kept == 1; }));
  }
}
