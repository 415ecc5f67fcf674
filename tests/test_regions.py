import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance

import colorhist as ch
from colorhist.evaluation import box_overlap
from internals import pack, search_region
from samples import random_segment

HOST_SIZE = (384, 256)


def segment_of(images):
    return pack([ch.describe(image) for image in images])


@pytest.fixture(scope="module")
def scenes(photos):
    names = ("astronaut", "chelsea", "coffee", "galaxies", "retina", "rocket")
    return {
        path.stem: Image.open(path).convert("RGB").resize(HOST_SIZE)
        for path in photos
        if path.stem in names
    }


def pasted(host, patch, left, top):
    result = host.copy()
    result.paste(patch, (left, top), patch if patch.mode == "RGBA" else None)
    return result, np.divide([left, top, left + patch.width, top + patch.height], host.size * 2)


def stored_windows(segment, row):
    """The Lab color of each window, and the colors of the bins."""
    table = segment["bins"][row]
    lab = (table[:256].reshape(64, 4)[:, :3] - np.array([0, 128, 128])) / [2.55, 1, 1]
    columns, rows = map(int, segment["windows"][row, :2])
    blocks = segment["windows"][row, 2:].reshape(256, 3)[: rows * columns] @ [1, 1 << 8, 1 << 16]
    labels = (blocks[:, None] >> [0, 6, 12, 18] & 63).reshape(rows, columns, 2, 2)
    return lab[labels.swapaxes(1, 2).reshape(2 * rows, 2 * columns)], lab[
        table[256:].view("<u2") > 0
    ]


def naive_mixes(windows, keys):
    difference = windows[..., None, :] - keys
    chroma = np.hypot(keys[:, 1], keys[:, 2])
    dc2 = (np.hypot(windows[..., 1], windows[..., 2])[..., None] - chroma) ** 2
    dh2 = (difference[..., 1:] ** 2).sum(-1) - dc2
    square = (0.35 * difference[..., 0]) ** 2 + dc2 / (1 + 0.045 * chroma) ** 2
    closeness = np.maximum(1 - (square + dh2 / (1 + 0.015 * chroma) ** 2) / 100, 0) ** 8
    return closeness / (closeness.sum(-1, keepdims=True) + 0.1)


def naive_parts(mixes):
    height, width, keys = mixes.shape
    fine = mixes.repeat(4, 0).repeat(4, 1)
    return fine.reshape(4, height, 4, width, keys).mean((1, 3)) / 16


def naive_score(query, image, box):
    left, top, right, bottom = box
    wanted, found = naive_parts(query), naive_parts(image[top:bottom, left:right])
    whole = np.sqrt(wanted.sum((0, 1)) * found.sum((0, 1))).sum()
    layout = max(np.sqrt(wanted * found).sum(), np.sqrt(wanted[:, ::-1] * found).sum())
    norm = np.sqrt(wanted.sum() * max(wanted.sum(), found.sum()))
    width, height = right - left, bottom - top
    stretch = width / height * query.shape[0] / query.shape[1]
    size = 1 - 0.4 * (1 / (width * height) - 1 / image[..., 0].size)
    return (0.75 * whole + 0.25 * layout) / norm * size / (1 + 0.06 * (stretch + 1 / stretch - 2))


def test_scores_agree_with_a_naive_version_and_no_nearby_box_is_better(level):
    # Colors of one lightness leave no change of lighting to fit.
    rng = np.random.default_rng(0)
    colors = ch.Histogram(np.c_[[65] * 40, rng.uniform(-28, 28, (40, 2))], np.ones(40)).rgb

    def tiles(rows, columns, size):
        return colors[rng.integers(0, 40, (rows, columns))].repeat(size, 0).repeat(size, 1)

    query, hosts = tiles(3, 4, 12), [tiles(12, 16, 10) for _ in range(8)]
    for i, host in enumerate(hosts[:4]):
        host[9 * i : 9 * i + 36, 21 * i : 21 * i + 48] = query[:, :: (-1) ** i]
    segment = segment_of(hosts)
    windows, keys = stored_windows(segment_of([query]), 0)
    wanted = naive_mixes(windows, keys)
    found = search_region([segment], query, exact=True)
    assert set(found.rows[:4]) == {0, 1, 2, 3}
    for row, score, fractions in zip(found.rows, found.scores, found.boxes, strict=True):
        image = naive_mixes(stored_windows(segment, row)[0], keys)
        limits = image.shape[1::-1] * 2
        box = np.rint(fractions * limits).astype(int)
        assert score == pytest.approx(naive_score(wanted, image, box), abs=3e-3)
        for near in box + np.r_[np.eye(4, dtype=int), -np.eye(4, dtype=int)]:
            if (near >= 0).all() and (near <= limits).all() and (near[2:] - near[:2]).prod() >= 12:
                assert naive_score(wanted, image, near) < score + 3e-3


def test_windows_keep_the_mix_of_a_texture_finer_than_they_are(level):
    rng = np.random.default_rng(1)
    image = np.where(rng.random((128, 192, 1)) < 0.2, [255, 0, 0], [0, 0, 255]).astype(np.uint8)
    image[:, 96:] = 255
    windows, _ = stored_windows(segment_of([image]), 0)
    assert windows.shape == (26, 38, 3)
    assert (windows[:, 19:, 0] > 99).all()
    assert (windows[:, :19, 2] > 0).mean() == pytest.approx(0.2, abs=0.02)


