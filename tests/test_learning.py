import numpy as np
import pytest

import colorhist as ch
from samples import noise, random_histogram


def gray(lightness):
    return ch.Histogram([(lightness, 0, 0)], [1])


def families(count, size):
    """`count` histograms of `size` bins, each a noisy copy of one of five."""
    random = np.random.default_rng(0)
    models = ch.to_lab(noise(5, size))
    truth = np.arange(count) % 5
    return [
        ch.Histogram(models[i] + random.normal(0, 3, (size, 3)), random.uniform(1, 2, size))
        for i in truth
    ], truth


def test_classify_takes_the_majority_and_then_the_nearest():
    examples, labels = [gray(x) for x in (50, 53, 54, 58, 59)], ["a", "b", "b", "a", "c"]
    assert [ch.classify([gray(49)], examples, labels, k=k) for k in (1, 2, 3, 4, 99)] == [
        ["a"],
        ["a"],
        ["b"],
        ["a"],
        ["a"],
    ]
    assert ch.classify([gray(0)], examples[::-1], labels[::-1], k=1) == ["c"]


@pytest.mark.parametrize("count", [60, 4000])
def test_kmeans_finds_the_families(level, count):
    items, truth = families(count, 12)
    result = ch.kmeans(items, 5)
    assert len(set(zip(truth, result.labels, strict=True))) == len(set(result.labels)) == 5
    members = [item for item, label in zip(items, result.labels, strict=True) if label == 0]
    assert ch.similarity(result.centroids[0], ch.mean(members, compact=False)) > 0.95


@pytest.mark.parametrize(("count", "k"), [(200, 70), (1500, 9)])
def test_each_item_ends_with_its_most_similar_centroid(count, k):
    items = [random_histogram(seed) for seed in range(count)]
    result = ch.kmeans(items, k, max_iterations=5, threads=1)
    distances = ch.pairwise_distances(items, result.centroids)
    np.testing.assert_allclose(
        distances[np.arange(count), result.labels], distances.min(1), atol=1e-5
    )
    assert set(result.labels) == set(range(k))
    assert ch.kmeans(items, k, max_iterations=5, threads=3).centroids == result.centroids
    assert ch.kmeans(items, k, max_iterations=5, seed=1).centroids != result.centroids


@pytest.mark.parametrize("other", [90, 22])
@pytest.mark.parametrize("seed", range(4))
def test_two_of_249_differ(seed, other):
    labels = ch.kmeans([gray(20)] * 247 + [gray(other)] * 2, 2, seed=seed).labels
    assert labels.tolist() == [labels[0]] * 247 + [1 - labels[0]] * 2


def test_no_cluster_is_empty_even_among_equal_items():
    assert set(ch.kmeans([gray(20)] * 6, 4).labels) == {0, 1, 2, 3}
