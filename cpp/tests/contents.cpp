// Color names, search by typed and contained colors, and search by region.
#include <algorithm>
#include <colorhist/colorhist.hpp>
#include <cstring>
#include <random>

#include "check.hpp"

using namespace colorhist;

namespace {

constexpr Rgb kGray{128, 128, 128}, kRed{200, 20, 30}, kNavy{0, 0, 128}, kGold{255, 215, 0};

struct Canvas {
  Canvas(int columns, int rows, Rgb color)
      : width(columns), height(rows), pixels(static_cast<std::size_t>(columns) * rows, color) {}

  Canvas& paint(int left, int top, int columns, int rows, Rgb color) {
    for (int y = top; y < top + rows; ++y) {
      std::fill_n(&pixels[y * width + left], columns, color);
    }
    return *this;
  }

  Descriptor described() const { return describe(ImageView(pixels.data(), width, height)); }

  int width, height;
  std::vector<Rgb> pixels;
};

Descriptor noise(int width, int height) {
  Canvas canvas(width, height, kGray);
  std::mt19937 random(1);
  const auto sample = [&] { return static_cast<std::uint8_t>(random()); };
  for (Rgb& pixel : canvas.pixels) {
    pixel = {sample(), sample(), sample()};
  }
  return canvas.described();
}

}  // namespace

TEST(colors_get_their_basic_words) {
  const auto words = color_words({to_lab(kNavy), to_lab({128, 128, 0}), to_lab(kGray)});
  CHECK(words == std::vector{ColorWord::blue, ColorWord::green, ColorWord::gray});
  CHECK(name_of(ColorWord::brown) == "brown");
  CHECK(find_word("pink") == ColorWord::pink);
  CHECK(!find_word("navy"));
}

TEST(contained_colors_are_counted_and_excluded) {
  Collection images;
  images.add(Canvas(100, 100, kGray).paint(0, 0, 10, 50, kRed).described());
  images.add(Canvas(100, 100, kNavy).paint(0, 0, 50, 50, kRed).described());
  images.add(Canvas(100, 100, kGold).described());

  auto found = search_containing(images.segments(), {{{ColorWord::red, 0.05}}});
  CHECK(found.size() == 2 && found[0].row == 1);
  CHECK_NEAR(found[0].score, 0.25, 1e-4);
  CHECK_NEAR(found[1].score, 0.05, 1e-4);

  found = search_containing(images.segments(), {{{Rgb{205, 25, 25}}}, {{ColorWord::blue}}});
  CHECK(found.size() == 1 && found[0].row == 0);

  CHECK_REFUSED("colors", search_containing(images.segments(), {}));
  CHECK_REFUSED("share", search_containing(images.segments(), {{{kRed, 5}}}));
  CHECK_REFUSED("tolerance", search_containing(images.segments(), {{{kRed}}, {}, 0}));
}

TEST(names_are_known_as_people_type_them) {
  CHECK(typical_color("Dark Blue").has_value() && !typical_color("blue dark").has_value());
  CHECK(fine_names({to_lab(kNavy), to_lab(kGray)}) ==
        std::vector<std::string_view>{"navy", "gray"});
  CHECK(color_names().front() == "black");
}

TEST(typed_colors_rank_by_their_amounts) {
  Collection images;
  images.add(Canvas(100, 100, kNavy).described());
  images.add(Canvas(100, 100, kNavy).paint(0, 0, 30, 100, kGold).described());
  images.add(Canvas(100, 100, kGray).described());

  const auto found = search_colors(images.segments(), {{{"navy", 70}, {kGold, 30}}});
  CHECK(found.size() == 3 && found[0].row == 1 && found[1].row == 0);
  CHECK(found[0].score > 0.99 && found[1].score < 0.01 && found[2].score == 0);
  const ContainingQuery gold{{{"gold", 0.2}}};
  CHECK_NEAR(color_shares(images.segments(), found, gold)[0], 0.3, 1e-4);
  CHECK(select_containing(images.segments(), gold)[0] == std::vector<std::uint8_t>{0, 1, 0});
  CHECK(count_containing(images.segments(), {gold, {{{ColorWord::blue, 0.5}}}}) ==
        std::vector<std::size_t>{1, 2});
  CHECK_REFUSED("nvy", search_colors(images.segments(), {{{"nvy", 1}}}));
  CHECK_REFUSED("matches", color_shares(images.segments(), {{0, 3, 0}}, gold));
}

