import json
import pickle

import numpy as np
import pytest
from hypothesis import given

import colorhist as ch
import naive
from samples import noise, patches, random_histogram, seeds, solid

G = ch.Histogram([(50, 60, 20), (70, 0, 0)], [3, 1])
H = ch.Histogram([(55, 40, 30), (75, 0, 0), (20, 0, -30)], [2, 1, 1])
BIN_METRICS = ["l1", "l2", "jensen"]


def fixed(count):
    return ch.histograms(
        (patches(9, 9, seed) for seed in range(count)), binning=ch.Regular("rgb", 5)
    )


def test_worked_values(level):
    assert ch.similarity(G, H) == pytest.approx(0.257937, abs=1e-6)
    assert ch.distance(G, H) == 1 - ch.similarity(G, H)
    assert ch.distance(G, H, metric="emd") == pytest.approx(20.40426, abs=1e-5)
    assert (
        ch.similarity(ch.histogram(solid((0, 0, 255))), ch.histogram(solid((255, 255, 255)))) == 0
    )


@pytest.mark.parametrize("radius", [0.5, 10, 40])
def test_similarity_matches_float64_for_a_pair_and_in_bulk(level, radius):
    some = [random_histogram(seed) for seed in range(12)] + [random_histogram(0, 300)]
    expected = np.array([[naive.similarity(a, b, radius) for b in some] for a in some])
    pairs = [[ch.similarity(a, b, radius=radius) for b in some] for a in some]
    np.testing.assert_allclose(pairs, expected, atol=1e-5)
    np.testing.assert_allclose(ch.pairwise_distances(some, radius=radius), 1 - expected, atol=1e-5)


@pytest.mark.parametrize("metric", BIN_METRICS)
def test_bin_metrics_match_naive(level, metric):
    some = fixed(8)
    expected = [[naive.bin_distance(a.shares, b.shares, metric) for b in some] for a in some]
    pairs = [[ch.distance(a, b, metric=metric) for b in some] for a in some]
    np.testing.assert_allclose(pairs, expected, atol=1e-11)
    np.testing.assert_array_equal(ch.pairwise_distances(some, some, metric=metric), pairs)
    assert not np.diagonal(pairs).any()


@pytest.mark.parametrize("metric", ["wc", *BIN_METRICS])
def test_tiles_fit_together_in_any_shape_and_thread_count(metric):
    some = fixed(530)
    square = ch.pairwise_distances(some, metric=metric, threads=1)
    np.testing.assert_array_equal(square, square.T)
    np.testing.assert_array_equal(ch.pairwise_distances(some, metric=metric, threads=3), square)
    np.testing.assert_allclose(
        ch.pairwise_distances(some[:300], some, metric=metric), square[:300], atol=2e-6
    )
    np.testing.assert_allclose(
        ch.pairwise_distances(some, some[:3], metric=metric), square[:, :3], atol=2e-6
    )
    assert square[7, 529] == pytest.approx(ch.distance(some[7], some[529], metric=metric), abs=2e-6)
    assert ch.pairwise_distances([], some, metric=metric).shape == (0, 530)


@pytest.mark.parametrize("metric", BIN_METRICS)
def test_different_binnings_are_refused(metric):
    rgb, hsv = (ch.histogram(noise(9, 9), binning=ch.Regular(space, 4)) for space in ("rgb", "hsv"))
    for pair in ((rgb, hsv), (G, H)):
        with pytest.raises(ValueError, match=r'same fixed binning.*"wc" or "emd"'):
            ch.distance(*pair, metric=metric)
        with pytest.raises(ValueError, match="same fixed binning"):
            ch.pairwise_distances(pair, metric=metric)
    assert ch.distance(rgb, pickle.loads(pickle.dumps(rgb)), metric=metric) == 0


def test_emd_with_float32_shares_and_coinciding_bins():
    lab = np.float32([(50, 0, 0), (50, 0, 0), (80, 0, 0)])
    a, b = (
        ch.Histogram(lab, np.float32([1, 1, 1]) / 3),
        ch.Histogram(lab, np.float32([0.1, 0.2, 0.7])),
    )
    assert ch.distance(a, b, metric="emd") == pytest.approx(30 * (b.shares[2] - 1 / 3), abs=1e-9)
    assert ch.distance(a, a, metric="emd") == 0


