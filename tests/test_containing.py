import numpy as np
import pytest
from PIL import Image

import colorhist as ch
from internals import meeting, pack, parse_color, search_containing
from samples import random_segment


def stripes(**percents):
    """An image with a row of each color for each percent. `x123456` is a hex value."""
    rows = [
        parse_color(color.lstrip("x")) for color, count in percents.items() for _ in range(count)
    ]
    return np.array(rows, np.uint8)[:, None].repeat(20, 1)


def shares(images, colors, **options):
    segment = images if isinstance(images, dict) else pack([ch.describe(i) for i in images])
    found = search_containing([segment], colors, **{"k": 10**6, **options})
    return dict(zip(found.rows.tolist(), found.scores.tolist(), strict=True))


def approx(expected):
    return pytest.approx(expected, abs=1e-4)


def test_a_word_matches_all_its_shades_and_most_comes_first(level):
    images = [
        stripes(gray=95, red=5),
        stripes(gray=70, maroon=10, crimson=10, firebrick=10),
        stripes(gray=96, red=4),
        stripes(pink=50, orange=50),
    ]
    found = shares(images, {"red": 0.05})
    assert list(found) == [1, 0]
    assert found == approx({1: 0.3, 0: 0.05})


def test_a_value_matches_within_the_tolerance(level):
    images = [stripes(white=80, x123456=20), stripes(white=70, x244668=30), stripes(skyblue=100)]
    distance = float(ch.delta_e(*ch.to_lab([(0x12, 0x34, 0x56), (0x24, 0x46, 0x68)])))
    assert shares(images, {"#123456": 0.2}) == approx({1: 0.3, 0: 0.2})
    assert shares(images, {"#123456": 0.2}, tolerance=distance - 1) == approx({0: 0.2})
    assert shares(images, {"#123456": 0.2}, tolerance=1) == approx({0: 0.2})


@pytest.mark.parametrize("tolerance", [2, 10, 25, 60])
def test_flat_colors_match_by_distance_whatever_their_words(tolerance):
    rng = np.random.default_rng(3)
    dull = rng.integers(30, 226, (750, 1)) + rng.integers(-30, 30, (750, 3))
    rgb = np.r_[rng.integers(0, 256, (750, 3)), dull].astype(np.uint8)
    segment, lab = pack([ch.describe(color[None, None]) for color in rgb]), ch.to_lab(rgb)
    rounding = 0.8 + 0.05 * tolerance  # Bins are stored in whole units of a and b.
    for color, center in zip(rgb[::4], lab[::4], strict=True):
        found = set(shares(segment, [color], tolerance=tolerance))
        distances = ch.delta_e(lab, center)
        assert found >= set(np.flatnonzero(distances < tolerance - rounding))
        assert found <= set(np.flatnonzero(distances < tolerance + rounding))


def test_every_condition_must_hold_and_equal_shares_add():
    images = [stripes(red=90, white=10), stripes(red=25, navy=25, white=50), stripes(blue=100)]
    assert shares(images, {"red": 0.1, "navy": 0.25}) == approx({1: 0.5})


def test_each_color_counts_in_the_ranking():
    images = [stripes(red=95, navy=2, white=3), stripes(red=15, navy=20, white=65)]
    found = search_containing([pack(map(ch.describe, images))], ["Red", (0, 0, 128)])
    assert found.rows.tolist() == [1, 0]
    assert found.shares["Red"] == approx([0.15, 0.95])
    assert found.shares[0, 0, 128] == approx([0.2, 0.02])


@pytest.mark.parametrize(
    "colors", [["#c00", "#c80404"], ["red", "#c00"], ["red", "scarlet", "c00"]]
)
def test_a_pixel_that_matches_several_colors_counts_once(colors, level):
    assert shares([stripes(xcc0000=30, white=70)], colors) == approx({0: 0.3})


def test_the_first_of_many_perfect_scores_are_returned():
    segment = pack([ch.describe(stripes(navy=100)), ch.describe(stripes(white=100))] * 600)
    found = search_containing([segment, segment], [], exclude="navy", k=3)
    assert found.segments.tolist() == [0, 0, 0, 1, 1, 1]
    assert found.rows.tolist() == [1, 3, 5] * 2


def test_colors_can_be_excluded():
    images = [stripes(red=50, white=50), stripes(red=75, navy=25), stripes(skyblue=100)]
    assert shares(images, "red", exclude=None) == approx({1: 0.75, 0: 0.5})
    assert shares(images, "red", exclude="blue") == approx({0: 0.5})
    assert shares(images, "red", exclude={"blue": 0.25}) == approx({1: 0.75, 0: 0.5})
    assert shares(images, [], exclude={"navy": 0}) == approx({0: 1, 2: 1})
    assert shares(images, [], exclude={"red": 0.6}) == approx({2: 1, 0: 0.5})


