#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <type_traits>

#include "check.hpp"
#include "colorhist/colorhist.hpp"

namespace {

using namespace colorhist;

// Noisy stripes of two random colors.
std::vector<std::uint8_t> stripes(int width, int height, std::mt19937& random) {
  std::uint8_t colors[2][3];
  for (auto& color : colors) {
    std::generate(color, color + 3, [&] { return static_cast<std::uint8_t>(random() % 220); });
  }
  const unsigned period = 1 + random() % 5, noise = 1 + random() % 35;
  std::vector<std::uint8_t> pixels(std::size_t{3} * width * height);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    pixels[i] =
        static_cast<std::uint8_t>(colors[i / 3 % width / period % 2][i % 3] + random() % noise);
  }
  return pixels;
}

const std::vector<Descriptor>& examples() {
  static const std::vector<Descriptor> all = [] {
    std::mt19937 random(1);
    std::vector<Descriptor> made(1600);
    for (Descriptor& descriptor : made) {
      descriptor = describe({stripes(8, 6, random).data(), 8, 6});
    }
    return made;
  }();
  return all;
}

Collection collect(const std::vector<Descriptor>& descriptors) {
  Collection collection;
  for (const Descriptor& descriptor : descriptors) {
    collection.add(descriptor);
  }
  return collection;
}

template <class Query, class Score>
void check_search(const Query& query, Score score) {
  std::vector<double> scores;
  for (const Descriptor& example : examples()) {
    scores.push_back(score(example));
  }
  std::vector<double> sorted = scores;
  std::sort(sorted.rbegin(), sorted.rend());
  const Collection collection = collect(examples());
  for (const bool exact : {false, true}) {
    const std::vector<Match> matches = search(collection.segments(), query, {5, 0, exact}, {2});
    CHECK(matches.size() == 5);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      CHECK(matches[i].score == sorted[i] && scores[matches[i].row] == sorted[i]);
    }
  }
}

}  // namespace

TEST(describe_gives_the_same_bytes_at_every_level) {
  std::mt19937 random(2);
  std::vector<Descriptor> made;
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 70}, {33, 17}, {1100, 47}, {1, 30000}}) {
    made.push_back(describe({stripes(width, height, random).data(), width, height}));
  }
  static const std::vector<Descriptor> first = made;
  for (std::size_t i = 0; i < made.size(); ++i) {
    CHECK(std::memcmp(&made[i].sketch, &first[i].sketch, sizeof(Sketch)) == 0);
    CHECK(std::memcmp(&made[i].look, &first[i].look, sizeof(Look)) == 0);
    CHECK(std::memcmp(&made[i].mix, &first[i].mix, sizeof(Mix)) == 0);
  }
}

TEST(describe_weighs_by_alpha) {
  const std::uint8_t pixels[] = {200, 0, 0, 255, 0, 0, 200, 85, 0, 200, 0, 0};
  const Histogram colors = to_histogram(describe({pixels, 3, 1, 4}).mix);
  CHECK(colors.size() == 2 && to_rgb(colors.colors()[0]).r == 200);
  CHECK_NEAR(colors.weights()[0], 0.75, 1e-4);
  CHECK_REFUSED("visible", describe({pixels + 8, 1, 1, 4}));
}

TEST(search_by_example_agrees_with_similarity) {
  const Descriptor& query = examples()[7];
  check_search(query, [&](const Descriptor& other) { return similarity(query, other); });
}

TEST(search_by_mix_agrees_with_similarity) {
  const Histogram query({{50, 20, 20}, {30, 0, -30}}, {2, 1});
  check_search(query,
               [&](const Descriptor& other) { return similarity(query, to_histogram(other.mix)); });
}

TEST(a_query_is_a_look_and_no_descriptor) {
  static_assert(!std::is_convertible_v<decltype(describe_query({nullptr, 0, 0})), Descriptor>);
  std::mt19937 random(1);
  const std::vector<std::uint8_t> pixels = stripes(8, 6, random);
  const Collection collection = collect(examples());
  const Match best = search(collection.segments(), describe_query({pixels.data(), 8, 6}))[0];
  CHECK(best.row == 0 && best.score == 1);
}

TEST(search_by_example_leaves_out_the_rows_that_are_not_allowed) {
  const Collection collection = collect(examples());
  std::vector<std::uint8_t> allowed(collection.size());
  for (std::size_t row = 0; row < allowed.size(); row += 3) {
    allowed[row] = 1;
  }
  std::vector<Segment> segments = collection.segments();
  segments[0].allowed = allowed.data();
  const std::vector<Match> matches = search(segments, examples()[1], {allowed.size()});
  CHECK(matches.size() == (allowed.size() + 2) / 3);
  CHECK(std::all_of(matches.begin(), matches.end(), [](const Match& m) { return m.row % 3 == 0; }));
}

TEST(marks_move_a_query) {
  const Look &query = examples()[0], &other = examples()[1];
  CHECK(similarity(refine(query, {other}), other) > similarity(query, other));
  CHECK(similarity(refine(query, {}), query) == 1);
}

TEST(expansion_only_raises_scores) {
  const Collection collection = collect(examples());
  const std::vector<Match> matches = search_expanded(collection.segments(), examples()[3], {20});
  CHECK(matches.size() == 20 && matches[0].row == 3 && matches[0].score == 1);
  double raised = 0;
  for (const Match& match : matches) {
    const double plain = similarity(examples()[3], examples()[match.row]);
    CHECK(match.score >= plain && match.score <= 1);
    raised += match.score - plain;
  }
  CHECK(raised > 0);
  CHECK(search_expanded({}, examples()[3]).empty());
  CHECK_REFUSED("k", search(collection.segments(), examples()[3], {0}));
}

TEST(any_bytes_are_safe_to_search) {
  std::mt19937 random(3);
  std::vector<Descriptor> noise(1500);
  auto* bytes = reinterpret_cast<std::uint8_t*>(noise.data());
  std::generate_n(bytes, noise.size() * sizeof(Descriptor),
                  [&] { return static_cast<std::uint8_t>(random()); });
  const Collection collection = collect(noise);
  for (const auto& matches :
       {search(collection.segments(), noise[0]), search_expanded(collection.segments(), noise[0]),
        search(collection.segments(), to_histogram(noise[0].mix))}) {
    CHECK(matches.size() >= 10 && matches[0].score <= 1 && matches.back().score >= 0);
  }
}

TEST(kmeans_gives_each_descriptor_its_nearest_centroid) {
  const std::vector<Descriptor> items(examples().begin(), examples().begin() + 70);
  const Clusters<Descriptor> clusters = kmeans(items, 4);
  std::vector<double> distances(items.size() * 4);
  pairwise_distances(items, clusters.centroids, distances.data());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const double* row = &distances[4 * i];
    CHECK_NEAR(row[clusters.labels[i]], *std::min_element(row, row + 4), 1e-6);
  }
}

TEST(embedding_approximates_similarity) {
  const std::vector<Histogram> pair{{{{50, 0, 0}, {70, 10, 20}}, {2, 1}},
                                    {{{58, 2, 3}, {20, 0, 0}}, {1, 1}}};
  std::vector<float> vectors(512);
  embed(pair, 256, vectors.data());
  CHECK_NEAR(std::inner_product(vectors.data(), &vectors[256], &vectors[256], 0.0),
             similarity(pair[0], pair[1]), 0.03);
  CHECK_REFUSED("dim", embed(pair, 7, vectors.data()));
}
