#include <algorithm>

#include "check.hpp"
#include "images.hpp"

namespace {

using namespace colorhist;
using images::Image;

// Overlapping boxes, which have detail at every scale.
Image<> scene(unsigned seed) {
  Image<> image(120, 90);
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
  for (int i = 0; i < 900; ++i) {
    const int left = below(130) - 10, top = below(100) - 10, size = 4 + below(12);
    image.fill(std::max(left, 0), std::max(top, 0), std::min(left + size, 120),
               std::min(top + size, 90), {byte(), byte(), byte()});
  }
  return image;
}

template <class ColorAt>
Image<> painted(int width, int height, ColorAt color_at) {
  Image<> image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      image.fill(x, y, x + 1, y + 1, color_at(x, y));
    }
  }
  return image;
}

// Scene 0 is in rows 0 to 3: whole, cropped and turned, gray in a border, and whole again.
Collection library() {
  const Image<> whole = scene(0);
  const auto turned =
      painted(70, 96, [&](int x, int y) { return whole.at((80 - x) * 120 + y + 6); });
  const auto gray = painted(140, 110, [&](int x, int y) {
    const bool inside = x >= 10 && x < 130 && y >= 10 && y < 100;
    const Rgb color = inside ? whole.at((y - 10) * 120 + x - 10) : Rgb{};
    const auto luma = static_cast<std::uint8_t>((3 * color.r + 6 * color.g + color.b) / 10);
    return Rgb{luma, luma, luma};
  });
  Collection collection;
  for (const Image<>& image : {whole, turned, gray, whole, scene(1), scene(2), Image<>(9, 9)}) {
    collection.add(describe(image.view()));
  }
  return collection;
}

}  // namespace

TEST(duplicates_are_grouped_with_the_largest_first) {
  const Collection collection = library();
  const Duplicates found = duplicates(collection.segments());
  CHECK(found.groups.size() == 1 && found.groups[0].size() == 4);
  CHECK(found.groups[0].front().row == 2 && found.groups[0].back().row == 1);
  CHECK(found.pairs.size() == 6 && found.pairs[0].score == 1);
  for (const CopyPair& pair : found.pairs) {
    CHECK(pair.recolored == (pair.a.row == 2 || pair.b.row == 2));
  }
  CHECK_REFUSED("min_score", duplicates(collection.segments(), {0}));
}

TEST(copies_are_found_across_collections_and_for_one_image) {
  const Collection collection = library();
  const Descriptor query = describe(scene(0).view());
  Collection other;
  other.add(query);
  const Duplicates found = duplicates_across(collection.segments(), other.segments());
  CHECK(found.pairs.size() == 4);
  for (const CopyPair& pair : found.pairs) {
    CHECK(pair.a.segment == 0 && pair.a.row < 4 && pair.b.segment == 1);
  }
  const std::vector<Match> matches = search_copies(collection.segments(), query);
  CHECK(matches.size() == 4 && matches[1].row == 3 && matches[1].score == 1);
}

TEST(any_bytes_are_safe_in_a_search_for_copies) {
  std::mt19937 random(5);
  const auto scramble = [&](auto& part, std::size_t first = 0) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(&part);
    std::generate(bytes + first, bytes + sizeof part,
                  [&] { return random() % 3 == 0 ? 0 : random(); });
  };
  Descriptor descriptor = describe(scene(0).view());
  Collection collection;
  for (int i = 0; i < 420; ++i) {
    // The first few keep their picture, so that they get as far as their colors.
    scramble(descriptor.miniature, i < 40 ? sizeof descriptor.miniature.levels : 0);
    scramble(descriptor.bins);
    scramble(descriptor.windows);
    collection.add(descriptor);
  }
  const Duplicates found = duplicates(collection.segments());
  CHECK(!found.pairs.empty());
  for (const CopyPair& pair : found.pairs) {
    CHECK(pair.score >= kCopyScore && pair.score <= 1 && pair.a.row < 40 && pair.b.row < 40);
  }
  CHECK(search_copies(collection.segments(), descriptor, {1}).at(0).row == 419);
}
