"""A path that holds anything but a sound index gets a clear error, and is left as it is."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import reduce

import numpy as np
import pytest

import colorhist as ch
from index_support import add, contents, described, entries, files_in, fill, segments
from internals import COLUMNS, catalog


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    with ch.Index(folder) as index:
        add(index, range(10))
        add(index, range(10, 20))
        index.remove(["id0000"])
    return folder


@pytest.fixture
def path(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "index")


def sql(statement, *values):
    def run(path):
        with closing(sqlite3.connect(path / "catalog.sqlite")) as database, database:
            database.execute("PRAGMA journal_mode = MEMORY")  # an open index may hold the journal
            database.execute(statement, values)

    return run


def relist(**changes):
    """Damage that keeps the checksum of the list right."""

    def run(path):
        with closing(sqlite3.connect(path / "catalog.sqlite")) as database, database:
            listing = catalog.read_listing(database, None)
            catalog.write_listing(database, [(i._replace(**changes), r) for i, r in listing])

    return run


def overwrite(file, offset, data):
    file.chmod(0o644)
    with open(file, "r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def cut(file, size):
    file.chmod(0o644)
    os.truncate(file, size)


def swap(path):
    first, second = segments(path)
    first.rename(path / "spare")
    second.rename(first)
    (path / "spare").rename(second)


DAMAGE = {
    "truncated segment": lambda path: cut(segments(path)[0], 5000),
    "empty segment": lambda path: cut(segments(path)[0], 0),
    "missing segment": lambda path: segments(path)[0].unlink(),
    "swapped segments": swap,
    "overwritten descriptor": lambda path: overwrite(segments(path)[0], 9000, b"\x5a" * 8),
    "missing catalog": lambda path: (path / "catalog.sqlite").unlink(),
    "empty catalog": lambda path: os.truncate(path / "catalog.sqlite", 0),
    "truncated catalog": lambda path: os.truncate(path / "catalog.sqlite", 6000),
    "overwritten catalog": lambda path: overwrite(path / "catalog.sqlite", 0, b"junk" * 50),
    "lost table": sql("DROP TABLE segments"),
    "lost row": sql("DELETE FROM segments WHERE removed IS NULL"),
    "lost removal": sql("UPDATE segments SET removed = NULL"),
    "short removals": sql("UPDATE segments SET removed = x'00'"),
    "text for a number": sql("UPDATE segments SET rows = 'ten'"),
    "too many rows": relist(rows=11),
    "far too many rows": relist(rows=2**62),
    "negative size": relist(key_bytes=-1),
    "name outside the index": relist(name="../" + "0" * 32 + ".segment"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_refused(path, damage):
    DAMAGE[damage](path)
    before = files_in(path)
    with pytest.raises(ch.IndexFormatError, match="is damaged"):
        ch.Index(path)
    assert files_in(path) == before


# A wrong count under a right checksum is believed, so the report counts rows that never were.
@pytest.mark.parametrize("damage", [name for name in DAMAGE if name != "too many rows"])
def test_damage_is_repaired(path, damage):
    DAMAGE[damage](path)
    report = ch.Index.repair(path)
    with ch.Index(path) as index:
        index.verify()
        # A removed entry comes back if the list that said so is lost.
        expected = entries(range(0 if report.rebuilt else 1, 20))
        assert contents(index).items() <= expected.items()
        assert set(report.lost) <= set(expected) - set(index)
        assert (report.kept, report.kept + len(report.lost) + report.unnamed) == (
            len(index),
            len(expected),
        )
        assert len(index) == len(expected) or "segment" in damage or "descriptor" in damage
        add(index, range(20))
        assert contents(index) == entries(range(20))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (sql("PRAGMA user_version = 3"), "newer format 3; upgrade"),
        (sql("PRAGMA application_id = 7"), "not a colorhist index"),
        (
            sql("UPDATE meta SET value = ? WHERE name = 'descriptor'", json.dumps({"version": 9})),
            "other descriptor settings",
        ),
    ],
)
def test_other_versions_are_refused(path, change, message):
    change(path)
    before = files_in(path)
    with pytest.raises(ch.IndexFormatError, match=message):
        ch.Index(path)
    assert files_in(path) == before


def test_something_else_is_never_overwritten(tmp_path):
    [photo] = fill(tmp_path / "photos", [0])
    before = files_in(tmp_path)
    for path in (photo, tmp_path / "photos", tmp_path):
        with pytest.raises(ch.IndexFormatError, match="not a colorhist index"):
            ch.Index(path)
    assert files_in(tmp_path) == before


def test_reading_creates_nothing(tmp_path):
    for path in (tmp_path / "none", tmp_path):
        with pytest.raises(ch.IndexNotFoundError, match="no index"):
            ch.Index(path, read_only=True)
    assert os.listdir(tmp_path) == []


def test_only_orphaned_segments_are_swept(path):
    (orphan := path / ("0" * 32 + ".segment")).write_bytes(b"half")
    (note := path / "my.segment").write_bytes(b"mine")
    with ch.Index(path) as index:
        assert orphan.exists()
        add(index, [0])
        assert (orphan.exists(), note.exists()) == (False, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let a mapped file shrink")
def test_a_segment_cut_short_under_a_reader(path):
    with ch.Index(path) as index:
        cut(segments(path)[0], 100)
        with pytest.raises(ch.IndexFormatError, match="changed size"):
            index.search(described(0))


@pytest.mark.parametrize("statement", ["folders SET mount = 7", "files SET name = x'ff'"])
def test_bad_file_records_stop_an_update(tmp_path, statement):
    expected = fill(tmp_path / "photos", [0])
    with ch.Index(tmp_path / "index") as index:
        index.update(tmp_path / "photos")
        sql(f"UPDATE {statement}")(tmp_path / "index")
        with pytest.raises(ch.IndexFormatError, match="is damaged"):
            index.update(tmp_path / "photos")
        assert contents(index) == expected


def documented_checksums(data, name):
    def step(state, word):
        product = (state ^ word) * np.uint64(0x9E3779B97F4A7C15)
        return product ^ product >> np.uint64(32)

    words = np.frombuffer(data, "<u8").reshape(-1, 16, 8)
    salts = np.arange(len(words), dtype=np.uint64) + np.uint64(int(name[:15], 16))
    chains = reduce(step, words.swapaxes(0, 1), step(salts, np.uint64(1))[:, None])
    return reduce(step, chains.T, salts).astype("<u4").tobytes()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough rows for every search to take its first pass."""
    folder = tmp_path_factory.mktemp("large")
    with ch.Index(folder) as index:
        index.add(range(2000), [described(seed % 100) for seed in range(2000)])
    return folder