CHANGES = {
    "same": lambda patch: patch,
    "mirrored": lambda patch: patch.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "darker": lambda patch: ImageEnhance.Brightness(patch).enhance(0.8),
    "upside down": lambda patch: patch.rotate(180),
    "stretched": lambda patch: patch.resize((patch.width * 5 // 4, patch.height)),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("crop", [(60, 20, 300, 250), (20, 130, 380, 250), (110, 0, 220, 256)])
def test_a_changed_crop_is_found_with_its_box(scenes, crop, change):
    query = scenes["astronaut"].crop(crop)
    target, box = pasted(scenes["rocket"], CHANGES[change](query.reduce(2)), 131, 77)
    others = [scene for name, scene in scenes.items() if name != "astronaut"]
    found = search_region([segment_of([target, *others])], query, k=1)
    assert found.rows.tolist() == [0]
    assert box_overlap(found.boxes[0], box) > (0.5 if change == "upside down" else 0.6)


def test_transparent_parts_of_a_logo_match_any_background(scenes):
    logo = Image.new("RGBA", (160, 160), (0, 255, 0, 0))
    ImageDraw.Draw(logo).ellipse((30, 30, 129, 129), outline="#1050e0", width=16)
    ImageDraw.Draw(logo).rectangle((65, 65, 95, 95), fill="#f0d000")
    hosts = [*scenes.values(), Image.new("RGB", HOST_SIZE, "white")]
    marked = [pasted(host, logo.crop(logo.getbbox()), 200, 90) for host in hosts]
    decoys = [Image.new("RGB", HOST_SIZE, color) for color in ("#1050e0", "#f0d000", "#00ff00")]
    segment = segment_of([image for image, _ in marked] + hosts + decoys)
    found = search_region([segment], logo, k=len(hosts))
    assert set(found.rows) == set(range(len(hosts)))
    assert (box_overlap(found.boxes, marked[0][1]) > 0.6).all()


@pytest.mark.parametrize("size", [(1, 1), (3, 200), (40000, 1), (1, 40000), (16, 16), (500, 90)])
def test_an_image_of_any_shape_holds_itself_entirely(scenes, size, level):
    image = scenes["coffee"].resize(size)
    found = search_region([segment_of([image])], image)
    assert found.scores == pytest.approx([1], abs=1e-4)
    assert found.boxes.tolist() == [[0, 0, 1, 1]]


def test_a_flat_query_prefers_more_of_its_color_and_scores_none_as_zero():
    images = np.full((3, 120, 120, 3), 255, np.uint8)
    images[1, :30, :30] = images[2, 60:, 60:] = (0, 0, 200)
    found = search_region([segment_of(images)], images[2, 60:, 60:])
    assert found.rows.tolist() == [2, 1, 0]
    assert found.boxes[:2].tolist() == [[0.5, 0.5, 1, 1], [0, 0, 0.25, 0.25]]
    assert found.scores[2] == 0


def test_a_single_faint_pixel_is_a_query():
    query = np.zeros((100, 100, 4), np.uint8)
    query[50, 50] = (255, 0, 0, 1)
    images = [Image.new("RGB", (9, 9), color) for color in ("blue", "red")]
    assert search_region([segment_of(images)], query, min_score=0.9).rows.tolist() == [1]


@pytest.fixture(scope="module")
def crowd(scenes):
    """More rows than either shortlist holds."""
    rng = np.random.default_rng(2)
    sources = [np.asarray(scene.reduce(4)) for scene in scenes.values()]

    def variant():
        top, left = rng.integers(0, 30, 2)
        crop = sources[rng.integers(len(sources))][top : top + 34, left : left + 50]
        return (crop[..., rng.permutation(3)] * rng.uniform(0.7, 1, 3)).astype(np.uint8)

    return segment_of(variant() for _ in range(4000))


def test_the_fast_search_finds_what_the_exact_one_does(scenes, crowd):
    query = scenes["coffee"].crop((100, 60, 220, 170))
    fast, exact = (search_region([crowd], query, exact=exact) for exact in (False, True))
    for ours, theirs in zip(fast, exact, strict=True):
        assert np.array_equal(ours, theirs)


def test_threads_and_segments_change_nothing_and_filters_come_first(scenes, crowd):
    query = ch.describe(scenes["chelsea"].crop((100, 60, 220, 170)))
    whole = search_region([crowd], query, threads=1)
    halves = [{name: rows[i : i + 2000] for name, rows in crowd.items()} for i in (0, 2000)]
    split = search_region(halves, query, threads=3)
    assert np.array_equal(split.segments * 2000 + split.rows, whole.rows)
    assert np.array_equal(split.scores, whole.scores)
    few = np.arange(4000) % 500 == 0
    assert set(search_region([crowd], query, allowed=[few]).rows) == set(np.flatnonzero(few))
    assert len(search_region([crowd], query, k=3500).rows) >= 3500
    assert len(search_region([crowd], query, min_score=whole.scores[3]).rows) == 4


def test_any_stored_bytes_give_scores_and_boxes_in_range(scenes, level):
    noise = random_segment(300, 3)
    for rows in noise.values():
        rows[0], rows[1] = 0, 255
    found = search_region([noise], scenes["coffee"], k=300)
    assert len(found.rows) == 300
    assert ((found.scores >= 0) & (found.scores <= 1)).all()
    assert ((found.boxes >= 0) & (found.boxes <= 1)).all()
    assert (found.boxes[:, :2] < found.boxes[:, 2:]).all()


def test_no_rows_give_no_boxes(scenes):
    assert search_region([], scenes["coffee"]).boxes.shape == (0, 4)
