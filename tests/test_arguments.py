"""Bad arguments get an error that names them."""

import numpy as np
import pytest

import colorhist as ch
from samples import noise, random_histogram

IMAGE = noise(8, 9)
H = random_histogram(0)
PLANE = np.ones((8, 9))
EMPTY = ch.window_histograms(IMAGE[:1], grid=(2, 1))[1]

OPTIONS = {
    "binning": ["adaptive", ch.Adaptive, None],
    "weighting": ["sobel", 3, PLANE.T, -PLANE, PLANE * np.nan, PLANE * np.inf, PLANE * 1j],
    "neighborhood": [1, 4, 3.0, 1025, 2**70],
    "accumulation": ["sum", True],
    "grid": [(0, 4), (4,), (2.5, 2), (10**6, 10**6), "44", None],
    "exponent": [0, 1.5, float("nan"), "half"],
    "mask": [
        PLANE.T,
        PLANE * 2,
        PLANE * np.nan,
        -PLANE,
        PLANE.astype(int),
        IMAGE,
        "left",
        [[1], [1, 2]],
    ],
    "channel_order": ["gbr", None],
    "threads": [0, -1, 1.5, "2", True],
}

CALLS = [
    ("radius", lambda: ch.Adaptive(radius=0.5)),
    ("radius", lambda: ch.Adaptive(radius=float("nan"))),
    ("radius", lambda: ch.Clustered(radius="10")),
    ("separation", lambda: ch.Adaptive(separation=-1)),
    ("literal", lambda: ch.Adaptive(literal="no")),
    ("space", lambda: ch.Regular("xyz")),
    ("bins", lambda: ch.Regular("rgb", (8, 8))),
    ("bins", lambda: ch.Regular("rgb", (8, 0, 8))),
    ("bins", lambda: ch.Regular("rgb", (256, 256, 256))),
    ("colors", lambda: ch.Swatches([])),
    ("colors", lambda: ch.Swatches("red")),
    ("image", lambda: ch.histogram(IMAGE.astype(float))),
    ("image", lambda: ch.histogram(np.full((4, 4, 3), np.nan, np.float32))),
    ("pixels", lambda: ch.histogram(np.broadcast_to(IMAGE[0, 0], (40000, 40000, 3)))),
    ("grid", lambda: ch.window_histograms(IMAGE, grid=(500, 500), binning=ch.Regular("rgb", 64))),
    ("option", lambda: ch.histograms([IMAGE], colour=1)),
    ("grid", lambda: ch.histograms([IMAGE], grid=(0, 0), on_error=print)),
    ("rgb", lambda: ch.to_lab(IMAGE[..., :2])),
    ("rgb", lambda: ch.to_lab(IMAGE.astype(float))),
    ("rgb", lambda: ch.to_lab(IMAGE.astype(int))),
    ("rgb", lambda: ch.to_lab(IMAGE > 0)),
    ("rgb", lambda: ch.to_lab((256, 0, 0))),
    ("lab2", lambda: ch.delta_e((1, 2, 3), (1, 2))),
    ("lab1", lambda: ch.delta_e(np.ones((2, 3)), np.ones((4, 3)))),
    ("lab", lambda: ch.Histogram([(50, 0)], [1])),
    ("lab", lambda: ch.Histogram([(50, 0, np.inf)], [1])),
    ("lab", lambda: ch.Histogram(np.empty((0, 3)), [])),
    ("weights", lambda: ch.Histogram([(50, 0, 0)], [-1])),
    ("weights", lambda: ch.Histogram([(50, 0, 0)], [np.nan])),
    ("weights", lambda: ch.Histogram([(50, 0, 0)], [0])),
    ("weights", lambda: ch.Histogram([(50, 0, 0)], [1, 2])),
    ("weight", lambda: ch.Histogram.from_colors({"red": "much"})),
    ("data", lambda: ch.Histogram.from_dict({"lab": []})),
    ("histogram", lambda: ch.quantize(IMAGE, H.lab)),
    ("b must", lambda: ch.similarity(H, IMAGE)),
    ("radius", lambda: ch.similarity(H, H, radius=0)),
    ("radius", lambda: ch.similarity(H, H, radius=None)),
    ("no weight", lambda: ch.similarity(H, EMPTY)),
    ("no weight", lambda: ch.distance(EMPTY, EMPTY, metric="l1")),
    ("metric", lambda: ch.distance(H, H, metric="cosine")),
    ("others", lambda: ch.pairwise_distances([H], [None])),
    ("histograms", lambda: ch.pairwise_distances(H)),
    ("histograms", lambda: ch.merge([])),
    ("histograms", lambda: ch.mean([])),
    ("k must", lambda: ch.kmeans([H], 2)),
    ("k must", lambda: ch.kmeans([], 1)),
    ("seed", lambda: ch.kmeans([H], 1, seed=-1)),
    ("labels", lambda: ch.classify([H], [H], [])),
    ("k must", lambda: ch.classify([H], [H], ["a"], k=0)),
    ("level", lambda: ch.set_simd_level("mmx")),
]


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name in OPTIONS for value in OPTIONS[name]]
)
def test_options_of_histogram(name, value):
    with pytest.raises(ch.ArgumentError, match=name):
        ch.histogram(IMAGE, **{name: value})


@pytest.mark.parametrize(("name", "call"), CALLS)
def test_other_arguments(name, call):
    with pytest.raises(ch.ArgumentError, match=name):
        call()