@given(seeds, seeds)
def test_similarity_is_symmetric_bounded_and_blind_to_scale(first, second):
    a, b = random_histogram(first), random_histogram(second)
    score = ch.similarity(a, b)
    assert 0 <= score <= 1
    assert score == ch.similarity(b, a)
    assert (ch.similarity(a, a), ch.distance(a, a)) == (1, 0)
    for scale in (1e-200, 3, 1e200):
        assert ch.similarity(ch.Histogram(a.lab, a.weights * scale), b) == pytest.approx(
            score, abs=2e-6
        )


@given(seeds)
def test_bin_metrics_are_symmetric_bounded_and_blind_to_scale(seed):
    a = random_histogram(seed)
    b = ch.Histogram(a.lab, a.weights[::-1])
    for metric, bound in zip(BIN_METRICS, (2, 2**0.5, 2 * np.log(2)), strict=True):
        value = ch.distance(a, b, metric=metric)
        assert 0 <= value <= bound
        assert value == ch.distance(b, a, metric=metric)
        assert ch.distance(a, ch.Histogram(b.lab, b.weights * 7), metric=metric) == pytest.approx(
            value, abs=1e-12
        )


@given(seeds)
def test_merging_is_additive_under_the_correlation(seed):
    a, b, probe = (random_histogram(seed + i) for i in range(3))
    expected = 2 * naive.correlation(a, probe) + naive.correlation(b, probe)
    merged = ch.merge([a, b, a])
    assert naive.correlation(merged, probe) == pytest.approx(expected)
    assert len(merged) == len(np.unique(np.vstack([a.lab, b.lab]), axis=0))


def test_merge_and_exact_mean_keep_a_fixed_binning():
    some = fixed(3)
    np.testing.assert_array_equal(ch.merge(some).weights, sum(h.weights for h in some))
    np.testing.assert_array_equal(ch.mean(some, compact=False).lab, some[0].lab)


@given(seeds)
def test_no_perturbation_of_the_mean_is_more_similar(seed):
    some = [random_histogram(seed + i, 12) for i in range(4)]
    center, random = ch.mean(some, compact=False), np.random.default_rng(seed)

    def total(candidate):
        return sum(ch.similarity(candidate, other) for other in some)

    for size in (0.03, 0.3, 1):
        lab = center.lab + random.normal(0, size, center.lab.shape)
        assert (
            total(ch.Histogram(lab, center.weights * random.lognormal(0, size, len(center))))
            <= total(center) + 1e-4
        )


def test_the_compact_mean_is_small_and_close_to_the_exact_one(photos):
    some = ch.histograms(photos)
    exact, compact = ch.mean(some, compact=False), ch.mean(some)
    assert len(compact) < len(exact) / 3
    assert compact.weights.sum() == pytest.approx(exact.weights.sum())
    assert ch.similarity(exact, compact) > 0.9


@pytest.mark.parametrize("n", [None, 5])
@pytest.mark.parametrize("weight", [2.0**-1074, 2.0**-1030, 2.0**1000])
def test_the_scale_of_the_weights_does_not_change_a_palette(weight, n):
    lab = random_histogram(0, 60).lab
    expected, found = (ch.palette(ch.Histogram(lab, np.full(60, w)), n=n) for w in (1, weight))
    assert found.hex == expected.hex
    assert found.shares.tolist() == expected.shares.tolist()


def test_a_histogram_is_an_immutable_value():
    lab, weights = np.array(H.lab), np.array(H.weights)
    copy = ch.Histogram(lab, weights)
    lab[:], weights[:] = 0, 0
    stored = ch.Histogram.from_dict(json.loads(json.dumps(H.to_dict())))
    assert {H, copy, stored, pickle.loads(pickle.dumps(H))} == {H}
    assert G != H
    with pytest.raises(ValueError, match="read-only"):
        H.weights[0] = 1
    with pytest.raises(AttributeError):
        H.weights = weights


def test_what_a_histogram_shows():
    mix = ch.Histogram.from_colors({"navy": 1, "#c00": 3})
    assert mix.hex == ["#000080", "#cc0000"]
    assert mix.shares.tolist() == [0.25, 0.75]
    assert mix.typicality.tolist() == [1 / 3, 1]
    assert repr(mix) == "<Histogram of 2 bins: #cc0000 75.0%, #000080 25.0%>"
    assert len(repr(random_histogram(0, 500))) < 100
