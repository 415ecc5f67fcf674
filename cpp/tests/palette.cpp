#include <algorithm>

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
