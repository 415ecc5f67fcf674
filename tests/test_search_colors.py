import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import colorhist as ch
from internals import COLOR_WORDS, color_names, meeting, pack, search_colors, search_containing
from samples import random_segment
from test_containing import stripes


def described(*images):
    return pack(ch.describe(image) for image in images)


def scores(images, colors, **options):
    """In the order of the images."""
    found = search_colors([described(*images)], colors, k=len(images), **options)
    return found.scores[np.argsort(found.rows)].tolist()


def test_the_amounts_asked_for_score_1_and_others_less(level):
    images = [stripes(navy=n, gold=100 - n) for n in (70, 50, 30, 99, 100)] + [stripes(white=100)]
    found = scores(images, {"navy": 70, "gold": 30})
    assert found == sorted(found, reverse=True)
    assert found == pytest.approx([1, 0.77, 0.49, 0.07, 0.005, 0], abs=0.01)
    assert found[-2] > found[-1] == 0
    for scale in (1e-300, 0.01, 1e306):
        amounts = {"navy": 70 * scale, "gold": 30 * scale, "white": 0}
        assert scores(images, amounts) == pytest.approx(found)


def test_plenty_of_one_color_does_not_make_up_for_another():
    images = [stripes(red=8, blue=8, gray=84), stripes(red=50, blue=3, gray=47)]
    some, half, plenty = scores([*images, stripes(red=97, blue=3)], ["red", "blue"])
    assert some > half == pytest.approx(plenty)


@pytest.mark.parametrize("colors", [["red", "#c00"], ["#c00", "#c80404"], {"c00": 9, "#c00001": 1}])
def test_no_pixel_counts_for_two_colors(colors, level):
    assert scores([stripes(xcc0000=30, white=70)], colors) == pytest.approx([0.3], abs=0.01)


def test_a_disputed_color_goes_where_it_is_needed():
    both, navy = scores([stripes(navy=50, dodgerblue=50), stripes(navy=100)], ["blue", "navy"])
    assert both > 0.9 > 0.3 > navy


@pytest.mark.parametrize(
    ("color", "better", "worse"),
    [
        ("yellow", stripes(xf8c818=25, green=75), stripes(xf4ecc4=100)),
        ("brown", stripes(saddlebrown=20, white=80), stripes(brown=100)),
        ("purple", stripes(purple=2, white=98), stripes(blue=100)),
        ("#783c98", stripes(x783c98=10, white=90), stripes(x2858b8=100)),
        ("blue", stripes(x70a8e0=30, white=70), stripes(lightcyan=100)),
        ("navy", stripes(x1c2850=10, white=90), stripes(x101014=100)),
        ("beige", stripes(xdcc8a8=10, black=90), stripes(white=50, lightgray=50)),
    ],
)
def test_colors_rank_as_people_mean_them(color, better, worse):
    first, second = scores([better, worse], color)
    assert first > second


def test_every_shade_of_a_word_counts_and_no_other():
    images = [stripes(**{name: 100}) for name in ("royalblue", "navy", "lightcyan", "green")]
    typical, dark, _, other = scores(images, "blue")
    assert typical > 0.99 > dark > 0.1 > other == 0


def test_hits_give_the_shares_under_the_names_given():
    segment = described(stripes(gray=20, navy=50, white=30), stripes(gray=100))
    found = search_colors([segment], ["Grey", "Navy Blue", [255, 255, 255]])
    assert {name: shares.round(3).tolist() for name, shares in found.shares.items()} == {
        "Grey": [0.2, 1],
        "Navy Blue": [0.5, 0],
        (255, 255, 255): [0.3, 0],
    }


@pytest.mark.parametrize("color", ["red", "crimson", "#c81428"])
def test_the_subject_alone_can_be_searched(color, level):
    thing, wall = np.full((2, 120, 160, 3), 250, np.uint8)
    thing[45:75, 60:100] = wall[:] = (200, 20, 40)
    wall[45:75, 60:100] = (20, 60, 200)
    segments = [described(thing, wall)]
    assert search_colors(segments, color).rows[0] == 1
    found = search_colors(segments, color, subject=True)
    assert found.rows[0] == 0
    assert found.shares[color][0] > 0.7
    assert search_containing(segments, {color: 0.5}, subject=True).rows.tolist() == [0]
    assert meeting(segments, None, None, {color: 0.5}, subject=True)[0].tolist() == [False, True]


