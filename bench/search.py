"""Search by example and by histogram, from 10,000 to a million images, beside faiss. One thread.

    python bench/search.py [cost] [speed] [recall] [memory] [faiss]

The first run builds the collection, which takes about ten minutes; see collection.py.
"""

import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from harness import duration, each, photos, print_table, race  # isort: skip

import cv2
import faiss
import numpy as np

import collection
import colorhist as ch

SIZES = (10_000, 100_000, 1_000_000)
RECALL = 0.99
# For each size, faiss's indexes and their settings, roughly from the fastest to the most thorough.
FACTORS = (2, 3, 5, 7, 10, 15, 20, 30, 40, 60, 100, 200)
FAST_SCAN = {"PCAR64,PQ64x4fs,RFlat": [f"k_factor_rf={factor}" for factor in FACTORS]}
PEERS = {
    10_000: {"Flat": [""]},
    100_000: FAST_SCAN | {"HNSW32": [f"efSearch={2**power}" for power in range(4, 11)]},
    1_000_000: FAST_SCAN
    | {
        "PCAR64,IVF1024,PQ64x4fs,RFlat": [
            f"nprobe={probes},k_factor_rf={factor}"
            for probes in (16, 32, 64, 128, 256)
            for factor in (20, 40, 60, 100)
        ]
    },
}


