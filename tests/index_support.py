"""Images, folders and spies for the tests of the index."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

import colorhist as ch


def picture(seed):
    """A small image of colored blocks; no two seeds look alike."""
    blocks = np.random.default_rng(seed).integers(0, 256, (3, 4, 3), np.uint8)
    return blocks.repeat(8, axis=0).repeat(8, axis=1)


@cache
def described(seed):
    return ch.describe(picture(seed))


def write(path, seed):
    """Saves a picture as a bitmap, whatever the suffix, so that all files have one size."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture(seed)).save(path, format="BMP")
    return str(path)


def fill(folder, seeds):
    """Saves a file for each seed, and returns the contents that an index of them should have."""
    return {write(Path(folder, f"{seed:04}.bmp"), seed): described(seed) for seed in seeds}


def contents(index):
    return {id: index[id] for id in index}


def add(index, seeds):
    index.add([f"id{seed:04}" for seed in seeds], [described(seed) for seed in seeds])


def entries(seeds):
    """What `add` puts in an index."""
    return {f"id{seed:04}": described(seed) for seed in seeds}


def counts(report):
    return report.added, report.updated, report.removed, len(report.failed)


def files_in(folder):
    """Everything under a folder, to show that nothing changed."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def segments(folder):
    return sorted(Path(folder).glob("*.segment"), key=os.path.getsize)


def watch_decoding(monkeypatch, before=lambda path: None, after=lambda path: None):
    """A list that receives the path of every file that `update` decodes."""
    paths = []

    def spy(path, **options):
        paths.append(path)
        before(path)
        descriptor = ch.describe(path, **options)
        after(path)
        return descriptor

    monkeypatch.setattr("colorhist.index.sync.worker.describe", spy)
    return paths