@pytest.fixture(scope="module")
def fine_stripes():
    row = np.where(np.arange(4000)[:, None] // 8 % 2, (220, 20, 30), 255).astype(np.uint8)
    return np.broadcast_to(row, (3000, 4000, 3))


@pytest.mark.parametrize("form", ["array", "turned", "PNG", "JPEG"])
def test_colors_are_counted_before_they_are_averaged(fine_stripes, form):
    image = fine_stripes.transpose(1, 0, 2) if form == "turned" else fine_stripes
    if form.isupper():
        Image.fromarray(image).save(file := io.BytesIO(), form, compress_level=1, quality=90)
        image = file.getvalue()
    descriptor = ch.describe(image)
    expected = {"red": 0.5, "#dc141e": 0.5, "white": 0.5, "pink": 0}
    found = search_containing([pack([descriptor])], dict.fromkeys(expected, 0))
    assert {color: n[0] for color, n in found.shares.items()} == pytest.approx(expected, abs=0.01)
    assert set(descriptor.histogram.names) == {"red", "white"}


def test_sparse_visible_pixels_are_sampled_and_hidden_ones_are_not():
    rng = np.random.default_rng(0)
    first, second = rng.integers(0, 256, (2, 600, 800, 4), np.uint8)
    for image in (first, second):
        image[..., 3] = 0
        image[::7, :400:5], image[::7, 400::5] = (200, 0, 0, 255), (0, 0, 200, 255)
    first, second = described(first), described(second)
    assert all((first[name] == second[name]).all() for name in ("words", "bins", "windows"))
    assert search_colors([first], ["#c80000", "#0000c8"]).scores[0] > 0.99


@pytest.fixture(scope="module")
def crops(photos):
    rng = np.random.default_rng(1)
    pictures = [ch.read_image(path) for path in photos]
    parts = [
        picture[top : top + 120 : 8, left : left + 120 : 8, rng.permutation(3)]
        for picture in pictures
        for top, left in rng.integers(0, min(picture.shape[:2]) - 120, (80, 2))
    ]
    return described(*parts, *rng.integers(0, 256, (40, 12, 12, 3), np.uint8))


def random_queries(count):
    rng, names = np.random.default_rng(2), color_names()
    for _ in range(count):
        pool = [*COLOR_WORDS, *rng.choice(names, 10).tolist(), "dark green", "pale pink"]
        pool += map(tuple, (rng.integers(40, 216, (12, 1)) + rng.integers(-40, 40, (12, 3))))
        chosen = rng.choice(len(pool), rng.integers(1, 5), replace=False)
        yield {pool[i]: float(rng.uniform(0.001, 0.05)) for i in chosen}, rng


def as_lists(found):
    return found.segments.tolist(), found.rows.tolist(), found.scores.tolist()


@pytest.mark.parametrize("find", [search_colors, search_containing])
def test_bounds_and_levels_change_no_result(crops, find, level):
    for colors, rng in random_queries(40):
        options = {
            "k": int(rng.choice([1, 10, 200, 5000])),
            "subject": bool(rng.random() < 0.25),
            "allowed": [None, rng.random(len(crops["bins"])) < 0.5],
        }
        if find is search_containing:
            options |= {"tolerance": rng.choice([2, 10, 40]), "exclude": {"#333": 0.3, "red": 0.5}}
        ch.set_simd_level(level)
        fast = as_lists(find([crops, crops], colors, **options))
        ch.set_simd_level("baseline")
        assert fast == as_lists(find([crops, crops], colors, exact=True, **options))


def test_threads_and_segments_change_no_result(crops):
    read = ("words", "coarse", "bins")
    whole = {
        name: np.tile(column, (80, 1))
        if name in read
        else np.zeros((80_000, column.shape[1]), "u1")
        for name, column in crops.items()
    }
    for colors, _ in random_queries(4):
        expected = search_colors([whole], colors, k=200, threads=1)
        assert as_lists(search_colors([whole], colors, k=200, threads=3)) == as_lists(expected)
        parts = search_colors([crops] * 80, colors, k=200, threads=2)
        assert (parts.segments * 1000 + parts.rows)[:200].tolist() == expected.rows[:200].tolist()


@pytest.mark.parametrize("subject", [False, True])
def test_any_stored_bytes_give_scores_in_range(subject, level):
    found = search_colors([random_segment(300, 3)], ["red", "navy", "#345"], subject=subject, k=99)
    assert len(found.rows) > 0
    assert all(((n >= 0) & (n <= 1)).all() for n in (found.scores, *found.shares.values()))


@pytest.mark.parametrize(
    ("colors", "message"),
    [
        ([], "must not be empty"),
        ({"red": 0}, "must not all be 0"),
        ({"red": -1}, "amount of 'red'"),
        ({"red": float("inf")}, "amount of 'red'"),
        ({"red": "1"}, "must be a number"),
        ("burgandy", "did you mean 'burgundy'"),
        ([(red, 0, 0) for red in range(101)], "at most 100"),
    ],
)
def test_bad_colors_are_named(colors, message):
    with pytest.raises(ch.ArgumentError, match=message):
        search_colors([], colors)


def test_the_first_hits_among_photos_hold_both_colors(data):
    paths = sorted((data / "wang").rglob("*.jpg"))[::2]
    images = [ch.read_image(path) for path in paths]
    segment, pixels = (
        described(*images),
        ch.to_lab(np.array([i.reshape(-1, 3)[::97] for i in images])),
    )
    values = [(200, 32, 32), (232, 200, 48), (60, 140, 56), (128, 184, 232), (120, 72, 40)]
    holds = {rgb: (ch.delta_e(pixels, ch.to_lab(rgb)) <= 18).mean(1) >= 0.05 for rgb in values}
    right = possible = 0
    for pair in combinations(values, 2):
        both = holds[pair[0]] & holds[pair[1]]
        right += both[search_colors([segment], pair, k=20).rows[:20]].sum()
        possible += min(both.sum(), 20)
    assert right / possible > 0.96
