"""An index that version 1 of the format wrote must keep working.

Run this file to write the fixture for a new version of the format or of the descriptor.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import colorhist as ch
from index_support import contents, counts, described, fill, watch_decoding
from internals import CATALOG_FILE, FORMAT_VERSION

FIXTURES = Path(__file__).parent / "fixtures"
SEEDS = {"/photos/0000.bmp": 0, "/photos/0001.bmp": 1, "café": 2, "caf\udce9": 3, -7: 4, 42: 5}


def write_fixture(path):
    """Two segments, with files, ids of every kind, and a removed row."""
    with tempfile.TemporaryDirectory() as folder, ch.Index(path) as index:
        fill(folder, [0, 1])
        index.update(folder)
        index.move(folder, "/photos")
        index.add([*list(SEEDS)[2:], "removed"], map(described, range(2, 7)))
        index.remove(["removed"])
    with closing(sqlite3.connect(path / CATALOG_FILE)) as database:
        database.executescript("PRAGMA page_size = 512; VACUUM")
    (path / "writer.lock").unlink()


@pytest.fixture
def index(tmp_path):
    with ch.Index(shutil.copytree(FIXTURES / "index-1", tmp_path / "index")) as index:
        yield index


def test_it_opens_whole(index):
    index.verify()
    assert list(index) == list(SEEDS)


def test_images_are_still_described_as_they_were(index, level):
    """If not, old and new descriptors would mix in one index: raise the descriptor's version."""
    assert contents(index) == {id: described.__wrapped__(seed) for id, seed in SEEDS.items()}


def test_it_gives_known_results(index):
    def close_to(*hits):
        return [(id, pytest.approx(score, abs=1e-3)) for id, score in hits]

    mix = ch.Histogram.from_colors({"teal": 0.5, "orchid": 0.5})
    assert index.search(index[42], k=3) == close_to((42, 1.0), (-7, 0.186), ("caf\udce9", 0.13))
    assert index.search(mix, k=2) == close_to(("/photos/0001.bmp", 0.177), (-7, 0.113))
    assert index.search_containing("green", k=2) == close_to(
        ("/photos/0000.bmp", 0.5), ("/photos/0001.bmp", 0.417)
    )
    assert index.search_region(index[-7], k=2) == close_to((-7, 1.0), ("/photos/0001.bmp", 0.34))


@pytest.mark.skipif(os.name != "posix", reason="its ids are POSIX paths")
def test_it_still_knows_its_files(index, tmp_path, monkeypatch):
    fill(tmp_path / "photos", [0])
    decoded = watch_decoding(monkeypatch)
    assert index.move("/photos", tmp_path / "photos") == 2
    assert (counts(index.update(tmp_path / "photos")), decoded) == ((0, 1, 1, 0), [])


if __name__ == "__main__":
    write_fixture(FIXTURES / f"index-{FORMAT_VERSION}")
