"""What the default searches lose against `exact=True`, among 20,000 images that are much alike."""

from harness import duration, photos, print_table  # isort: skip

import time
from functools import partial

import numpy as np

import colorhist as ch
from colorhist.evaluation.lookalikes import KINDS, frame, lookalikes

COUNT, QUERIES = 20_000, 5


def searches(index, image):
    height, width = image.shape[:2]
    whole = ch.describe(image)
    part = ch.describe(image[height // 4 : -height // 4, width // 4 : -width // 4])
    yield "example", partial(index.search, whole), True
    yield "histogram", partial(index.search, whole.histogram), True
    yield "region", partial(index.search_region, whole), True
    yield "region", partial(index.search_region, part), False


def rows(kind, draw):
    index = ch.Index()
    index.add(range(COUNT), lookalikes(draw, COUNT), threads=1)
    found = {}
    for number, image in enumerate([*lookalikes(draw, QUERIES), *lookalikes(draw, QUERIES, 1)]):
        for name, search, is_whole in searches(index, image):
            start = time.perf_counter()
            default = search(threads=1)
            took, exact = time.perf_counter() - start, search(exact=True, threads=1)
            loss = max(x.score - y.score for x, y in zip(exact, default, strict=True))
            # More than ten images may be the same to a search, and then any of them will do.
            lost = is_whole and number < QUERIES and number in dict(exact).keys() - dict(default)
            found.setdefault(name, []).append((loss, lost, took))
    for name, results in found.items():
        loss, lost, took = np.array(results).T
        yield kind, name, f"{loss.max():.4f}", int(lost.sum()), duration(took.mean())


kinds = KINDS | {"frames": partial(frame, scene=ch.read_image(photos("bsds")[40])[::3, ::3])}
print_table(
    ("Images", "Search", "Largest loss at any rank", "Missed itself", "Time"),
    (row for kind, draw in kinds.items() for row in rows(kind, draw)),
)
