"""Finding copies, against perceptual hashes.

    python bench/duplicates.py recall [PHOTOS]
    python bench/duplicates.py speed [COUNT]
    python bench/duplicates.py heap [COUNT]

"speed" and "heap" use the collection of collection.py, whose crops of 1170 photos hold many true
copies. "heap" adds 10,000 copies of one photo, each with its own noise.
"""

import sys
import threading
import time
from collections.abc import Callable

from harness import duration, photos, print_table  # isort: skip

import faiss
import imagehash
import numpy as np
import pdqhash
import psutil
from numpy.typing import NDArray
from PIL import Image

import collection
import colorhist as ch
from internals import TWO_EDITS, copy_cases

Scores = NDArray[np.float32]
HEAP = 10_000
# A flat index takes the same time for every query, so a sample of them is timed.
PEER_QUERIES = 2000
# The data sets hold these five photos a second time (model-labelled), so they are left out.
REPEATED = {"981", "924", "113044", "113016", "113009"}


def on_white(pixels: NDArray[np.uint8]) -> Image.Image:
    layer = Image.fromarray(pixels).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", layer.size, "white"), layer).convert("RGB")


PEERS: dict[str, Callable[[Image.Image], object]] = {
    "PDQ in 8 orientations": lambda image: pdqhash.compute_dihedral(np.asarray(image))[0],
    "pHash": lambda image: [imagehash.phash(image).hash.ravel()],
}


def agreement(hashes: list[object], originals: int) -> Scores:
    """For each original and each image, the bits that agree less those that do not, at best."""
    signs = np.array(hashes, np.float32) * 2 - 1
    return np.max([signs[:originals, 0] @ turned.T for turned in signs.swapaxes(0, 1)], axis=0)


def our_scores(described: list[ch.Descriptor], originals: int) -> Scores:
    scores = np.zeros((originals, len(described)), np.float32)
    with ch.Index() as index, ch.Index() as copies:
        index.add(range(originals), described[:originals])
        copies.add(range(originals, len(described)), described[originals:])
        for a, b, score, _ in (*index.duplicates().pairs, *index.duplicates(copies).pairs):
            scores[int(a), int(b)] = score
    return scores


def recall(count: int = 1300) -> None:
    """colorhist at its default, and each peer at its best for 1 false pair in a million."""
    paths = [str(path) for path in photos("wang") + photos("bsds") if path.stem not in REPEATED]
    drawn = np.random.default_rng(0).permutation(paths)[:count].tolist()
    originals, copies = copy_cases(drawn, queries=100, seed=0)
    cases, size = originals + copies, len(originals)
    described, hashes = [], {name: list[object]() for name in PEERS}
    for case in cases:
        described.append(ch.describe(pixels := case.make(), threads=1))
        for name, peer in PEERS.items():
            hashes[name].append(peer(on_white(pixels)))
    sources = np.array([case.source for case in cases])
    twice = np.array([case.kind == TWO_EDITS for case in copies])
    compared = size * (size - 1) // 2 + (size - 1) * len(copies)

    def row(name: str, scores: Scores, threshold: float | None) -> tuple[object, ...]:
        # As in the experiment, two originals make one false pair at most.
        best = scores[:, :size].copy()
        np.maximum.at(best.T, sources[size:], scores[:, size:].T)
        false = np.sort(np.maximum(best, best.T)[np.triu_indices(size, 1)])[::-1]
        least = false[compared // 10**6] + 1 if threshold is None else threshold
        found = scores[sources[size:], np.arange(size, len(cases))] >= least
        rate = np.count_nonzero(false >= least) / compared * 1e6
        return name, f"{found[~twice].mean():.3f}", f"{found[twice].mean():.3f}", f"{rate:.2f}"

    rows = [row("colorhist", our_scores(described, size), 0.5)]
    rows += [row(name, agreement(hashes[name], size), None) for name in PEERS]
    print_table(("Method", "One edit", "Two edits", "False pairs in a million"), rows)


def own_memory() -> int:
    """Resident bytes that are not of a mapped file. This needs Linux."""
    memory = psutil.Process().memory_info()
    return int(memory.rss - memory.shared)


def timed(index: ch.Index) -> tuple[float, tuple[object, ...]]:
    peak, done = [before := own_memory()], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            peak.append(own_memory())

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    found = index.duplicates(threads=1)
    seconds = time.perf_counter() - start
    done.set()
    largest = len(found.groups[0]) if found.groups else 0
    memory = f"{(max(peak) - before) / 1e6:.0f} MB"
    return seconds, (f"{len(index):,}", duration(seconds), memory, len(found.pairs), largest)


HEADER = ("Images", "colorhist", "Memory", "Pairs", "Largest group")


def speed(count: int = 100_000) -> None:
    """All pairs on one thread. A flat index's time does not depend on the hashes in it."""
    with ch.Index(collection.index(count), read_only=True) as index:
        ours, row = timed(index)
    random = np.random.default_rng(0)
    flat = faiss.IndexBinaryFlat(256)
    flat.add(random.integers(256, size=(count, 32), dtype=np.uint8))
    queries = random.integers(256, size=(8 * PEER_QUERIES, 32), dtype=np.uint8)
    searches = (lambda: flat.search(queries, 2), lambda: flat.range_search(queries, 32))
    peer = float("inf")
    for search in searches:
        start = time.perf_counter()
        search()
        peer = min(peer, (time.perf_counter() - start) * count / PEER_QUERIES)
    row += duration(peer), f"{peer / ours:.2f}×"
    print_table((*HEADER, "PDQ and faiss", "Speedup"), [row])


def heap(count: int = 100_000) -> None:
    """The same with a heap of copies, which is added to the index for the time of the run."""
    random, photo = np.random.default_rng(0), collection.sources(True)[0][::2, ::2]
    noisy = (photo ^ random.integers(4, size=photo.shape, dtype=np.uint8) for _ in range(HEAP))
    ids = range(count, count + HEAP)
    with ch.Index(collection.index(count)) as index:
        index.add(ids, noisy)
        try:
            print_table(HEADER, [timed(index)[1]])
        finally:
            index.remove(ids)


if __name__ == "__main__":
    {"recall": recall, "speed": speed, "heap": heap}[sys.argv[1]](*map(int, sys.argv[2:]))
