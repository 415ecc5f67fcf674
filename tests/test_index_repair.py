"""`Index.repair` keeps what is sound, says what is lost, and lets `update` fill that in."""

import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

import colorhist as ch
from index_support import (
    add,
    contents,
    counts,
    described,
    entries,
    files_in,
    fill,
    flip,
    segments,
    watch_decoding,
    write,
)

RELEASED = Path(__file__).parent / "fixtures" / "release-1" / "index"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def expected(path, folder):
    with ch.Index(path) as index:
        files = fill(folder, range(40))
        index.update(folder, threads=1)
        add(index, [50])
    return files | entries([50])


def test_a_sound_index_is_left_as_it_is(path, expected):
    before = files_in(path)
    assert ch.Index.repair(path) == (41, [], 0, False)
    assert files_in(path) == before


def test_a_small_segment_takes_no_others_along(path, expected):
    flip(segments(path)[0], 1500)
    with pytest.raises(ch.IndexFormatError, match="repair"):
        ch.Index(path)
    assert ch.Index.repair(path) == (40, ["id0050"], 0, False)
    assert len(list(ch.Index(path))) == 40


@pytest.mark.parametrize("damage", ["a byte", "the header", "the file"])
def test_update_reads_just_the_lost_files(path, folder, expected, monkeypatch, damage):
    file = segments(path)[-1]
    if damage == "the file":
        file.unlink()
    else:
        flip(file, file.stat().st_size // 2 if damage == "a byte" else 3)
    report = ch.Index.repair(path)
    assert 0 < len(report.lost) <= (12 if damage == "a byte" else 40)
    decoded = watch_decoding(monkeypatch)
    with ch.Index(path) as index:
        assert (report.kept, report.unnamed) == (len(index), 0)
        assert counts(index.update(folder)) == (len(report.lost), 0, 0, 0)
        assert (contents(index), sorted(decoded)) == (expected, report.lost)
        index.verify()
    assert not file.exists()


def test_without_a_catalog_the_newest_entries_win(path, folder, expected):
    with ch.Index(path) as index:
        for file in segments(path):
            os.utime(file, (1, 1))
        expected[write(folder / "0001.bmp", 60)] = described(60)
        os.remove(deleted := str(folder / "0002.bmp"))
        index.update(folder)
    (path / "catalog.sqlite").unlink()
    assert ch.Index.repair(path) == (41, [], 0, True)
    with ch.Index(path) as index:
        assert contents(index) == expected
        assert counts(index.update(folder)) == (0, 39, 1, 0)
        del expected[deleted]
        assert contents(index) == expected


def test_an_open_index_follows_the_repair(path, expected):
    with ch.Index(path) as index:
        flip(segments(path)[0], 1500)
        if os.name == "nt":  # which replaces no open file
            with pytest.raises(ch.StorageError, match="close it first"):
                ch.Index.repair(path)
        else:
            ch.Index.repair(path)
            assert len(index) == 40


@pytest.mark.parametrize("catalog", ["kept", "lost"])
def test_an_earlier_format_is_repaired(path, catalog):
    shutil.copytree(RELEASED, path)
    with ch.Index(path, read_only=True) as index:
        stored = contents(index)
    for age, file in enumerate(reversed(segments(path))):
        os.utime(file, (age, age))
    flip(segments(path)[-1], 6500)
    if catalog == "lost":
        (path / "catalog.sqlite").unlink()
    report = ch.Index.repair(path)
    with ch.Index(path) as index:
        index.verify()
        assert 0 < len(report.lost) <= 3
        assert all(id in report.lost or index[id] == stored[id] for id in stored)


def test_what_is_not_ours_to_mend_is_left_alone(path, folder, tmp_path, expected):
    newer = shutil.copytree(path, tmp_path / "newer")
    with closing(sqlite3.connect(newer / "catalog.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with closing(sqlite3.connect(path / "catalog.sqlite")) as database, database:
        database.execute("""UPDATE meta SET value = '{"version": 9}' WHERE name = 'descriptor'""")
    (path / f"{'0' * 32}.segment").write_bytes(segments(path)[0].read_bytes() + bytes(1028))
    (folder / "writer.lock").touch()
    before = files_in(tmp_path)
    for place, message in {
        newer: "newer format",
        path: "other descriptor settings",
        folder: "not a colorhist index",
        tmp_path / "nowhere": "no index",
    }.items():
        with pytest.raises(ch.StorageError, match=message):
            ch.Index.repair(place)
    assert files_in(tmp_path) == before


def test_any_flipped_bit_in_the_catalog_gives_our_error_and_is_repaired(tmp_path, path, folder):
    with ch.Index(path) as index:
        expected = fill(folder, range(3))
        index.update(folder)
    data, rng = (path / "catalog.sqlite").read_bytes(), random.Random(0)
    used = [at for at in range(100, len(data)) if data[at]]
    for round in range(40):
        copy = shutil.copytree(path, tmp_path / str(round))
        flip(copy / "catalog.sqlite", rng.choice(used), bit=rng.choice([0, 1, 5, 7]))
        with suppress(ch.IndexFormatError), ch.Index(shutil.copytree(copy, f"{copy}+")) as index:
            index.update(folder, threads=1)
        ch.Index.repair(copy)
        with ch.Index(copy) as index:
            index.update(folder, threads=1)
            assert contents(index) == expected
