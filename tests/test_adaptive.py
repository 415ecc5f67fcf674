import numpy as np
import pytest
from hypothesis import given

import colorhist as ch
import naive
from samples import hex_of, noise, patches, seeds, solid, stripes


@pytest.fixture(scope="module")
def photo(photos):
    return ch.read_image(next(path for path in photos if path.stem == "astronaut"))


def mean_error(image, histogram):
    return ch.delta_e(ch.to_lab(image), histogram.lab[ch.quantize(image, histogram)]).mean()


@pytest.mark.parametrize(("radius", "separation"), [(10, 1.5), (14, 0.8)])
def test_literal_rule_matches_naive(level, photo, radius, separation):
    image = photo[::16, ::16]
    centers = naive.literal_bins(naive.to_lab(image), radius, separation)
    counts = np.bincount(naive.nearest(naive.to_lab(image), centers).ravel())
    binning = ch.Adaptive(radius=radius, separation=separation, literal=True)
    result = ch.histogram(image, binning=binning)
    order = naive.nearest(result.lab, centers)
    assert sorted(order) == list(range(len(centers)))
    np.testing.assert_allclose(result.lab, centers[order], atol=0.01)
    np.testing.assert_array_equal(result.weights, counts[order])


def test_literal_rule_says_when_it_finds_nothing():
    with pytest.raises(ch.ArgumentError, match="no cluster of 10 pixels"):
        ch.histogram(solid((1, 2, 3), 2, 2), binning=ch.Adaptive(literal=True))
    with pytest.raises(ch.ArgumentError, match="raise radius or separation"):
        ch.histogram(noise(100, 100), binning=ch.Adaptive(separation=0, literal=True))


@pytest.mark.parametrize("radius", [10, 5, 2])
@pytest.mark.parametrize("alpha", [False, True])
def test_order_threads_and_level_change_nothing(photo, radius, alpha):
    image = np.tile(photo, (2, 2, 1))
    image[:300, :400] = 200
    if alpha:
        image = np.dstack(
            [image, np.clip(noise(*image.shape[:2], 1) * 3.0 - 200, 0, 255).astype(np.uint8)]
        )
    binning = ch.Adaptive(radius=radius)
    expected = ch.histogram(image, binning=binning, threads=1)
    shuffled = np.random.default_rng(0).permutation(image.reshape(-1, image.shape[2]))
    for view in (image[::-1], image[:, ::-1], np.rot90(image), shuffled[None], shuffled[:, None]):
        assert ch.histogram(view, binning=binning, threads=3) == expected
    before = ch.simd_level()
    for level in ch.simd_levels():
        ch.set_simd_level(level)
        assert ch.histogram(image, binning=binning) == expected
    ch.set_simd_level(before)


@pytest.mark.parametrize("radius", [10, 4, 1.5])
@given(seeds)
def test_separated_flat_colors_come_back_exactly(radius, seed):
    random = np.random.default_rng(seed)
    spread = int(radius * 12)
    candidates = (random.integers(0, 256 - spread, 3) + random.integers(0, spread, (40, 3))).astype(
        np.uint8
    )
    colors = []
    for color in candidates:
        if all(ch.delta_e(ch.to_lab(color), ch.to_lab(kept)) > radius * 1.501 for kept in colors):
            colors.append(color)
    counts = random.integers(4, 700, len(colors))
    image = np.repeat(colors, counts, 0)[None]
    result = ch.histogram(image, binning=ch.Adaptive(radius=radius))
    assert dict(zip(result.hex, result.weights, strict=True)) == dict(
        zip(map(hex_of, colors), counts, strict=True)
    )


def test_the_minimum_share_decides_whether_a_speck_is_a_bin():
    image = solid((240, 240, 240), 256, 384)
    image[0, :10] = (255, 0, 0)
    image[1, :9] = (0, 0, 255)
    result = ch.histogram(image)
    assert result.hex == ["#f0f0f0", "#ff0000"]
    assert result.weights.sum() == 256 * 384


def test_noise_around_a_color_stays_one_bin_and_a_far_speck_keeps_its_own():
    image = stripes([(60, 110, 60), (200, 190, 170), (0, 0, 250)], width=100, height=100)[:, :201]
    image[20:, 200] = image[20:, 199]
    noisy = np.clip(image + np.random.default_rng(0).normal(0, 3, image.shape), 0, 255)
    assert ch.histogram(noisy.astype(np.uint8)).weights.tolist() == [10080, 10000, 20]


def test_close_colors_share_a_bin_at_their_mean():
    image = stripes([(100, 100, 100)] * 3 + [(116, 116, 116)])
    np.testing.assert_allclose(ch.histogram(image).lab, [ch.to_lab(image).mean((0, 1))], atol=1e-3)


@given(seeds)
def test_weights_sum_to_the_pixels_largest_first(seed):
    height, width = np.random.default_rng(seed).integers(1, 60, 2)
    weights = ch.histogram(patches(height, width, seed)).weights
    assert weights.sum() == height * width
    assert (np.diff(weights) <= 0).all()
    assert weights[-1] > 0


