#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "images.hpp"

using namespace colorhist;

TEST(a_subject_is_named_without_its_backdrop) {
  for (const auto& [width, height] : {std::pair{61, 53}, {1061, 53}, {40, 700}}) {
    images::Image<> image(width, height);
    image.fill(0, 0, width, height, {255, 255, 255});
    // Dark and uneven, as black cloth is in a photo.
    for (int x = width / 4; x < width * 3 / 4; ++x) {
      const auto gray = static_cast<std::uint8_t>(35 + x * 3 % 30);
      for (int y = height / 4; y < height * 3 / 4; ++y) {
        image.fill(x, y, x + 1, y + 1, {gray, gray, static_cast<std::uint8_t>(gray + y % 3)});
      }
    }
    const SubjectColors found = subject_colors(image.view());
    CHECK(found.backdrop_found && found.colors[0].name == "black");

    const Subject stored = describe(image.view()).subject;
    CHECK(stored.backdrop != 0 && stored.area > 55 && stored.area < 75);
    CHECK(std::abs(stored.words.of[0] - found.colors[0].share * kFullShare) < 0.03 * kFullShare);
  }
}

TEST(any_shape_has_a_subject) {
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 900}, {30000, 1}, {5, 5}, {9, 7}}) {
    for (const int channels : {1, 3, 4}) {
      const images::Image<> image = images::noise(width, height, channels);
      CHECK(!subject_colors(image.view(), {Names::fine, {}}).colors.empty());
    }
    images::Image<> dot(width, height);
    dot.fill(width / 2, height / 2, width / 2 + 1, height / 2 + 1, {255, 0, 0});
    CHECK(subject_histogram(dot.view()).size() > 0);
  }
  CHECK_REFUSED("", subject_colors(images::Image<>(4, 4, 4).view()));
}
