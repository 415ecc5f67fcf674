"""Times comparing and clustering histograms against OpenCV, SciPy and the scikits."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from harness import VERSUS, duration, photos, print_table, race, versus  # isort: skip

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from skimage.color import deltaE_ciede2000
from sklearn.cluster import KMeans

import colorhist as ch
import peers

RGB = ch.Regular("rgb", (8, 8, 8))
Row = tuple[str, str, str, str]


def correlation(images: list[peers.Pixels]) -> Iterator[Row]:
    adaptive = ch.histograms(images)
    problems = [
        (
            np.float32(a.shares)[:, None],
            np.float32(b.shares)[:, None],
            np.float32(ch.delta_e(a.lab[:, None], b.lab)),
        )
        for a, b in zip(adaptive, adaptive[::-1], strict=True)
    ]
    others = adaptive[::-1]
    best = race(
        {
            "ours": partial(ch.pairwise_distances, adaptive, others, threads=1),
            "peer": lambda: [cv2.EMD(a, b, cv2.DIST_USER, costs)[0] for a, b, costs in problems],
        }
    )
    mine, peer = best["ours"] / len(images) ** 2, best["peer"] / len(problems)
    yield (
        "`pairwise_distances`, a pair; `cv2.EMD`",
        duration(mine),
        duration(peer),
        f"{peer / mine:.0f}×",
    )

    pairs = list(pairwise(adaptive))
    counts = list(pairwise(peers.calc_hist(image).ravel() for image in images))
    similarity, compare = ch.similarity, cv2.compareHist
    for name in ("CORREL", "INTERSECT", "BHATTACHARYYA"):
        method = getattr(cv2, f"HISTCMP_{name}")
        yield versus(
            f"`similarity`; `compareHist` {name}",
            lambda: [similarity(a, b) for a, b in pairs],
            lambda method=method: [compare(a, b, method) for a, b in counts],
            per=len(pairs),
            rounds=50,
        )


def bin_by_bin(images: list[peers.Pixels]) -> Iterator[Row]:
    fixed = ch.histograms(images[::2], binning=RGB)
    shares = np.array([histogram.shares for histogram in fixed])
    for metric, name in (("l1", "cityblock"), ("l2", "euclidean"), ("jensen", "jensenshannon")):
        yield versus(
            f"`{metric}`, a pair; `cdist`",
            partial(ch.pairwise_distances, fixed, fixed[::-1], metric=metric, threads=1),
            partial(cdist, shares, shares[::-1].copy(), name),
            per=len(fixed) ** 2,
            rounds=3,
        )


def clustering(images: list[peers.Pixels]) -> Iterator[Row]:
    """On 100,000 random crops. An iteration is the time of 11 less that of 1, over 10."""
    random = np.random.default_rng(0)
    corners = random.integers(0, 128, (100_000, 2))
    crops = [
        images[i % len(images)][y : y + 128 : 2, x : x + 128 : 2]
        for i, (y, x) in enumerate(corners)
    ]
    adaptive = ch.histograms(crops)
    shares = np.array([peers.calc_hist(np.ascontiguousarray(c)).ravel() / 4096 for c in crops])

    def ours(limit: int) -> int:
        return ch.kmeans(adaptive, 50, max_iterations=limit, threads=1).iterations

    def peer(limit: int) -> int:
        return (
            KMeans(50, init="random", n_init=1, max_iter=limit, tol=0, random_state=0)
            .fit(shares)
            .n_iter_
        )

    def iteration(run: Callable[[int], int]) -> float:
        run(1)
        times = [time.perf_counter()]
        counts = []
        for limit in (1, 11):
            counts.append(run(limit))
            times.append(time.perf_counter())
        return (times[2] - 2 * times[1] + times[0]) / (counts[1] - counts[0])

    mine, theirs = iteration(ours), iteration(peer)
    yield (
        "`kmeans`, an iteration; `KMeans`",
        duration(mine),
        duration(theirs),
        f"{theirs / mine:.2f}×",
    )


def ciede2000(images: list[np.ndarray]) -> Iterator[Row]:
    x, y = (ch.to_lab(image).reshape(-1, 3) for image in images[:2])
    yield versus(
        "CIEDE2000 of a pair of colors, against scikit-image in float32",
        partial(ch.delta_e, x, y, metric="ciede2000"),
        partial(deltaE_ciede2000, x, y),
        per=len(x),
    )


def main() -> None:
    images = [ch.read_image(path) for path in photos("wang")]
    parts = [
        part
        for part in (correlation, bin_by_bin, ciede2000, clustering)
        if part.__name__ in sys.argv or len(sys.argv) == 1
    ]
    print_table(VERSUS, (row for part in parts for row in part(images)))


if __name__ == "__main__":
    main()
