import numpy as np
import pytest

import colorhist as ch
from colorhist import evaluation as ev
from samples import noise

FLAT = [np.full((20, 30, 3), 40 + 30 * i, np.uint8) for i in range(6)]


def pixel_box(box):
    left, top, right, bottom = np.rint(box * [384, 256, 384, 256]).astype(int)
    return np.s_[top:bottom, left:right]


@pytest.mark.parametrize(("scale", "shape"), [(0.25, (64, 96, 3)), (0.75, (192, 288, 3))])
def test_the_original_test_pastes_the_very_query_in_its_box(photos, scale, shape):
    made = ev.original_composites(photos, scale=scale, queries=2, hosts=3)
    assert made.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert made.queries[0].shape == shape
    for composite, label, box in zip(made, made.labels, made.boxes, strict=True):
        assert composite.shape == (256, 384, 3)
        assert np.array_equal(composite[pixel_box(box)], made.queries[label])


def test_hosts_are_not_queries_and_are_used_evenly():
    made = ev.original_composites(FLAT, scale=0.25, queries=3, hosts=2)
    hosts = np.array([np.median(composite) for composite in made])
    assert not set(hosts) & {query[0, 0, 0] for query in made.queries}
    assert np.unique(hosts, return_counts=True)[1].tolist() == [2, 2, 2]
    assert (hosts[::2] != hosts[1::2]).all()


@pytest.mark.parametrize(("queries", "photos"), [(1, 2), (2, 4), (2, 3), (4, 2), (3, 2)])
def test_no_two_composites_share_a_pixel_of_a_host(queries, photos):
    # Blue tells the photos apart, and red and green their quarters.
    y, x = np.indices((256, 384))
    hosts = [
        np.uint8(np.dstack([x // 192 * 200, y // 128 * 200, 0 * x + 50 * n])) for n in range(photos)
    ]
    colorful = [noise(256, 384)] * queries
    made = ev.original_composites(hosts + colorful, scale=0.01, queries=queries, hosts=2)
    assert made.host_photos == photos
    seen = []
    for composite in made:
        colors, counts = np.unique(composite[::8, ::8].reshape(-1, 3), axis=0, return_counts=True)
        seen += map(tuple, colors[counts > 100])
    assert len(seen) == len(set(seen)) >= len(made)


def test_the_most_colorful_photos_are_the_queries():
    made = ev.original_composites([*FLAT, noise(20, 30), noise(30, 20)], queries=2, hosts=3)
    assert all(query.std() > 20 for query in made.queries)


def test_the_hard_test_varies_scale_and_brightness():
    made = ev.hard_composites(FLAT, queries=3, hosts=3)
    assert made.queries[0].shape == (256, 384, 3)
    widths = made.boxes[:, 2] - made.boxes[:, 0]
    assert 0.25 <= widths.min() < widths.max() <= 0.6
    gains = [
        np.median(composite[pixel_box(box)]) / made.queries[label].mean()
        for composite, label, box in zip(made, made.labels, made.boxes, strict=True)
    ]
    assert 0.9 < min(gains) < 0.99 < 1.01 < max(gains) < 1.1


def test_the_seed_alone_decides(photos):
    first, again, other = (
        list(ev.hard_composites(photos, queries=1, hosts=2, seed=seed, threads=threads))
        for seed, threads in [(1, 1), (1, 2), (2, 1)]
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (1500, 2400)])
def test_photos_of_any_size_keep_their_layout(shape):
    def ramps(height, width):
        y, x = (np.indices((height, width)) + 0.5) / [[[height]], [[width]]]
        return np.dstack([x, y if shape[0] > 1 else y * 0, x * 0]).astype(np.float32)

    photo = ramps(*shape)
    query = ev.hard_composites([photo, photo], queries=1, hosts=1).queries[0]
    expected = ramps(256, 384) if shape[1] > 1 else photo
    assert np.abs(query - 255 * expected).max() < 2


def test_hidden_colors_stay_hidden():
    clear = np.zeros((8, 8, 4), np.uint8)
    assert (ev.original_composites([clear, clear], queries=1, hosts=1)[0] == 255).all()


def test_unreadable_photos_are_reported_and_do_not_count():
    failed = []
    options = {"queries": 3, "on_error": lambda image, error: failed.append(image)}
    assert len(ev.original_composites([b"junk", *FLAT], hosts=3, **options)) == 9
    assert failed == [b"junk"]
    with pytest.raises(ch.ArgumentError, match=r"at least 7 readable photos .* found 6"):
        ev.original_composites([b"junk", *FLAT], hosts=4, **options)


def test_box_overlap():
    others = [[0, 0, 2, 2], [1, 1, 3, 3], [3, 3, 4, 4], [1, 1, 1, 1]]
    assert ev.box_overlap([0, 0, 2, 2], others) == pytest.approx([1, 1 / 7, 0, 0])
