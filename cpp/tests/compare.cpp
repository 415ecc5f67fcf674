#include <algorithm>
#include <cmath>
#include <set>

#include "check.hpp"
#include "images.hpp"

using namespace colorhist;

namespace {

double naive_correlation(const Histogram& g, const Histogram& h) {
  double sum = 0;
  for (std::size_t i = 0; i < g.size(); ++i) {
    for (std::size_t j = 0; j < h.size(); ++j) {
      const double alpha = std::min(delta_e(g.colors()[i], h.colors()[j]) / 10, 2.0);
      sum += (1 - 3 * alpha / 4 + alpha * alpha * alpha / 16) * g.weights()[i] * h.weights()[j];
    }
  }
  return sum;
}

}  // namespace

TEST(compare_worked_value) {
  const Histogram g({{50, 60, 20}, {70, 0, 0}}, {3, 1});
  const Histogram h({{55, 40, 30}, {75, 0, 0}, {20, 0, -30}}, {2, 1, 1});
  CHECK_NEAR(similarity(g, h), 0.257937, 1e-6);
  CHECK(similarity(g, g) == 1 && similarity(g, h) == similarity(h, g));
  CHECK_REFUSED("same fixed binning", distance(g, h, {Metric::l1}));
  CHECK_REFUSED("weights", Histogram({{50, 0, 0}}, {-1}));
}

TEST(compare_pairs_and_bulk_match_naive) {
  std::vector<Histogram> all;
  std::vector<double> norms;
  for (const int bins : {1, 9, 16, 17, 25, 32, 33, 100}) {
    all.push_back(images::histogram(bins, bins));
    norms.push_back(std::sqrt(naive_correlation(all.back(), all.back())));
  }
  std::vector<double> matrix(all.size() * all.size());
  pairwise_distances(all, all, matrix.data());
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    const std::size_t i = k / all.size(), j = k % all.size();
    const double expected = naive_correlation(all[i], all[j]) / (norms[i] * norms[j]);
    CHECK_NEAR(similarity(all[i], all[j]), expected, 1e-5);
    CHECK_NEAR(matrix[k], 1 - expected, 1e-5);
  }
}

TEST(compare_bin_by_bin_matches_naive) {
  const Histogram g = images::histogram(77, 1),
                  h = g.with_weights(images::histogram(77, 2).weights());
  double l1 = 0, l2 = 0, jensen = 0;
  for (std::size_t i = 0; i < g.size(); ++i) {
    const double p = g.shares()[i], q = h.shares()[i];
    l1 += std::abs(p - q);
    l2 += (p - q) * (p - q);
    jensen += p * std::log(2 * p / (p + q)) + q * std::log(2 * q / (p + q));
  }
  CHECK_NEAR(distance(g, h, {Metric::l1}), l1, 1e-12);
  CHECK_NEAR(distance(g, h, {Metric::l2}), std::sqrt(l2), 1e-12);
  CHECK_NEAR(distance(g, h, {Metric::jensen}), jensen, 1e-11);
}

TEST(compare_merge_adds_and_mean_normalizes) {
  const Histogram g = images::histogram(12, 1), h = images::histogram(20, 2),
                  probe = images::histogram(30, 3);
  const Histogram merged = merge({g, h, g});
  CHECK(merged.size() == 32);
  CHECK_NEAR(naive_correlation(merged, probe) /
                 (2 * naive_correlation(g, probe) + naive_correlation(h, probe)),
             1, 1e-12);
  const Histogram center = mean({g, h}, {false});
  CHECK_NEAR(similarity(center, g), similarity(center, h), 1e-5);
  CHECK(similarity(mean({g, h}), center) > 0.9);
}

TEST(compare_kmeans_separates_groups_and_leaves_none_empty) {
  std::vector<Histogram> items;
  items.reserve(30);
  for (unsigned i = 0; i < 30; ++i) {
    items.push_back(images::histogram(6, i % 3));
  }
  const std::vector<std::int32_t> labels = kmeans(items, 3).labels;
  CHECK(std::equal(labels.begin() + 3, labels.end(), labels.begin()));
  const std::vector<std::int32_t> many = kmeans(items, 20, {}, {2}).labels;
  CHECK(std::set(many.begin(), many.end()).size() == 20);
  CHECK_REFUSED("k must", kmeans(items, 31));
}