TEST(bounds_on_typed_colors_lose_no_row) {
  Collection images;
  std::mt19937 random(3);
  const auto sample = [&] { return static_cast<std::uint8_t>(random()); };
  for (int i = 0; i < 300; ++i) {
    Canvas canvas(1 + i % 70, 1, kGray);
    for (Rgb& pixel : canvas.pixels) {
      pixel = {sample(), sample(), sample()};
    }
    images.add(canvas.described());
  }
  const auto same = [](const Match& x, const Match& y) {
    return x.row == y.row && x.score == y.score;
  };
  const std::vector<ColorShare> colors{{ColorWord::green, 0.05}, {"teal", 0.01}, {kRed, 0.02}};
  for (const bool subject : {false, true}) {
    for (const bool containing : {false, true}) {
      const auto find = [&](bool exact) {
        return containing
                   ? search_containing(images.segments(), {colors, {}, 15, subject}, {5, 0, exact})
                   : search_colors(images.segments(), {colors, subject}, {5, 0, exact});
      };
      const auto fast = find(false), exact = find(true);
      CHECK(fast.size() >= 5 &&
            std::equal(fast.begin(), fast.end(), exact.begin(), exact.end(), same));
    }
  }
}

TEST(a_region_is_found_mirrored_and_its_arrangement_counts) {
  const Descriptor flag = Canvas(90, 60, kRed).paint(0, 0, 30, 60, kGold).described();
  const auto red_field = [] { return Canvas(152, 104, kGray).paint(80, 32, 48, 32, kRed); };
  Collection images;
  images.add(red_field().paint(80, 32, 48, 12, kGold).described());
  images.add(red_field().paint(112, 32, 16, 32, kGold).described());
  images.add(Canvas(152, 104, kNavy).described());

  const auto found = search_region(images.segments(), flag);
  CHECK(found.size() == 3 && found[0].row == 1 && found[1].row == 0 && found[2].score == 0);
  CHECK(found[0].score > 0.98 && found[1].score > 0.85 && found[1].score < 0.95);
  CHECK_NEAR(found[0].box.left, 80 / 152.0, 1e-9);
  CHECK_NEAR(found[0].box.top, 32 / 104.0, 1e-9);
  CHECK_NEAR(found[0].box.right, 128 / 152.0, 1e-9);
  CHECK_NEAR(found[0].box.bottom, 64 / 104.0, 1e-9);
  CHECK_REFUSED("query", search_region(images.segments(), Descriptor{}));
}

TEST(every_level_stores_the_same_contents) {
  static const Descriptor first = noise(150, 101);
  const Descriptor again = noise(150, 101);
  CHECK(std::memcmp(&first.words, &again.words, sizeof first.words) == 0);
  CHECK(std::memcmp(&first.bins, &again.bins, sizeof first.bins) == 0);
  CHECK(std::memcmp(&first.coarse, &again.coarse, sizeof first.coarse) == 0);
  CHECK(std::memcmp(&first.windows, &again.windows, sizeof first.windows) == 0);
}

TEST(any_stored_grid_is_safe_to_search) {
  const Descriptor query = noise(40, 30);
  Collection images;
  std::mt19937 random(2);
  for (const int columns : {0, 1, 2, 16, 129, 255}) {
    for (const int rows : {0, 1, 2, 16, 129, 255}) {
      Descriptor damaged = query;
      for (auto& block : damaged.windows.blocks) {
        std::generate_n(block, 3, [&] { return static_cast<std::uint8_t>(random()); });
      }
      damaged.windows.columns = static_cast<std::uint8_t>(columns);
      damaged.windows.rows = static_cast<std::uint8_t>(rows);
      images.add(damaged);
    }
  }
  const auto found = search_region(images.segments(), query, {images.size()});
  CHECK(found.size() == images.size());
  for (const RegionMatch& match : found) {
    CHECK(match.score >= 0 && match.score <= 1);
    CHECK(match.box.left >= 0 && match.box.left < match.box.right && match.box.right <= 1);
    CHECK(match.box.top >= 0 && match.box.top < match.box.bottom && match.box.bottom <= 1);
  }
}