def query_photos(count: int) -> list[collection.Image]:
    """Whole 384×256 photos of which the collection has no crop."""
    return [ch.read_image(path) for path in photos("wang")[::10][:: 100 // count]]


def peer(recipe: str, size: int) -> Any:
    """A faiss index of the collection's OpenCV histograms. Building one is slow, so it is kept."""
    path = collection.CACHE / f"{recipe}-{size}.faiss"
    if path.exists():
        return faiss.read_index(str(path))
    # The vectors have length 1, so distance ranks them as their dot product does, also after PCA.
    metric = faiss.METRIC_INNER_PRODUCT if recipe == "Flat" else faiss.METRIC_L2
    index, parts = faiss.index_factory(288, recipe, metric), collection.peer_vectors(size)
    index.train(parts[0])
    for part in parts:
        index.add(part)
    if recipe != "Flat":
        faiss.write_index(index, str(path))
    return index


def our_recall(index: ch.Index, queries: Sequence[Any]) -> float:
    """The share of the exact top 10 that a search finds."""
    kept = 0
    for query in queries:
        last = index.search(query, exact=True, threads=1)[-1].score
        kept += sum(hit.score >= last for hit in index.search(query, threads=1))
    return kept / len(queries) / 10


def cost() -> None:
    def opencv(path: object, flag: int) -> None:
        lab = cv2.cvtColor(cv2.imread(str(path), flag), cv2.COLOR_BGR2Lab)
        cv2.calcHist([lab], [0, 1, 2], None, [8, 8, 8], [0, 256] * 3)

    def row(name: str, paths: Sequence[object], flag: int) -> list[str]:
        peer = each(partial(opencv, flag=flag), paths)
        jobs = {"ours": each(partial(ch.describe, threads=1), paths), "peer": peer}
        ours, theirs = (seconds / len(paths) for seconds in race(jobs, rounds=3).values())
        return [name, duration(ours), duration(theirs), f"{ours / theirs:.2f}"]

    rows = [
        row("384×256 JPEG", photos("wang", 200), cv2.IMREAD_COLOR),
        row("8–12 megapixel JPEG, both at an eighth", photos("large"), cv2.IMREAD_REDUCED_COLOR_8),
    ]
    print_table(("File", "`describe`", "OpenCV", "Ratio"), rows)

    histograms, described = (f(photos("wang", 200)) for f in (ch.histograms, ch.descriptors))
    best = race(
        {
            "embed": lambda: ch.embed(histograms, threads=1),
            "pair": lambda: ch.pairwise_distances(described, described[::-1], threads=1),
        },
        rounds=3,
    )
    print(f"\nembed: {duration(best['embed'] / 200)} a histogram")
    print(f"pairwise_distances: {duration(best['pair'] / 200**2)} a pair of descriptors")


def speed() -> None:
    images = query_photos(10)
    described = ch.descriptors(images)
    vectors = [collection.peer_vector(image)[None] for image in images]

    def column(size: int) -> dict[str, str]:
        flat = peer("Flat", size)
        index = ch.Index(collection.CACHE / f"index-{size}", read_only=True)
        find = partial(index.search, threads=1)
        jobs = {
            "faiss `IndexFlatIP`": (partial(flat.search, k=10), vectors),
            "`search(image)`": (find, images),
            "`search(descriptor)`": (find, described),
            "`search(image, expand=True)`": (partial(find, expand=True), images),
            "`search(image, exact=True)`": (partial(find, exact=True), images[:1]),
            "`search(descriptor, containing=)`": (
                partial(find, containing={"red": 0.05}),
                described,
            ),
            "`facets`": (lambda _: index.facets(threads=1), [None]),
            "`search(histogram)`": (find, ch.histograms(images[::2])),
        }
        best = race({name: each(*job) for name, job in jobs.items()}, rounds=3)
        times = {name: best[name] / len(queries) for name, (_, queries) in jobs.items()}
        theirs = next(iter(times.values()))
        return {name: f"{duration(t)} ({theirs / t:.1f}×)" for name, t in times.items()}

    columns = [column(size) for size in SIZES]
    rows = ([name, *(found[name] for found in columns)] for name in columns[0])
    print_table(("Top 10", *(f"{size:,}" for size in SIZES)), rows)


def recall() -> None:
    queries: dict[str, Sequence[Any]] = {
        "50 held-out photos": ch.descriptors(query_photos(50)),
        "50 crops of held-out photos": ch.descriptors(collection.crops(50, 100, held_out=True)),
        "10 histograms": ch.histograms(query_photos(10)),
    }

    def share(size: int, asked: Sequence[Any]) -> str:
        index = ch.Index(collection.CACHE / f"index-{size}", read_only=True)
        return f"{our_recall(index, asked):.3f}"

    rows = ([name, *(share(size, asked) for size in SIZES)] for name, asked in queries.items())
    print_table(("Recall of the exact top 10", *(f"{size:,}" for size in SIZES)), rows)


RESIDENT = """
import re, sys, colorhist
index = colorhist.Index(sys.argv[1], read_only=True)
for number, photo in enumerate(sys.argv[2:], 1):
    index.search(photo, threads=1)
    if number in (1, len(sys.argv) - 2):
        size = re.search(r"VmRSS:\\s+(\\d+)", open("/proc/self/status").read())[1]
        print(f"Resident after search {number}: {int(size) * 1024e-6:.0f} MB")
"""


def memory() -> None:
    arguments = [collection.CACHE / f"index-{SIZES[-1]}", *photos("wang")[::10]]
    subprocess.run([sys.executable, "-c", RESIDENT, *arguments], check=True)


def faiss_variants(sizes: Sequence[int] = SIZES) -> None:
    """Each index in its first setting that finds RECALL of its own exact top 10."""
    images = query_photos(100)
    described = ch.descriptors(images)
    vectors = np.array([collection.peer_vector(image) for image in images])

    def row(size: int, recipe: str) -> list[str]:
        ours = ch.Index(collection.CACHE / f"index-{size}", read_only=True)
        theirs = peer(recipe, size)
        scores = np.hstack([vectors @ part.T for part in collection.peer_vectors(size)])
        last = np.partition(scores, -10)[:, -10, None]
        for setting in PEERS[size][recipe]:
            faiss.ParameterSpace().set_index_parameters(theirs, setting)
            found = theirs.search(vectors, 10)[1]
            if (share := np.mean(np.take_along_axis(scores, found, 1) >= last)) >= RECALL:
                break
        jobs = {
            "ours": each(partial(ours.search, threads=1), described),
            "theirs": each(partial(theirs.search, k=10), vectors[:, None]),
        }
        mine, other = (seconds / len(images) for seconds in race(jobs).values())
        return [
            f"{size:,}",
            f"`{recipe}` {setting}",
            f"{duration(other)} at {share:.3f}",
            f"{duration(mine)} at {our_recall(ours, described):.3f}",
            f"{other / mine:.2f}×",
        ]

    header = "Images", "faiss index", "faiss, and its recall", "`search(descriptor)`", "Speedup"
    print_table(header, (row(size, recipe) for size in sizes for recipe in PEERS[size]))


if __name__ == "__main__":
    parts = {f.__name__.split("_")[0]: f for f in (cost, speed, recall, memory, faiss_variants)}
    for name in sys.argv[1:] or parts:
        if name != "cost":
            for size in SIZES:
                collection.index(size)
        parts[name]()
