"""Images, folders and spies for the tests of the index."""

import os
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import colorhist as ch
from internals import describe_file

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")

# Small batches and tiers make a few files go through many commits and merges.
PRELUDE = f"""
import itertools, os, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
import colorhist as ch
from colorhist.index.storage import compaction
from colorhist.index.sync import update
from colorhist.index.storage import writer
from index_support import add, described
update._BATCH_FILES, compaction._TIERS = 2, (4, 16, 64)
def say(*words): print(*words, flush=True)
"""


@contextmanager
def running(code, *arguments):
    """A Python process that is killed when the block ends."""
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code), *map(str, arguments)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            yield child
        finally:
            child.kill()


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


def is_provisional(descriptor):
    return bool(descriptor._described.facts().provisional)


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
        descriptor = describe_file(path, **options)
        after(path)
        return descriptor

    monkeypatch.setattr("colorhist.index.sync.worker.describe_file", spy)
    return paths


def flip(file, offset, bit=0):
    file.chmod(0o644)
    with open(file, "r+b") as stream:
        stream.seek(offset)
        value = stream.read(1)[0]
        stream.seek(offset)
        stream.write(bytes([value ^ 1 << bit]))
