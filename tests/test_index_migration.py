"""What an earlier release stored opens whole. tests/fixtures/write.py made the files."""

import errno
import gc
import json
import os
import pickle
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import colorhist as ch
from index_support import (
    contents,
    counts,
    described,
    files_in,
    is_provisional,
    posix_only,
    running,
    segments,
    watch_decoding,
)
from internals import FORMAT_VERSION

RELEASE = Path(__file__).parent / "fixtures" / "release-1"
PHOTOS = Path(__file__).parents[1] / "examples" / "photos"
FILES = ["astronaut.jpg", "coffee.jpg", "trip/retina.jpg", "trip/rocket.jpg"]
VALUES = json.loads((RELEASE / "values.json").read_text())
OLD_SEGMENTS = {file.name for file in segments(RELEASE / "index")}


def unpickled(name):
    return pickle.loads((RELEASE / f"{name}.pickle").read_bytes())


@pytest.fixture(scope="module")
def stored():
    return unpickled("descriptors")


@pytest.fixture
def path(tmp_path):
    return shutil.copytree(RELEASE / "index", tmp_path / "index")


def old_segments(path):
    return OLD_SEGMENTS.intersection(os.listdir(path))


def format_of(path):
    with closing(sqlite3.connect(path / "catalog.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


# The fixture's paths are POSIX, so on Windows they lie in no folder.
IN_PHOTOS = {"folder": "/photos"} if os.name == "posix" else {"among": [f"/photos/{FILES[3]}"]}


def answers(index):
    return [
        index.search(PHOTOS / "coffee_mirrored.jpg"),
        index.search(PHOTOS / "chelsea_face.jpg", expand=True),
        index.search(ch.histogram(PHOTOS / "retina.jpg")),
        index.search_region(PHOTOS / "astronaut_suit.jpg"),
        index.search_containing({"blue": 0.3}, among=[42, "/photos/trip/rocket.jpg"]),
        index.search_colors(["blue"], **IN_PHOTOS),
    ]


def test_descriptors_are_upgraded(stored):
    assert [[id, list(d.histogram.hex[:3])] for id, d in stored.items()] == VALUES["colors"]
    assert all(map(is_provisional, stored.values()))
    today = ch.describe(PHOTOS / "chelsea.jpg")
    assert max(stored, key=lambda id: ch.similarity(stored[id], today)) == 42


def test_histograms_keep_their_values():
    assert unpickled("histogram").to_dict() == VALUES["histogram"]
    assert unpickled("histogram") == ch.Histogram.from_dict(VALUES["histogram"])


def test_a_pickled_report():
    data = b"ccolorhist.index.update\nUpdateReport\n(I1\nI2\nI3\nI4\n(dtR."
    assert pickle.loads(data).unchanged == 4


def test_a_pickled_index(path, stored, monkeypatch):
    monkeypatch.chdir(path.parent)
    with unpickled("index") as index:
        assert contents(index) == stored


@pytest.mark.parametrize("read_only", [False, True])
def test_it_opens_whole_and_answers_every_search(path, stored, read_only, level):
    with ch.Index(path, read_only=read_only) as index, ch.Index() as same:
        same.add(stored, stored.values())
        assert answers(index) == answers(same)
        best = [f"/photos/{FILES[1]}", 42, *(f"/photos/{FILES[n]}" for n in (2, 0, 3, 3))]
        assert [hits[0].id for hits in answers(index)] == best
        assert index.facets(subject=True) == same.facets(subject=True)
        assert contents(index) == stored
        index.verify()
    expected = (1, OLD_SEGMENTS) if read_only else (FORMAT_VERSION, set())
    assert (format_of(path), old_segments(path)) == expected


@pytest.mark.parametrize("in_memory", [0, 1 << 30])
def test_a_reader_leaves_it_untouched(path, stored, monkeypatch, in_memory):
    monkeypatch.setattr("colorhist.index.storage.outdated._LARGEST_IN_MEMORY", in_memory)
    monkeypatch.setattr("colorhist.index.storage.outdated._UPGRADED_AT_ONCE", 2)
    before = files_in(path)
    with ch.Index(path, read_only=True) as reader:
        found = answers(reader)
        assert files_in(path) == before
        with ch.Index(path) as migrated:
            assert answers(migrated) == found == answers(reader)


@posix_only
@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_in_a_read_only_folder(file_mode):
    code = """
        import tempfile
        query = ch.describe(sys.argv[2])
        ch.Index().search(query)
        if os.getuid() == 0:
            os.setuid(65534)
        index = ch.Index(sys.argv[1])
        say(len(index), index.search(query)[0].id)
    """
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        shutil.copytree(RELEASE / "index", folder, dirs_exist_ok=True)
        for name in ("writer.lock", "catalog.sqlite-journal"):
            Path(folder, name).touch()
        for file in Path(folder).iterdir():
            file.chmod(file_mode)
        os.chmod(folder, 0o555)
        before = files_in(folder)
        with running(code, folder, PHOTOS / "chelsea.jpg") as child:
            assert child.communicate(timeout=60)[0] == "10 42\n"
        assert files_in(folder) == before


@posix_only
def test_the_next_update_describes_files_anew(path, stored, tmp_path, monkeypatch):
    (folder := tmp_path / "photos").joinpath("trip").mkdir(parents=True)
    for file in FILES[:3]:
        shutil.copy(PHOTOS / Path(file).name, folder / file)
    (folder / FILES[3]).symlink_to("an unplugged drive")
    (folder / "bad.jpg").write_bytes(b"junk")
    decoded = watch_decoding(monkeypatch)
    with ch.Index(path) as index:
        assert index.move("/photos", folder) == 4
        assert counts(index.update(folder)) == (0, 3, 0, 2)
        assert sorted(decoded) == sorted(str(folder / file) for file in [*FILES[:3], "bad.jpg"])
        assert all(index[folder / file] == ch.describe(folder / file) for file in FILES[:3])
        assert index[folder / FILES[3]] == stored[f"/photos/{FILES[3]}"]
        assert index[42] == stored[42]
        assert (counts(index.update(folder)), len(decoded)) == ((0, 0, 0, 2), 4)


@posix_only
def test_migration_survives_being_killed_at_any_step(tmp_path, stored):
    code = """
        import shutil, signal
        from colorhist.index.storage import store
        def dying(function):
            def call(*arguments):
                result = function(*arguments)
                if next(steps) == last:
                    os.kill(os.getpid(), signal.SIGKILL)
                return result
            return call
        for module, name in (
            (store, "write_segment"), (writer, "upgrade"), (writer, "write_listing"),
            (writer.Writer, "change"), (os, "unlink"),
        ):
            setattr(module, name, dying(getattr(module, name)))
        for last in range(16):
            steps, path = itertools.count(), shutil.copytree(sys.argv[1], f"{sys.argv[2]}/{last}")
            if os.fork() == 0:
                ch.Index(path)
                os._exit(0)
            say(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    with running(code, RELEASE / "index", tmp_path) as child:
        endings = list(map(int, child.communicate(timeout=60)[0].split()))
    assert endings == [-signal.SIGKILL] * 15 + [0]
    for path in tmp_path.iterdir():
        for read_only in (True, False):
            with ch.Index(path, read_only=read_only) as index:
                index.verify()
                assert contents(index) == stored
                assert index.search(stored[42])[0].id == 42
        with ch.Index(path) as index:
            index.remove([])
        assert (len(segments(path)), old_segments(path)) == (3, set())


@pytest.mark.parametrize("room", [0, 1, 2])
def test_migration_survives_a_full_disk(path, stored, monkeypatch, room):
    written = []

    def fill_up(descriptor):
        written.extend([descriptor] * os.path.isfile(descriptor))
        if len(written) > room:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr("os.fsync", fill_up)
        with ch.Index(path) as index:
            assert contents(index) == stored
            found = answers(index)
    assert (len(segments(path)), len(old_segments(path))) == (3, 3 - room)
    assert format_of(path) == (FORMAT_VERSION if room else 1)
    gc.collect()  # The error's traceback maps old segments, which Windows would then not delete.
    with ch.Index(path) as index:
        assert (answers(index), old_segments(path)) == (found, set())


def test_two_processes_open_and_change_it_at_once(tmp_path, stored):
    code = """
        described(0), say("ready")
        for path in sys.stdin:
            with ch.Index(path.strip()) as index:
                found = index.search(index[42])[0].id
                index.add([sys.argv[1]], [described(0)])
            say(found)
    """
    with running(code, "a") as first, running(code, "b") as second:
        assert [child.stdout.readline() for child in (first, second)] == ["ready\n"] * 2
        for round in range(4):
            path = shutil.copytree(RELEASE / "index", tmp_path / str(round))
            for child in (first, second):
                print(path, file=child.stdin, flush=True)
            assert [child.stdout.readline() for child in (first, second)] == ["42\n"] * 2
            with ch.Index(path, read_only=True) as index:
                assert contents(index) == stored | dict.fromkeys("ab", described(0))
            assert not old_segments(path)


def test_damage_is_not_copied_under_new_checksums(path, monkeypatch):
    monkeypatch.setattr("colorhist.index.storage.store._VERIFIED_ON_LOAD", 0)
    data = bytearray((bad := segments(path)[0]).read_bytes())
    data[2000] ^= 1
    bad.write_bytes(data)
    with ch.Index(path) as index, pytest.raises(ch.IndexFormatError, match="checksum"):
        answers(index)
    assert old_segments(path) == {bad.name}
