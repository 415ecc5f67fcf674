"""Killed writers, full disks, and many threads and processes on one index."""

import errno
import os
import random
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import colorhist as ch
from index_support import (
    add,
    contents,
    counts,
    described,
    entries,
    fill,
    posix_only,
    running,
    segments,
)


def kill_soon(child, rng, lines):
    """Kills a child just after it has said `lines` things. Returns all that it said."""
    said = [child.stdout.readline() for _ in range(lines)]
    assert all(said)
    time.sleep(rng.uniform(0, 0.004))
    child.kill()
    return [line.strip() for line in said + child.stdout.readlines()]


def test_update_resumes_after_being_killed(tmp_path):
    folder, path, rng = tmp_path / "photos", tmp_path / "index", random.Random(0)
    expected = fill(folder, range(80))
    code = """
        index = ch.Index(sys.argv[1])
        index.update(sys.argv[2], progress=lambda done, total: total and say(len(index)))
    """
    for round in range(6):
        with running(code, path, folder) as child:
            committed = int(kill_soon(child, rng, rng.randint(3, 10))[-1])
        with ch.Index(path, read_only=True) as index:
            index.verify()
            assert len(index) >= max(committed, round + 1)
            assert contents(index).items() <= expected.items()
            left = 80 - len(index)
    with ch.Index(path) as index:
        assert counts(index.update(folder)) == (left, 0, 0, 0)
        assert contents(index) == expected


def test_compaction_loses_nothing_when_killed(tmp_path):
    rng = random.Random(1)
    code = """
        gather = compaction.gather
        compaction.gather = lambda sources: say(len(index)) or gather(sources)
        index = ch.Index(sys.argv[1])
        for n in itertools.count(len(index)):
            add(index, {n // 2, n})
    """
    for _ in range(6):
        with running(code, tmp_path) as child:
            committed = int(kill_soon(child, rng, rng.randint(1, 4))[-1])
        with ch.Index(tmp_path) as index:
            index.verify()
            assert contents(index) == entries(range(max(len(index), committed)))
    with ch.Index(tmp_path) as index:
        index.remove(index)
    assert segments(tmp_path) == []


@posix_only
def test_ctrl_c_at_any_moment_leaves_the_index_usable(tmp_path):
    code = """
        import random, signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        rng, interrupts, whole = random.Random(3), [], ch.Index()
        whole.update(sys.argv[1])
        for _ in range(40):
            index = ch.Index()
            for _ in range(4):
                try:
                    signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.0001, 0.003))
                    index.update(sys.argv[1], threads=1)
                    signal.setitimer(signal.ITIMER_REAL, 0)
                except KeyboardInterrupt as interrupt:
                    interrupts.append(interrupt)  # a notebook keeps its frames alive too
            index.update(sys.argv[1], threads=1)
            assert [index[id] for id in index] == [whole[id] for id in whole]
        say(len(interrupts))
    """
    fill(tmp_path, range(10))
    with running(code, tmp_path) as child:
        assert int(child.communicate(timeout=60)[0]) > 0


def test_a_reader_rolls_back_half_a_commit(tmp_path):
    code = """
        index = ch.Index(sys.argv[1])
        add(index, [0])
        @index._store.catalog.write
        def die_midway(database):
            database.execute("DELETE FROM segments")
            database.execute("INSERT INTO meta VALUES ('more than the cache', zeroblob(4000000))")
            os._exit(0)
    """
    with running(code, tmp_path) as child:
        child.wait()
    assert (tmp_path / "catalog.sqlite").stat().st_size > 1e6
    with ch.Index(tmp_path, read_only=True) as index:
        assert contents(index) == entries([0])


def test_a_crash_during_creation(tmp_path):
    rng = random.Random(2)
    code = "for n in itertools.count(): say(n); ch.Index(f'{sys.argv[1]}-{n}').close()"
    (tmp_path / "blank").mkdir()
    (tmp_path / "blank" / "catalog.sqlite").touch()
    for round in range(2):
        with running(code, tmp_path / str(round)) as child:
            kill_soon(child, rng, 1)
    for path in list(tmp_path.iterdir()):
        with ch.Index(path) as index:
            add(index, [0])
            assert contents(index) == entries([0])


def test_two_processes_create_and_fill_one_index(tmp_path):
    code = """
        described(0), say("ready")
        for path in sys.stdin:
            with ch.Index(path.strip()) as index:
                add(index, [int(sys.argv[1])])
            say("done")
    """
    with running(code, 1) as first, running(code, 2) as second:
        assert [child.stdout.readline() for child in (first, second)] == ["ready\n"] * 2
        for round in range(6):
            for child in (first, second):
                print(tmp_path / str(round), file=child.stdin, flush=True)
            assert [child.stdout.readline() for child in (first, second)] == ["done\n"] * 2
            with ch.Index(tmp_path / str(round)) as index:
                assert contents(index) == entries([1, 2])


