"""Times every function on inputs that nothing was tuned to. Arguments pick the tables."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from harness import duration, photos, print_table  # isort: skip

import numpy as np
from numpy.typing import NDArray

import colorhist as ch

RANDOM = np.random.default_rng(0)
RGB = ch.Regular("rgb", 8)


def best(job: Callable[[], object]) -> str:
    """The best time of as many runs as fit in a twentieth of a second, and at least one."""
    times: list[float] = []
    while sum(times) < 0.05:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return duration(min(times))


def noise(*shape: int) -> NDArray[np.uint8]:
    return RANDOM.integers(0, 256, shape, np.uint8)


def odd_images() -> Iterator[tuple[str, NDArray[np.generic]]]:
    large = ch.read_image(photos("large")[1])
    photo = large[:1000, :2000:2].copy()
    yield "16×16 icon", photo[::63, ::63].copy()
    yield "1×100,000", photo.reshape(1, -1, 3)[:, :100_000]
    yield "100,000×1", photo.reshape(-1, 1, 3)[:100_000]
    yield "1 MP photo", photo
    yield "1 MP noise", noise(1000, 1000, 3)
    yield "1 MP flat graphic", noise(2, 3, 3).repeat(500, 0).repeat(334, 1)[:, :1000].copy()
    yield "1 MP gray", photo[..., 1].copy()
    yield "1 MP RGBA, soft alpha", np.dstack([photo, noise(1000, 1000)])
    yield "1 MP uint16", photo * np.uint16(257)
    yield "1 MP float32", photo / np.float32(255)
    yield "1 MP float64", photo / 255
    yield "1 MP slice", large[:1000, :2000:2]
    yield "1 MP rotated view", np.rot90(photo)
    yield "1 MP Fortran order", np.asfortranarray(photo)
    yield "100 MP", np.tile(photo, (10, 10, 1))


def images() -> None:
    bins = ch.histogram(photos("large")[1])
    jobs = {
        "`histogram`": ch.histogram,
        "Regular": partial(ch.histogram, binning=RGB),
        "Clustered": partial(ch.histogram, binning=ch.Clustered()),
        "Laplacian, additive": partial(
            ch.histogram, weighting="laplacian", accumulation="additive"
        ),
        "entropy": partial(ch.histogram, weighting="entropy"),
        "`quantize`": partial(ch.quantize, histogram=bins),
        "`palette`": ch.palette,
        "with background": partial(ch.palette, background="auto"),
        "`subject_colors`": ch.subject_colors,
    }
    calls = [partial(job, threads=1) for job in jobs.values()] + [ch.describe, ch.read_image]
    rows = ([name, *(best(partial(call, image)) for call in calls)] for name, image in odd_images())
    print_table(["Input", *jobs, "`describe`", "`read_image`"], rows)


def parameters() -> None:
    inputs = [ch.read_image(photos("large")[1])[:1000, :2000:2].copy(), noise(1000, 1000, 3)]
    many = ch.Histogram(ch.to_lab(noise(4096, 3)), np.ones(4096))
    histogram = partial(ch.histogram, threads=1)
    jobs = {
        "`radius=3`": partial(histogram, binning=ch.Adaptive(radius=3)),
        "`radius=1`": partial(histogram, binning=ch.Adaptive(radius=1)),
        "`separation=0`": partial(histogram, binning=ch.Adaptive(separation=0)),
        "`literal=True`": partial(histogram, binning=ch.Adaptive(literal=True)),
        "64³ RGB bins": partial(histogram, binning=ch.Regular("rgb", 64)),
        "`grid=(100, 100)`": partial(histogram, accumulation="additive", grid=(100, 100)),
        "`neighborhood=101`": partial(histogram, weighting="entropy", neighborhood=101),
        "`quantize`, 4096 bins": partial(ch.quantize, histogram=many, threads=1),
        "`palette(n=256)`": partial(ch.palette, n=256, threads=1),
        "`palette(n=1024)`": partial(ch.palette, n=1024, threads=1),
    }
    rows = ([name, *(best(partial(job, image)) for image in inputs)] for name, job in jobs.items())
    print_table(["Parameter", "1 MP photo", "1 MP noise"], rows)


def histograms() -> None:
    def made(count: int, bins: int) -> list[ch.Histogram]:
        return [ch.Histogram(ch.to_lab(noise(bins, 3)), RANDOM.random(bins)) for _ in range(count)]

    sets = [made(1000, 25), made(10_000, 25), made(50, 5000)]
    jobs: dict[str, Callable[[list[ch.Histogram]], object]] = {
        "`similarity`": lambda items: ch.similarity(items[0], items[1]),
        "`pairwise_distances`, 50 rows": lambda items: ch.pairwise_distances(
            items[:50], items, threads=1
        ),
        "`merge`": ch.merge,
        "`mean`": ch.mean,
        "`kmeans`, k = 10": partial(ch.kmeans, k=10, threads=1),
        "`embed`": partial(ch.embed, threads=1),
        "`palette` of the merge": lambda items: ch.palette(ch.merge(items)),
    }
    rows = ([name, *(best(partial(job, items)) for items in sets)] for name, job in jobs.items())
    print_table(["Function", "1000 of 25 bins", "10,000 of 25 bins", "50 of 5000 bins"], rows)


if __name__ == "__main__":
    for part in (images, parameters, histograms):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
