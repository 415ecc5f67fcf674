"""Fixed binnings, weightings and windows, alone and combined."""

from functools import partial

import numpy as np
import pytest

import colorhist as ch
import naive
from internals import WEIGHTINGS
from samples import noise, patches, solid

RGB = ch.Regular("rgb", (6, 6, 6))
NAMES = WEIGHTINGS[1:]
BINNINGS = [
    ch.Adaptive(),
    ch.Adaptive(literal=True),
    RGB,
    ch.Regular("hsv", (8, 3, 3)),
    ch.Regular("lab", (8, 5, 5)),
    ch.Clustered(),
    ch.Swatches(["red", "navy", "white", "#274"]),
]


def labels_by_windows(image, **options):
    """Each pixel's bin, read off a grid with one window for each pixel."""
    windows = ch.window_histograms(image, grid=image.shape[:2], **options)
    labels = np.array([window.weights.argmax() for window in windows])
    return windows[0].lab, labels.reshape(image.shape[:2])


@pytest.mark.parametrize("bins", [(8, 8, 8), (6, 6, 6), (1, 7, 256)])
def test_regular_rgb_and_hsv(level, bins):
    image = np.vstack([noise(12, 50), noise(6, 50) // 51 * 51])
    for space, label in (("rgb", naive.rgb_labels), ("hsv", naive.hsv_labels)):
        expected = np.bincount(label(image, bins).ravel(), minlength=np.prod(bins))
        np.testing.assert_array_equal(
            ch.histogram(image, binning=ch.Regular(space, bins)).weights, expected
        )


@pytest.mark.parametrize("shape", [(300, 501), (3, 17000), (70, 17), (2, 40)])
@pytest.mark.parametrize("binning", [BINNINGS[0], *BINNINGS[2:4]], ids=repr)
def test_pixels_read_in_place_count_as_those_that_are_copied(level, binning, shape):
    padded = np.dstack([patches(*shape), noise(*shape)[..., 0]])
    rgb, bgr = padded[..., :3].copy(), padded[..., 2::-1].copy()
    for options in ({}, {"accumulation": "additive", "grid": (2, 5)}):
        count = partial(ch.histogram, binning=binning, **options)
        expected = count(rgb, mask=np.ones(shape, bool))
        assert count(rgb) == count(padded[..., :3]) == count(bgr[..., ::-1]) == expected
        assert count(padded[..., [2, 1, 0, 3]].copy()[..., 2::-1]) == expected


@pytest.mark.parametrize("bins", [(8, 5, 5), (16, 10, 10)])
def test_regular_lab(level, bins):
    image = noise(30, 50)
    kept, labels = naive.lab_bins_and_labels(naive.to_lab(image), bins)
    result = ch.histogram(image, binning=ch.Regular("lab", bins))
    np.testing.assert_allclose(result.lab, kept)
    np.testing.assert_array_equal(result.weights, np.bincount(labels.ravel(), minlength=len(kept)))


@pytest.mark.parametrize("binning", BINNINGS[2:], ids=repr)
def test_a_fixed_bin_holds_its_own_color(binning):
    centers = ch.histogram(solid((0, 0, 0)), binning=binning).rgb
    assert (ch.histogram(centers[None], binning=binning).weights == 1).all()


def test_clustered_bins_are_the_same_for_all_and_take_the_nearest_pixels(level):
    image = noise(20, 40)
    result = ch.histogram(image, binning=ch.Clustered())
    assert 60 < len(result) < 100
    np.testing.assert_array_equal(
        result.lab, ch.histogram(solid((1, 2, 3)), binning=ch.Clustered()).lab
    )
    labels = naive.nearest(naive.to_lab(image), result.lab)
    np.testing.assert_array_equal(
        result.weights, np.bincount(labels.ravel(), minlength=len(result))
    )


def test_swatches_keep_their_order_and_their_empty_bins():
    result = ch.histogram(solid((10, 10, 100)), binning=BINNINGS[-1])
    assert result.hex == ["#ff0000", "#000080", "#ffffff", "#227744"]
    assert result.shares.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("laplacian", 368.389),
        ("probability", 1),
        ("entropy", 0.3863),
        ("fuzzy_probability", 6),
        ("fuzzy_entropy", 0.3026),
    ],
)
def test_worked_weights(level, name, expected):
    white, black, red = (255, 255, 255), (0, 0, 0), (255, 0, 0)
    image = np.uint8([[white] * 3, [white, black, white], [red, red, white]])
    weight = ch.histogram(image, binning=RGB, weighting=name).weights[0]
    assert weight == pytest.approx(expected, rel=2e-6, abs=5e-5)