QUESTIONS = [
    lambda index: index.search(described(0)),
    lambda index: index.search(described(0), exact=True),
    lambda index: index.search(described(0), expand=True),
    lambda index: index.search(described(0), among=[1000]),
    lambda index: index.search(described(0), among=range(1000, 1100)),
    lambda index: index.search(described(0).histogram),
    lambda index: index.search(described(0).histogram, exact=True),
    lambda index: index.search_containing("green", k=2000),
    lambda index: index.search_containing("#556b2f", tolerance=30, k=2000),
    lambda index: index.search_containing("green", exclude="#556b2f", tolerance=30, k=2000),
    lambda index: index.search_region(described(0)),
    lambda index: index.search_region(described(0), exact=True),
    lambda index: index[1000],
    list,
]


class TestTooLargeToCheckOnOpening:
    @pytest.fixture(autouse=True)
    def unchecked(self, monkeypatch):
        monkeypatch.setattr("colorhist.index.storage.store._VERIFIED_ON_LOAD", 0)

    def test_swapped_segments_are_still_refused(self, path):
        swap(path)
        with pytest.raises(ch.IndexFormatError, match="not the file"):
            ch.Index(path)

    def test_verify_finds_the_damage_and_compaction_goes_around_it(self, path):
        with ch.Index(path) as index:
            index.verify()
            assert contents(index) == entries(range(1, 20))
        DAMAGE["overwritten descriptor"](path)
        bad = segments(path)[0]
        with ch.Index(path) as index:
            for seed in range(20, 30):
                add(index, [seed])
            assert index.remove(entries(range(20, 25))) == 5
            assert list(index) == list(entries([*range(1, 20), *range(25, 30)]))
            with pytest.raises(ch.IndexFormatError, match="checksum"):
                index.verify()
        assert bad in segments(path)
        assert len(segments(path)) <= 4

    @pytest.mark.parametrize("section", ["offsets", "lookup", "keys", *COLUMNS, "checksums"])
    def test_damage_never_changes_an_answer(self, large, tmp_path, section):
        path = shutil.copytree(large, tmp_path / "index")
        with ch.Index(path) as index:
            expected = [ask(index) for ask in QUESTIONS]
            [part] = index._store.snapshot().parts
            starts, size = part.segment.info.layout()
        start, end = (
            starts[section],
            min(n for n in [*starts.values(), size] if n > starts[section]),
        )
        # The blocks that a section shares with its neighbors are spared.
        start, end = start + -start % 1024, end - end % 1024
        overwrite(segments(path)[0], start, random.Random(0).randbytes(end - start))
        answered = 0
        for ask, answer in zip(QUESTIONS, expected, strict=True):
            with ch.Index(path) as index, suppress(ch.IndexFormatError):
                assert ask(index) == answer
                answered += 1
        assert answered < len(QUESTIONS)
        assert answered > 0 or section in ("offsets", "keys", "checksums")

    def test_any_bytes_with_right_checksums_give_an_answer_or_our_error(self, path):
        rng, file = random.Random(0), segments(path)[0]
        sound, mix, refused = file.read_bytes(), described(0).histogram, 0
        size = len(sound) // 1028 * 1024
        for _ in range(60):
            start, data = rng.randrange(64, rng.choice([400, size])), bytearray(sound[:size])
            count = min(rng.choice([1, 4000]), size - start)
            data[start : start + count] = rng.randbytes(count)
            overwrite(file, 0, data + documented_checksums(data, file.name))
            refused += 1
            with ch.Index(path) as index, suppress(ch.IndexFormatError):
                hits = index.search(described(0), k=20) + index.search(
                    mix, among=entries(range(20))
                )
                hits += index.search_region(described(0)) + index.search_containing("#080")
                assert all(0 <= hit.score <= 1 for hit in hits)
                assert len(list(index)) == 19
                index.search(mix, among=entries(range(50)))
                refused -= 1
        assert 0 < refused < 60


def test_checksums_are_as_documented(path):
    for file in segments(path):
        data = file.read_bytes()
        size = len(data) // 1028 * 1024
        assert data[size:] == documented_checksums(data[:size], file.name)
