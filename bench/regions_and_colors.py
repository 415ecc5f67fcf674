"""Times search_region and the color searches on a million images, beside faiss.

python bench/regions_and_colors.py [regions] [colors] [containing] [recall]
"""

from harness import duration, each, print_table, race  # isort: skip

import sys
from functools import partial

import faiss
import numpy as np

import colorhist as ch
from collection import crops, peer_vector, peer_vectors, segments
from internals import parse_amounts, search_colors, search_containing, search_region

MILLION = 1_000_000

COLORS = (
    "blue",
    "pink,green",
    "red,white,blue",
    "navy:70,gold:30",
    "beige,olive,teal",
    "#8b7355",
    "#c82020,#e8c830",
    "#8b7355,#556b2f,#708090",
)

CONTAINING = (
    ({"red": 0.05}, ()),
    ({"blue": 0.2, "green": 0.2}, "red"),
    ({"#123456": 0.2}, ()),
    ({"red": 0.05, "#123456": 0.2}, ()),
    ({"#8b7355": 0.05}, ()),
    ({"#8b7355": 0.05, "#556b2f": 0.05, "#708090": 0.05}, ()),
    ({"#8b7355": 0.6, "#556b2f": 0.6}, ()),
    ({"#cc0000": 0.01}, "#000000"),
    ({}, "#808080"),
)


def region_queries(count):
    """Half are parts of photos that the collection has other parts of, and half are not."""
    images = [*crops(count // 2, 1000), *crops(count // 2, 1001, held_out=True)]
    return [ch.describe(image[: len(image) * 2 // 3, : len(image) * 2 // 3]) for image in images]


def peer_time():
    """Seconds for one query to faiss IndexFlatIP on a million 288-bin histograms."""
    index = faiss.IndexFlatIP(288)
    for part in peer_vectors(MILLION):
        index.add(part)
    query = peer_vector(next(crops(1, 1000)))[None]
    return race({"faiss": lambda: index.search(query, 10)})["faiss"]


def region_rows(peer):
    for count in (10_000, 100_000, MILLION):
        queries = region_queries(12)
        find = partial(search_region, segments(count), threads=1)
        time = race({"ours": each(find, queries)}, rounds=2)["ours"] / len(queries)
        name = f"`search_region`, {count:,} images"
        yield name, duration(time), f"{peer / time:.2f}×"


def color_rows(peer):
    rows = segments(MILLION)
    for text in COLORS:
        job = partial(search_colors, rows, parse_amounts([text]), threads=1)
        time = race({"ours": job})["ours"]
        yield f"`search_colors`, {text}", duration(time), f"{peer / time:.2f}×"


def containing_rows(peer):
    rows = segments(MILLION)
    for colors, exclude in CONTAINING:
        job = partial(search_containing, rows, colors, exclude=exclude, threads=1)
        time = race({"ours": job})["ours"]
        name = f"`{colors}`" + (f" without `{exclude}`" if exclude else "")
        yield name, duration(time), f"{peer / time:.2f}×"


def recall():
    rows, found = segments(MILLION), []
    for query in region_queries(12):
        fast, exact = (search_region(rows, query, exact=x, threads=1) for x in (False, True))
        found.append(np.mean(fast.scores[:10] >= exact.scores[9]))
    return f"Recall of the exact top 10 among a million images: {np.mean(found):.3f}"


if __name__ == "__main__":
    tables = {"regions": region_rows, "colors": color_rows, "containing": containing_rows}
    chosen = sys.argv[1:] or [*tables, "recall"]
    if timed := [tables[name] for name in chosen if name in tables]:
        peer = peer_time()
        print(f"faiss on a million: {duration(peer)}")
        print_table(("Search", "Time", "Speedup"), (row for rows in timed for row in rows(peer)))
    if "recall" in chosen:
        print(recall())