@pytest.mark.parametrize(
    ("black", "additive", "multiplicative"),
    [(np.s_[:2, :2], 1, 0.1892), (np.s_[::2, ::2], 2, 0.25)],
)
def test_worked_accumulations(black, additive, multiplicative):
    image = solid((255, 255, 255), 4, 4)
    image[black] = 0
    for kind, expected in (("additive", additive), ("multiplicative", multiplicative)):
        result = ch.histogram(image, binning=RGB, accumulation=kind, grid=(2, 2))
        assert result.weights[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize(
    ("shape", "side"),
    [((13, 21), 3), ((13, 21), 7), ((9, 131), 7), ((2, 1030), 5), ((1030, 1), 3), ((3, 4), 11)],
)
@pytest.mark.parametrize("name", NAMES)
def test_each_pixel_weighs_what_the_formula_says(name, shape, side, masked):
    image = patches(*shape)
    mask = np.random.default_rng(2).choice([0, 0.5, 1, 1], shape) if masked else np.ones(shape)
    labels = naive.rgb_labels(image, RGB.bins)
    expected = naive.pixel_weights(name, naive.to_lab(image), labels, mask > 0, side) * mask
    for level in ch.simd_levels():
        before = ch.simd_level()
        ch.set_simd_level(level)
        windows = ch.window_histograms(
            image, grid=shape, binning=RGB, weighting=name, neighborhood=side, mask=mask
        )
        ch.set_simd_level(before)
        weights = np.reshape([window.weights.sum() for window in windows], shape)
        power = 0.5 if name == "laplacian_squared" else 1
        # A Laplacian adds up the errors of eight conversions to Lab.
        tolerance = 8e-3 if name.startswith("laplacian") else 1e-6
        np.testing.assert_allclose(weights**power, expected**power, rtol=3e-4, atol=tolerance)


@pytest.mark.parametrize("bins", [(255, 256, 1), (256, 256, 1), (2, 256, 256)])
@pytest.mark.parametrize("name", ["probability", "entropy", "fuzzy_probability", "fuzzy_entropy"])
def test_bins_whose_numbers_agree_in_16_bits_stay_apart(level, name, bins):
    corners = (noise(9, 11) > 128) * np.uint8(255)
    image, visible = np.vstack([corners, noise(9, 11)]), np.arange(198).reshape(18, 11) % 13 > 0
    labels = naive.rgb_labels(image, bins)
    weights = naive.pixel_weights(name, None, labels, visible, 7)
    found = ch.histogram(
        image, binning=ch.Regular("rgb", bins), weighting=name, neighborhood=7, mask=visible
    )
    expected = np.bincount(labels.ravel(), weights.ravel(), len(found))
    np.testing.assert_allclose(found.weights, expected, rtol=1e-4)


@pytest.mark.parametrize("accumulation", [None, "additive", "multiplicative"])
@pytest.mark.parametrize("name", [*WEIGHTINGS, "array"])
@pytest.mark.parametrize("binning", BINNINGS, ids=repr)
def test_everything_combines(binning, name, accumulation):
    image = patches(14, 19)
    mask = np.random.default_rng(3).choice([0, 0.25, 1, 1, 1], image.shape[:2])
    mask[:5, :10] = 0
    bins, labels = labels_by_windows(image, binning=binning, mask=mask)
    weights, weighting = np.ones(mask.shape), name
    if name == "array":
        weights = weighting = noise(14, 19, 1)[..., 0] + 1000.5
    elif name:
        weights = naive.pixel_weights(name, naive.to_lab(image), labels, mask > 0)
    counts = naive.window_counts(labels, weights * mask, len(bins), (3, 2))
    expected = naive.accumulate(counts, accumulation, 0.3) if accumulation else counts.sum(0)

    result = ch.histogram(
        image,
        binning=binning,
        weighting=weighting,
        mask=mask,
        accumulation=accumulation,
        grid=(3, 2),
        exponent=0.3,
    )
    order = naive.nearest(result.lab, bins)
    np.testing.assert_allclose(result.weights, expected[order], rtol=2e-4, atol=1e-6)
    assert result.weights.sum() == pytest.approx(expected.sum(), rel=2e-4)


@pytest.mark.parametrize("turn", [np.flipud, np.fliplr, np.rot90, lambda a: np.rot90(a, 3)])
@pytest.mark.parametrize("grid", [(3, 5), (40, 2)])
def test_windows_follow_a_turned_view(turn, grid):
    image, weights = turn(patches(23, 38)), turn(noise(23, 38, 1)[..., 0])
    windows = ch.window_histograms(image, grid=grid, binning=RGB, weighting=weights)
    expected = naive.window_counts(naive.rgb_labels(image, RGB.bins), weights, 216, grid)
    np.testing.assert_array_equal([window.weights for window in windows], expected)


def test_windows_add_up_to_the_whole_on_its_bins():
    image = patches(50, 70)
    assert ch.merge(ch.window_histograms(image)) == ch.histogram(image)


@pytest.mark.parametrize(
    ("name", "side"),
    [(None, 3), ("laplacian", 3), ("entropy", 3), ("fuzzy_entropy", 5), ("entropy", 7)],
)
def test_bands_join_without_a_seam_at_any_thread_count(name, side):
    # The rows repeat, so each further tile adds the same counts.
    tile = patches(4, 1100)
    options = {"binning": RGB, "weighting": name, "neighborhood": side}
    short, medium = (ch.histogram(np.tile(tile, (n, 1, 1)), **options).weights for n in (3, 4))
    tall = np.tile(tile, (100, 1, 1))
    result = ch.histogram(tall, threads=1, **options)
    np.testing.assert_allclose(result.weights, short + 97 * (medium - short), rtol=1e-9, atol=1e-6)
    assert ch.histogram(tall, threads=3, **options) == result


@pytest.mark.parametrize("side", [3, 5, 7, 9])
@pytest.mark.parametrize("name", ["laplacian_squared", "laplacian", "entropy", "fuzzy_entropy"])
def test_a_flat_image_falls_back_to_plain_counts(level, name, side):
    image = solid((13, 200, 77))
    assert ch.histogram(image, weighting=name, neighborhood=side) == ch.histogram(image)


@pytest.mark.parametrize("name", NAMES)
def test_colors_under_alpha_zero_have_no_effect(name):
    image = np.dstack([patches(20, 30), (noise(20, 30, 1) > 80) * np.uint8(255)])
    other = np.where(image[..., 3:] > 0, image, noise(20, 30, 4) * np.uint8([1, 1, 1, 0]))
    assert ch.histogram(image, weighting=name) == ch.histogram(other, weighting=name)


def test_many_windows_do_not_overflow_the_product():
    result = ch.histogram(solid((5, 5, 5), 60, 60), accumulation="multiplicative", grid=(60, 60))
    assert result.weights[0] == pytest.approx(1)
