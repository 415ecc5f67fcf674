"""How opening, searching and memory grow from a million images to ten million. One thread.

    python bench/scale.py

The larger index is the million of collection.py ten times over, and takes 27 GB of disk.
"""

from harness import duration, each, photos, print_table, race  # isort: skip

import time
from functools import partial

import numpy as np
import psutil

import collection
import colorhist as ch
from internals import unpack

MILLION, TIMES = 1_000_000, 10


def large_index():
    path = collection.CACHE / f"index-{TIMES * MILLION}"
    with ch.Index(path) as index:
        for number, part in enumerate(collection.segments(MILLION)):
            size = TIMES * collection.PART
            ids = range(number * size, (number + 1) * size)
            if ids[-1] not in index:
                columns = {name: np.asarray(column) for name, column in part.items()}
                described = [unpack(columns, row) for row in range(collection.PART)]
                index.add(ids, described * TIMES, threads=1)
    return path


def column(path):
    queries = ch.descriptors(photos("wang")[::100])
    before, start = psutil.Process().memory_info().rss, time.perf_counter()
    with ch.Index(path, read_only=True) as index:
        found = {"Opening": duration(time.perf_counter() - start)}
        by_example = each(partial(index.search, threads=1), queries)
        found["`search`"] = duration(race({0: by_example}, rounds=3)[0] / len(queries))
        found["Resident after that"] = (
            f"{(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB"
        )
        jobs = {
            "`search_colors`, two words": partial(
                index.search_colors, ["pink", "green"], threads=1
            ),
            "`facets`": partial(index.facets, threads=1),
            "`sorted_by_color`, a page": partial(index.sorted_by_color, k=60, threads=1),
        }
        return found | {name: duration(best) for name, best in race(jobs, rounds=3).items()}


if __name__ == "__main__":
    small, large = map(column, [collection.index(MILLION), large_index()])
    print_table(("", "A million", "Ten million"), ([n, small[n], large[n]] for n in small))
