"""Builds the large collection that the search benchmarks use, and keeps it in a cache folder.

Each image is a different crop of a real photo, with its own color shift. A tenth of the photos are
held out, so that a query can come from a photo of which the collection has no part.

    python bench/collection.py [COUNT]
"""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from harness import photos  # isort: skip

import cv2
import numpy as np
from numpy.typing import NDArray

import colorhist as ch
from internals import COLUMNS, SegmentView, pack, unpack

CACHE = Path(os.environ.get("COLORHIST_BENCH_CACHE", "build/bench-cache"))
PART = 50_000
Image = NDArray[np.uint8]


@cache
def sources(held_out: bool) -> list[Image]:
    """The photos at half size."""
    paths = [p for i, p in enumerate(photos("wang") + photos("bsds")) if (i % 10 == 0) == held_out]
    return [cv2.imread(str(p), cv2.IMREAD_REDUCED_COLOR_2)[..., ::-1].copy() for p in paths]


def crops(count: int, seed: int, *, held_out: bool = False) -> Iterator[Image]:
    """Crops of 30 to 60% a side, with brightness changed by up to 20% and each channel by 10%."""
    random = np.random.default_rng(seed)
    pool = sources(held_out)
    for _ in range(count):
        pick, size, top, left, gain, *tint = random.random(8)
        photo = pool[int(pick * len(pool))]
        height, width = (int(side * (0.3 + 0.3 * size)) for side in photo.shape[:2])
        y, x = int(top * (photo.shape[0] - height)), int(left * (photo.shape[1] - width))
        shift = np.diag([(0.8 + 0.4 * gain) * (0.9 + 0.2 * t) for t in tint])
        yield cv2.transform(photo[y : y + height, x : x + width], shift)


def peer_vector(image: Image) -> NDArray[np.float32]:
    """OpenCV's best recipe: roots of an 8×12×3 HSV histogram, whose dot product ranks images."""
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV)
    counts = cv2.calcHist([hsv], [0, 1, 2], None, [8, 12, 3], [0, 180, 0, 256, 0, 256]).ravel()
    return np.sqrt(counts / (image.shape[0] * image.shape[1]))


def _part(number: int) -> Path:
    folder = CACHE / f"part-{number:02}"
    if not (folder / "peer.npy").exists():
        folder.mkdir(parents=True, exist_ok=True)
        made = [(ch.describe(crop, threads=1), peer_vector(crop)) for crop in crops(PART, number)]
        for name, column in pack(descriptor for descriptor, _ in made).items():
            np.save(folder / f"{name}.npy", column)
        np.save(folder / "peer.npy", np.array([vector for _, vector in made]))
    return folder


def segments(count: int, names: tuple[str, ...] = tuple(COLUMNS)) -> list[SegmentView]:
    """The first `count` descriptors, memory-mapped."""
    return [
        {
            name: np.load(_part(first // PART) / f"{name}.npy", mmap_mode="r")[: count - first]
            for name in names
        }
        for first in range(0, count, PART)
    ]


def peer_vectors(count: int) -> list[NDArray[np.float32]]:
    """The `peer_vector` of the same images, in parts."""
    return [part["peer"] for part in segments(count, ("peer",))]  # type: ignore[misc]


def index(count: int) -> Path:
    """A stored index of the first `count` descriptors, with their numbers as ids."""
    path = CACHE / f"index-{count}"
    with ch.Index(path) as stored:
        for number, part in enumerate(segments(count)):
            ids = range(number * PART, number * PART + len(part["sketch"]))
            if ids[-1] not in stored:
                columns = {name: np.asarray(column) for name, column in part.items()}
                stored.add(ids, [unpack(columns, row) for row in range(len(ids))])
    return path


if __name__ == "__main__":
    index(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
