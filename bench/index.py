"""The stored index: opening it, what Python adds to a search, updating and indexing.

    python bench/index.py [JOB...]

The first run adds about 3.5 GB of inputs to the cache folder of bench/collection.py.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import chain, starmap
from pathlib import Path

from harness import duration, photos, print_table, race  # isort: skip

import numpy as np

import collection
import colorhist as ch
from internals import search, unpack

ROWS, FILES = 1_000_000, 100_000
COPIES = 5000


def name(row):
    return f"/photos/{row % 1000:03}/IMG_{row:07}.jpg"


def prepare(folder):
    """A million rows, of which some are copies, and a tree of small files with its index."""
    if not (folder / "million").exists():
        parts = collection.segments(ROWS - COPIES)
        rows = (unpack(part, row) for part in parts for row in range(len(part["look"])))
        copies = [ch.describe(photos("bsds")[0])] * COPIES
        with ch.Index(folder / "million") as index:
            index.add(map(name, range(ROWS)), chain(rows, copies), threads=1)
    if not (folder / "tree").exists():
        for n in range(FILES):
            path = folder / "tree" / f"{n // 10_000}" / f"{n // 100}" / f"IMG_{n:06}.ppm"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"P6 1 1 255 " + n.to_bytes(3))
    if not (folder / "tree.colorhist").exists():
        with ch.Index(folder / "tree.colorhist") as index:
            index.update(folder / "tree", threads=1)


@contextmanager
def copy_of(index):
    """An index that can be changed freely. Segments never change, so it shares them."""
    with tempfile.TemporaryDirectory(dir=index.parent) as copy:
        for file in index.glob("*"):
            (os.link if file.suffix == ".segment" else shutil.copy)(file, Path(copy, file.name))
        yield copy


def in_new_process(code, *arguments):
    """The numbers that `code` prints, then the process's peak resident megabytes."""
    peak = "print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024)"
    script = f"import sys, time, colorhist as ch\nfrom colorhist import Index\n{code}\n{peak}"
    output = subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)])
    return [float(word) for word in output.split()]


def opening(folder):
    code = """
start = time.perf_counter()
index = Index(sys.argv[1])
opened = time.perf_counter()
index.search(sys.argv[2], threads=1)
print(opened - start, time.perf_counter() - opened)
"""
    queries = photos("bsds", 5)
    runs = np.array([in_new_process(code, folder / "million", query) for query in queries])
    opened, searched, _ = np.median(runs, axis=0)
    row = duration(opened), duration(searched), f"{runs[:, 2].max():.0f} MB"
    print_table(("Opening 1M", "First search", "Resident after it"), [row])


def overhead(folder):
    """`Index.search` beside the core's search of the same rows."""
    query, copied = (ch.describe(path) for path in photos("bsds")[1::-1])

    def row(job, index, query=query, **options):
        start = time.perf_counter()
        rows = index._select(**options)
        first = time.perf_counter() - start
        jobs = {
            "index": lambda: index.search(query, threads=1, **options),
            "core": lambda: search(rows.segments, query, allowed=rows.allowed, threads=1),
        }
        best = race(jobs, rounds=60)
        lookup = duration(first) if "among" in options else ""
        return job, duration(best["index"]), duration(best["core"]), lookup

    def rows():
        with ch.Index(folder / "million") as index:
            yield row("All rows", index)
            yield row(f"{COPIES} rows tie for first", index, copied)
            yield row("`folder`, 1000 rows", index, folder="/photos/500/")
            for count in (10, 10_000, 500_000):
                among = [name(n) for n in range(0, ROWS, ROWS // count)]
                yield row(f"`among`, {count:,} ids", index, among=among)
        with copy_of(folder / "million") as copy, ch.Index(copy) as index:
            index.remove(map(name, range(0, ROWS, 10)))
            yield row("After removing a tenth", index)
            for n, crop in enumerate(collection.crops(200, seed=99)):
                index.add([n], [crop])
            yield row("After 200 more `add` calls", index)

    print_table(("Search of 1M", "`Index.search`", "Core alone", "First lookup of the ids"), rows())


def walk(folder):
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                walk(entry.path)
            else:
                entry.stat()


def unchanged(folder):
    with ch.Index(folder / "tree.colorhist") as index:
        assert index.update(folder / "tree").unchanged == FILES
        jobs = {
            "ours": lambda: index.update(folder / "tree"),
            "walk": lambda: walk(folder / "tree"),
        }
        best = race(jobs, rounds=3)
    row = duration(best["ours"]), duration(best["walk"]), f"{best['ours'] / best['walk']:.2f}×"
    print_table(("`update`, 100k unchanged files", "`scandir` and `stat`", "Ratio"), [row])


def indexing(folder):
    wang = photos("wang")

    def build(threads):
        with tempfile.TemporaryDirectory(dir=folder) as path, ch.Index(path) as index:
            assert index.update(wang[0].parents[1], threads=threads).added == len(wang)

    jobs = {
        "one": lambda: build(1),
        "two": lambda: build(2),
        "bare": lambda: ch.descriptors(wang, threads=1),
    }
    best = race(jobs, rounds=3)
    row = *(duration(best[job] / len(wang)) for job in jobs), f"{best['one'] / best['two']:.2f}×"
    print_table(("Indexing, 1 thread", "2 threads", "Describing alone", "Speedup"), [row])


def memory(folder):
    def row(start, tree):
        with copy_of(folder / start) as path:
            code = """
index = Index(sys.argv[1])
print(len(index), index.update(sys.argv[2], threads=1).added)
"""
            before, count, peak = in_new_process(code, path, folder / "tree" / tree)
        return f"{before:,.0f}", f"{count:,.0f}", f"{peak:.0f} MB"

    runs = [("nothing", "0/0"), ("nothing", "0"), ("nothing", ""), ("million", "")]
    print_table(("Images before", "Files indexed", "Peak resident"), starmap(row, runs))


JOBS = {job.__name__: job for job in (opening, overhead, unchanged, indexing, memory)}

if __name__ == "__main__":
    inputs = collection.CACHE.resolve() / "stored"
    prepare(inputs)
    for job in sys.argv[1:] or JOBS:
        JOBS[job](inputs)