def test_a_reader_is_consistent_while_another_process_compacts(tmp_path):
    # Every commit gives ids 0 to 7 one new picture, and adds an id.
    code = """
        index = ch.Index(sys.argv[1])
        for n in range(8, 28):
            index.add([*range(8), n], [described(n)] * 9)
    """
    with ch.Index(tmp_path) as index:
        index.add(range(8), [described(7)] * 8)
        stale, states = index.ids(), set()
        with running(code, tmp_path) as child:
            while child.poll() is None:
                scores = dict(index.search(described(0), k=99, threads=1))
                assert sorted(scores) == list(range(len(scores)))
                assert len({scores[id] for id in (*range(8), len(scores) - 1)}) == 1
                states.add(len(scores))
            assert child.returncode == 0
        assert len(states) > 1
        assert (len(index), list(stale)) == (28, list(range(8)))


def test_a_second_writer_waits_or_gets_an_error(tmp_path):
    code = """
        def images():
            say("writing")
            yield described(int(input()))
        ch.Index(sys.argv[1]).add(["id0001"], images(), threads=1)
    """
    with running(code, tmp_path) as child:
        assert child.stdout.readline() == "writing\n"
        with ch.Index(tmp_path, timeout=0) as index:
            assert index.search(described(0)) == []
            with pytest.raises(ch.IndexBusyError, match="another writer"):
                add(index, [2])
        timer = threading.Timer(0.1, print, [1], {"file": child.stdin, "flush": True})
        timer.start()
        with ch.Index(tmp_path) as index:
            add(index, [2])
            assert contents(index) == entries([1, 2])
        timer.join()


def test_a_change_from_within_a_change_is_refused(tmp_path):
    fill(tmp_path / "photos", [0])
    with ch.Index(tmp_path / "index") as index, ch.Index(index.path, timeout=0) as other:
        for inner in (index, other):
            with pytest.raises(ch.IndexBusyError):
                index.update(tmp_path / "photos", progress=lambda *_, i=inner: add(i, [1]))
        assert counts(index.update(tmp_path / "photos")) == (1, 0, 0, 0)


@pytest.mark.parametrize("stored", [False, True])
def test_threads_share_an_index(tmp_path, stored):
    def work(seed):
        add(index, [seed])
        return index.search(described(seed), k=1)[0].id

    with ch.Index(tmp_path if stored else None) as index, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(20))) == list(entries(range(20)))
        assert contents(index) == entries(range(20))


@posix_only
@pytest.mark.parametrize("stored", [False, True])
def test_a_child_forked_during_a_write_can_search_and_write(tmp_path, stored):
    code = """
        import threading
        index = ch.Index(*sys.argv[1:])
        add(index, [0])
        writing, forked = threading.Event(), threading.Event()
        def images():
            writing.set(), forked.wait()
            yield described(1)
        thread = threading.Thread(target=index.add, args=(["id0001"], images()))
        thread.start(), writing.wait()
        if os.fork() == 0:
            add(index, [2])
            say(index.search(described(0))[0].id, *index)
            os._exit(0)
        forked.set(), thread.join(), os.wait()
        say(*index)
    """
    with running(code, *[tmp_path] * stored) as child:
        in_child, in_parent = child.communicate(timeout=60)[0].splitlines()
    everything = "id0000 id0001 id0002"
    assert in_child == "id0000 " + (everything if stored else "id0000 id0002")
    assert in_parent == (everything if stored else "id0000 id0001")


@posix_only
def test_a_read_only_folder_can_be_searched():
    code = """
        described(0)
        if os.getuid() == 0:
            os.setuid(65534)
        index = ch.Index(sys.argv[1])
        say(index.search(described(1))[0].id)
        try:
            add(index, [5])
        except ch.StorageError as error:
            say(error)
    """
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        with ch.Index(folder) as index:
            add(index, range(3))
        for path in (*Path(folder).iterdir(), Path(folder)):
            path.chmod(0o555)
        with running(code, folder) as child:
            found, error = child.communicate(timeout=60)[0].splitlines()
    assert found == "id0001"
    assert error.startswith("cannot write to the index")