@pytest.mark.parametrize(
    "colors", [" GREY ", ["gray", "grey"], "808080", (128, 128, 128), [(128, 128, 128)]]
)
def test_ways_to_name_a_color(colors):
    assert shares([stripes(gray=2, red=98), stripes(red=100)], colors) == approx({0: 0.02})


def test_hidden_pixels_do_not_count():
    image = np.dstack([stripes(red=10, blue=10, lime=80), np.full((100, 20), 255, np.uint8)])
    image[20:, :, 3] = 0
    assert shares([image], "red") == approx({0: 0.5})
    assert shares([image], "green") == {}


def test_a_small_vivid_area_survives_among_more_colors_than_there_are_bins():
    rng = np.random.default_rng(0)
    image = rng.integers([0, 60, 0], [80, 256, 256], (128, 192, 3)).astype(np.uint8)
    image[:10, :10] = (230, 20, 20)
    for color in ("red", "#e61414"):
        found = shares([image], {color: 0.003})
        assert found == pytest.approx({0: 100 / (128 * 192)}, abs=1e-3)


@pytest.fixture(scope="module")
def pictures(photos):
    return [np.asarray(Image.open(path).convert("RGB")) for path in photos]


def test_shares_of_photos_are_close_to_pixel_counts(pictures, level):
    segment = pack([ch.describe(picture) for picture in pictures])
    pixels = [ch.to_lab(picture.reshape(-1, 3)[::7]) for picture in pictures]
    names = [np.array(ch.Histogram(lab, np.ones(len(lab))).names) for lab in pixels]
    for word in ("red", "brown", "blue", "white", "orange"):
        counted = {row: np.mean(words == word) for row, words in enumerate(names)}
        assert shares(segment, {word: 0}) == pytest.approx(counted, abs=0.05)
    for color in ("#a04020", "#203050", "#c0a090", "#d06838"):
        center = ch.to_lab(parse_color(color))
        counted = {row: np.mean(ch.delta_e(lab, center) <= 10) for row, lab in enumerate(pixels)}
        assert shares(segment, {color: 0}) == pytest.approx(counted, abs=0.05)


def test_pruning_changes_no_result(pictures, level):
    rng = np.random.default_rng(1)
    crops = [
        picture[top : top + 90 : 6, left : left + 90 : 6]
        for picture in pictures
        for top, left in rng.integers(0, min(picture.shape[:2]) - 90, (250, 2))
    ]
    segment = pack([ch.describe(crop) for crop in crops])
    wanted, unwanted = {"#a04020": 0.02, "brown": 0.1, "#281008": 0.01}, {"#000": 0.1}
    each = {color: shares(segment, {color: 0}) for color in wanted | unwanted}
    meets = [
        all(each[color][row] >= share for color, share in wanted.items())
        and each["#000"][row] <= 0.1
        for row in range(len(crops))
    ]
    assert sum(meets) > 100
    everything = shares(segment, wanted, exclude=unwanted)
    assert sorted(everything) == np.flatnonzero(meets).tolist()
    assert meeting([segment], None, wanted, unwanted)[0].tolist() == meets
    for colors in (wanted, {"#fff": 0.01}, {"navy": 0.01}, {"#777": 0.1, "#281008": 0.1}):
        for options in ({}, {"k": 5}, {"tolerance": 3}, {"tolerance": 100}):
            assert shares(segment, colors, **options) == shares(
                segment, colors, exact=True, **options
            )
    odd = np.arange(len(crops)) % 2 == 1
    found = shares(segment, wanted, exclude=unwanted, allowed=[odd], min_score=0.3)
    assert found == {row: s for row, s in everything.items() if row % 2 and s >= 0.3}
    assert meeting([segment], [odd], wanted, unwanted)[0].tolist() == (meets & odd).tolist()


def test_any_stored_bytes_give_scores_in_range(level):
    noise = random_segment(300, 2)
    noise["bins"][::2, 257::2] //= 128  # Shares that pass the whole rule an image out.
    found = shares(noise, {"red": 0, "#345": 0})
    assert len(found) > 0
    assert all(0 <= score <= 1 for score in found.values())


@pytest.mark.parametrize(
    ("colors", "options", "message"),
    [
        ({}, {}, "colors must not be empty"),
        ({"red": 5}, {}, "0.05 for 5%"),
        ({"red": float("nan")}, {}, "from 0 to 1"),
        ({"red": "5%"}, {}, "must be a number"),
        ({"gray": 0.1, "grey": 0.2}, {}, "two different shares"),
        ("reddish", {}, "'reddish' is not understood"),
        ([(red, 0, 0) for red in range(101)], {}, "at most 100"),
        (None, {}, "colors must be"),
        ("red", {"exclude": {"blue": -1}}, "in exclude"),
        ("red", {"tolerance": 0}, "tolerance"),
        ("red", {"tolerance": float("nan")}, "tolerance"),
    ],
)
def test_bad_arguments_are_named(colors, options, message):
    with pytest.raises(ch.ArgumentError, match=message):
        search_containing([], colors, **options)