def test_a_large_white_image_does_not_overflow():
    result = ch.histogram(np.broadcast_to(solid((255, 255, 255), 1, 4200), (4200, 4200, 3)))
    assert (result.hex, result.weights.tolist()) == (["#ffffff"], [17_640_000])


def test_resolution_does_not_matter(photo):
    small, large = ch.histogram(photo), ch.histogram(photo.repeat(2, 0).repeat(2, 1))
    np.testing.assert_array_equal(small.lab, large.lab)
    np.testing.assert_array_equal(small.weights * 4, large.weights)


def test_counts_are_close_to_those_of_quantize(photo):
    result = ch.histogram(photo)
    counts = np.bincount(ch.quantize(photo, result).ravel(), minlength=len(result))
    assert np.abs(counts - result.weights).sum() / 2 < 0.05 * counts.sum()
    assert mean_error(photo, result) < 4


@pytest.mark.parametrize("name", ["wang", "bsds"])
def test_mean_error_on_the_data_sets(data, name):
    images = map(ch.read_image, sorted((data / name).rglob("*.jpg"))[::5])
    assert np.mean([mean_error(image, ch.histogram(image)) for image in images]) <= 4


def test_alpha_and_mask_are_weights(level):
    image = stripes([(255, 0, 0, 255), (0, 0, 255, 51), (0, 255, 0, 0)])
    result = ch.histogram(image)
    assert (result.hex, result.weights.tolist()) == (["#ff0000", "#0000ff"], [200, 40])
    quarter = np.full(image.shape[:2], 0.25)
    for mask in (quarter, quarter.astype(np.float16)):
        assert ch.histogram(image, mask=mask).weights.tolist() == [50, 10]
    red = image[..., 0]
    for mask in (red, red > 0, red.astype(np.uint16) * 257, red / 255):
        assert ch.histogram(image[..., :3], mask=mask) == ch.histogram(image[:, :10])


@pytest.mark.parametrize("binning", [ch.Adaptive(), ch.Adaptive(literal=True), ch.Regular()])
def test_nothing_visible_is_an_error(binning):
    with pytest.raises(ch.ArgumentError, match="no visible pixels"):
        ch.histogram(solid((9, 9, 9, 0)), binning=binning)
    with pytest.raises(ch.ArgumentError, match="no visible pixels"):
        ch.histogram(solid((9, 9, 9)), binning=binning, mask=np.zeros((20, 30), bool))


def test_every_layout_and_type_reads_alike(level):
    image = patches(45, 1100)
    expected = ch.histogram(image)
    padded = np.dstack([image, noise(45, 1100, 1)])
    for same in (
        padded[..., :3],
        image.repeat(2, 1)[:, ::2],
        np.asfortranarray(image),
        image[..., ::-1].copy()[..., ::-1],
        image.astype(np.uint16) * 257,
        image / 255,
        np.asfortranarray(image / np.float32(255)),
    ):
        assert ch.histogram(same) == expected
        np.testing.assert_array_equal(ch.read_image(same), image)
    assert ch.histogram(image[..., ::-1].copy(), channel_order="bgr") == expected
    assert ch.histogram(image[..., 0]) == ch.histogram(image[..., :1].repeat(3, 2))


@pytest.mark.parametrize("bins", [1, 7, 33, 700])
def test_quantize_finds_the_nearest_bin(level, photo, bins):
    image = np.vstack([photo[::24, :100], noise(9, 100)])
    centers = ch.Histogram(ch.to_lab(noise(1, bins, seed=bins)[0]), np.ones(bins))
    distances = naive.delta_e(naive.to_lab(image)[..., None, :], centers.lab)
    chosen = np.take_along_axis(distances, ch.quantize(image, centers)[..., None], -1)[..., 0]
    np.testing.assert_allclose(chosen, distances.min(-1), atol=0.002)


def test_quantize_gives_a_repeated_color_the_same_bin(photo):
    bins, colors = ch.histogram(photo), np.vstack([noise(1, 3000)[0], [[0, 0, 0]]]).astype(np.uint8)
    picks = np.random.default_rng(0).integers(len(colors), size=(600, 1000))
    expected = ch.quantize(colors[None], bins)[0][picks]
    np.testing.assert_array_equal(ch.quantize(colors[picks], bins, threads=1), expected)


def test_quantize_takes_the_first_of_equal_bins_and_tells_close_ones_apart(level):
    grays = ch.Histogram.from_colors([(252,) * 3, (253,) * 3, *[(255,) * 3] * 70])
    assert (ch.quantize(solid((255, 255, 255)), grays) == 2).all()


def test_quantize_follows_a_turned_view_and_ignores_hidden_colors(photo):
    result = ch.histogram(photo)
    np.testing.assert_array_equal(
        ch.quantize(np.rot90(photo), result), np.rot90(ch.quantize(photo, result))
    )
    assert not ch.quantize(np.dstack([photo, np.zeros_like(photo[..., 0])]), result).any()