@pytest.mark.parametrize("room", [0, 2, 4])
def test_a_full_disk_loses_only_the_last_batch(tmp_path, monkeypatch, room):
    expected, fsync, written = fill(tmp_path / "photos", range(12)), os.fsync, []

    def fill_up(descriptor):
        if os.path.isfile(descriptor):
            written.append(descriptor)
            if len(written) > room:
                raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr("colorhist.index.sync.update._BATCH_FILES", 2)
    monkeypatch.setattr("os.fsync", fill_up)
    with ch.Index(tmp_path / "index") as index:
        with pytest.raises(ch.StorageError, match="No space left") as caught:
            index.update(tmp_path / "photos")
        assert caught.value.errno == errno.ENOSPC
        assert (len(index), len(segments(index.path))) == (2 * room, room)
        monkeypatch.undo()
        assert counts(index.update(tmp_path / "photos")) == (12 - 2 * room, 0, 0, 0)
        assert contents(index) == expected


def test_a_full_catalog_loses_only_the_last_batch(tmp_path, monkeypatch):
    folder = tmp_path / "photos"
    expected = fill(folder / ("long" * 20), range(40))
    monkeypatch.setattr("colorhist.index.sync.update._BATCH_FILES", 4)
    with ch.Index(tmp_path / "index") as index:
        index._store.catalog.read(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
        with pytest.raises(ch.StorageError, match="disk is full"):
            index.update(folder)
        kept = len(index)
    with ch.Index(tmp_path / "index") as index:
        assert kept > 0
        assert counts(index.update(folder)) == (40 - kept, 0, 0, 0)
        assert contents(index) == expected


def test_segments_that_cannot_be_deleted_yet_go_later(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError("the file is mapped, and this is Windows")

    with ch.Index(tmp_path) as index:
        with monkeypatch.context() as windows:
            windows.setattr("os.unlink", refuse)
            windows.delattr("mmap.MADV_DONTNEED", raising=False)
            for seed in range(4):
                add(index, [seed])
        assert (contents(index), len(segments(tmp_path))) == (entries(range(4)), 5)
        index.remove([])
        assert len(segments(tmp_path)) == 1


@posix_only
def test_an_open_index_follows_its_replacement(tmp_path):
    with ch.Index(tmp_path / "index") as old:
        add(old, [0])
        shutil.rmtree(old.path)
        with pytest.raises(ch.IndexNotFoundError):
            len(old)
        with ch.Index(old.path) as new:
            add(new, [1])
        add(old, [2])
        assert contents(old) == entries([1, 2])


@posix_only
@pytest.mark.parametrize("deleted", ["everything", "writer.lock"])
@pytest.mark.parametrize("when", [None, 0, 3])
def test_a_writer_stops_if_its_index_is_replaced(tmp_path, monkeypatch, deleted, when):
    def replace(done, total):
        if (done if total else None) == when and not others:
            shutil.rmtree(path) if deleted == "everything" else (path / deleted).unlink()
            with ch.Index(path, timeout=0) as other:
                add(other, [50])
                others.append(contents(other))

    path, others = tmp_path / "index", []
    fill(tmp_path / "photos", range(6))
    monkeypatch.setattr("colorhist.index.sync.update._BATCH_FILES", 2)
    with ch.Index(path) as index:
        with pytest.raises(ch.IndexNotFoundError, match="deleted or replaced"):
            index.update(tmp_path / "photos", progress=replace, threads=1)
        index.verify()
        assert [contents(index)] == others


@posix_only
def test_a_locked_catalog_stalls_no_other_index_and_no_fork(tmp_path):
    with ch.Index(tmp_path) as locked, ch.Index() as other, ThreadPoolExecutor(1) as pool:
        with closing(sqlite3.connect(tmp_path / "catalog.sqlite")) as blocker:
            blocker.execute("BEGIN EXCLUSIVE")
            waiting = pool.submit(len, locked)
            time.sleep(0.05)
            add(other, [0])
            subprocess.run(["true"], preexec_fn=os.getpid, check=True)  # forks
            assert (contents(other), waiting.done()) == (entries([0]), False)
        assert waiting.result() == 0


@posix_only
def test_segments_resist_being_overwritten(tmp_path):
    with ch.Index(tmp_path) as index:
        add(index, [0])
    assert [file.stat().st_mode & 0o622 for file in segments(tmp_path)] == [0o400]


@posix_only
def test_macos_is_told_to_empty_the_drives_cache(tmp_path, monkeypatch):
    asked = []
    with ch.Index(tmp_path) as index, monkeypatch.context() as macos:
        described(0)
        macos.setattr("sys.platform", "darwin")
        macos.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
        macos.setattr("fcntl.fcntl", lambda file, what: asked.append((os.path.isfile(file), what)))
        add(index, [0])
        assert index._store.catalog.read(lambda db: db.execute("PRAGMA fullfsync").fetchone())[0]
    assert asked == [(True, 51), (False, 51)]
