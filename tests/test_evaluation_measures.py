import numpy as np
import pytest
from PIL import Image

import colorhist as ch
from colorhist import evaluation as ev


def test_homogeneity_counts_each_cluster_alike():
    assert ev.cluster_homogeneity([7, 7, 7, 7, 2], list("aaabb")) == (3 / 4 + 1) / 2
    with pytest.raises(ch.ArgumentError, match="one entry for each item"):
        ev.cluster_homogeneity([0, 1], ["a"])


def test_spread():
    between = [[0, 4, 10], [4, 0, 6], [10, 6, 0]]
    found = ev.cluster_spread([0, 0, 1, 2], [1, 3, 1, 0], between)
    assert found == pytest.approx((2 / 4 + 1 / 4 + 0 / 6) / 3)
    assert ev.cluster_spread([0, 1], [1, 1], np.zeros((2, 2))) == np.inf
    with pytest.raises(ch.ArgumentError, match="clusters must hold integers from 0 to 2"):
        ev.cluster_spread([0, 3], [1, 1], between)


def test_retention_of_swatches_weighs_alpha():
    # Gray 128 has a lightness of 53.585. The image is large enough to be measured in strips.
    image = np.zeros((900, 400, 4), np.uint8)
    image[:300], image[300:600] = (128, 128, 128, 85), (255, 255, 255, 255)
    found = ev.color_retention(image, binning=ch.Swatches(["black", "white"]))
    assert found == (2, 0.5, pytest.approx((100 - 53.585) / 4, abs=0.01), None, None)


def test_retention_of_adaptive_bins(photos):
    photo = ch.read_image(photos[0])[::4, ::4]
    bins = ch.histogram(photo)
    errors = ch.delta_e(ch.to_lab(photo)[..., None, :], bins.lab).min(axis=-1)
    expected = len(bins), 0, errors.mean(), np.mean(errors > 10), errors[errors <= 10].mean()
    assert ev.color_retention(photo) == pytest.approx(expected, abs=1e-3)


def test_regular_lab_bins_keep_their_intervals():
    binning = ch.Regular("lab", (8, 8, 8))
    not_nearest = 0
    for pixel in np.random.default_rng(0).integers(0, 256, (200, 1, 1, 3), np.uint8):
        bins = ch.histogram(pixel, binning=binning)
        errors = ch.delta_e(ch.to_lab(pixel)[0], bins.lab)
        own = errors[bins.weights.argmax()]
        not_nearest += own > errors.min()
        assert ev.color_retention(pixel, binning=binning).error == pytest.approx(own, abs=0.01)
    assert not_nearest > 5


def test_colorfulness_is_entropy():
    four = np.array([[[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255]]], np.uint8)
    assert (ev.colorfulness(four), ev.colorfulness(four[:, :1])) == (2, 0)


@pytest.fixture
def grays(tmp_path):
    for name, level in {"a/1": 0, "a/deep/2": 30, "b/1": 20, "b/2": 60, "c/1": 255}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("L", (4, 4), level).save(tmp_path / f"{name}.png")
    return tmp_path


def by_lightness(paths):
    levels = np.array([ch.read_image(path).mean() for path in paths])
    return -abs(levels[:, None] - levels)


def test_scoring_a_method_skips_what_it_cannot_use(grays):
    (grays / "a" / "0.png").write_text("junk")
    Image.new("L", (4, 4)).save(grays / "loose.png")
    skipped = []
    score = ev.score_method(by_lightness, grays, on_error=lambda path, _: skipped.append(path))
    assert skipped == [str(grays / "loose.png"), str(grays / "a" / "0.png")]
    assert score.by_class == pytest.approx({"a": (1 / 2 + 5 / 12) / 2, "b": (1 / 3 + 1 / 2) / 2})
    assert score.mean_average_precision == pytest.approx(7 / 16)
    assert score.top_1 == 0
    with pytest.raises(ch.ArgumentError, match=r"loose\.png.*not in a class subfolder"):
        ev.score_method(by_lightness, grays)


def test_scoring_a_method_says_what_is_needed(grays):
    with pytest.raises(ch.ArgumentError, match="a subfolder for each class"):
        ev.score_method(by_lightness, grays / "b")
    with pytest.raises(ch.ArgumentError, match=r"shape \(5, 5\)"):
        ev.score_method(lambda paths: np.zeros(len(paths)), grays)
