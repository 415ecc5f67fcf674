"""`Index.update` on folders as they really behave."""

import errno
import os
import shutil
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

import colorhist as ch
from index_support import (
    contents,
    counts,
    described,
    files_in,
    fill,
    is_provisional,
    watch_decoding,
    write,
)
from internals import describe_file, failure, wrap_descriptor

needs_links = pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def expected(folder):
    return fill(folder, range(3)) | fill(folder / "trip", range(3, 6))


@pytest.fixture
def index(tmp_path, folder, expected):
    with ch.Index(tmp_path / "index") as index:
        assert counts(index.update(folder)) == (6, 0, 0, 0)
        yield index


@pytest.fixture
def decoded(index, monkeypatch):
    return watch_decoding(monkeypatch)


def moved(expected, old, new):
    return {id.replace(str(old), str(new)): descriptor for id, descriptor in expected.items()}


def test_finds_new_changed_and_deleted_files(index, folder, expected, decoded):
    assert contents(index) == expected
    new, changed = write(folder / "a" / "b" / "new.bmp", 10), write(folder / "0001.bmp", 11)
    os.remove(gone := str(folder / "trip" / "0004.bmp"))
    before = files_in(folder)
    assert index.update(folder) == (1, 1, 1, 4, {})
    del expected[gone]
    assert contents(index) == expected | {new: described(10), changed: described(11)}
    assert sorted(decoded) == [changed, new]
    assert files_in(folder) == before


def test_a_rerun_reads_and_writes_nothing(index, folder):
    time.sleep(0.03)  # files younger than a tick of the clock are checked once more
    index.update(folder)
    before = files_in(index.path)
    calls = []
    assert index.update(folder, progress=lambda *call: calls.append(call)) == (0, 0, 0, 6, {})
    assert calls[-1] == (0, 0)
    assert files_in(index.path) == before


def test_progress_reaches_its_total(folder, expected):
    calls = []
    ch.Index().update(folder, progress=lambda *call: calls.append(call))
    assert calls == [(0, None), *((done, 6) for done in range(7))]


@pytest.mark.parametrize("seconds", [0, -1e6, -3e9])
def test_a_replacement_of_the_same_size_and_no_newer_is_seen(index, folder, seconds):
    path = folder / "0000.bmp"
    mtime = path.stat().st_mtime_ns + int(seconds * 1e9)
    write(path, 20)
    os.utime(path, ns=(mtime, mtime))
    assert counts(index.update(folder)) == (0, 1, 0, 0)
    assert index[path] == described(20)


def test_a_write_within_one_tick_of_the_clock_is_seen(index, folder, monkeypatch):
    now = time.time_ns() // 10**9 * 10**9
    monkeypatch.setattr(
        "colorhist.index.sync.stamps._stamp", lambda status, _: (status.st_size, now, now)
    )
    index.update(folder)
    index.update(folder)
    path = write(folder / "0000.bmp", 20)
    index.update(folder)
    assert index[path] == described(20)


def test_touched_renamed_and_swapped_files_are_not_decoded(index, folder, expected, decoded):
    os.utime(folder / "0002.bmp", (1, 1))
    (folder / "trip").rename(folder / "holiday")
    (folder / "0000.bmp").rename(folder / "spare")
    (folder / "0001.bmp").rename(folder / "0000.bmp")
    (folder / "spare").rename(folder / "0001.bmp")
    assert counts(index.update(folder)) == (3, 3, 3, 0)
    swapped = {str(folder / "0000.bmp"): described(1), str(folder / "0001.bmp"): described(0)}
    assert contents(index) == moved(expected, folder / "trip", folder / "holiday") | swapped
    assert decoded == []


def test_the_same_size_and_age_is_not_the_same_picture(index, folder):
    other = write(folder / "other.bmp", 30)
    shutil.copystat(folder / "0000.bmp", other)
    index.update(folder)
    assert index[other] == described(30)


@pytest.mark.parametrize("place", ["elsewhere", "photos/trip", "photos/é"])
def test_a_moved_library_is_not_decoded(index, tmp_path, folder, expected, decoded, place):
    (folder / "bad.jpg").write_bytes(b"junk")
    index.update(folder)
    decoded.clear()
    new = tmp_path / place
    shutil.copytree(folder.rename(tmp_path / "old"), new, copy_function=shutil.copyfile)
    assert index.move(folder, new) == 6
    assert contents(index) == moved(expected, folder, new)
    report = index.update(new)
    assert (report.added, report.removed, list(report.failed)) == (0, 0, [str(new / "bad.jpg")])
    assert decoded == [str(new / "bad.jpg")]
    (new / "0000.bmp").unlink()
    assert counts(index.update(new)) == (0, 0, 1, 1)


def test_moving_after_the_new_place_was_indexed(index, tmp_path, folder, expected, decoded):
    new = folder.rename(tmp_path / "new")
    assert counts(index.update(new)) == (6, 0, 0, 0)
    assert (len(index), index.move(folder, new), index.move(folder, new)) == (12, 6, 0)
    assert counts(index.update(new)) == (0, 0, 0, 0)
    assert (contents(index), decoded) == (moved(expected, folder, new), [])


def test_a_bad_file_is_decoded_once_until_it_changes(index, folder, decoded, monkeypatch):
    (bad := folder / "0000.bmp").write_bytes(b"junk")
    first, second = index.update(folder), index.update(folder)
    assert (counts(first), counts(second)) == ((0, 0, 1, 1), (0, 0, 0, 1))
    assert first.failed == second.failed
    assert (bad in index, decoded) == (False, [str(bad)])
    monkeypatch.setattr("colorhist.index.sync.records.decoder_versions", lambda: "newer")
    index.update(folder)
    assert decoded == [str(bad)] * 2
    write(bad, 7)
    assert counts(index.update(folder)) == (1, 0, 0, 0)


@pytest.mark.parametrize(
    "cause",
    [
        OSError(errno.EIO, "I/O error"),
        MemoryError(),
        ch.MissingExtraError.for_extra("HEIC", "heif"),
    ],
)
def test_passing_trouble_loses_nothing_and_is_retried(index, folder, expected, monkeypatch, cause):
    def fail(path):
        raise failure(repr(path), cause)

    changed, new = write(folder / "0000.bmp", 10), write(folder / "new.bmp", 11)
    time.sleep(0.03)
    watch_decoding(monkeypatch, before=fail)
    assert counts(index.update(folder)) == (0, 0, 0, 2)
    assert contents(index) == expected
    monkeypatch.undo()
    assert counts(index.update(folder)) == (1, 1, 0, 0)
    assert (index[changed], index[new]) == (described(10), described(11))


def test_a_file_that_changes_while_it_is_read(index, folder, monkeypatch):
    path = write(folder / "new.bmp", 10)
    os.utime(path, (1, 1))
    watch_decoding(monkeypatch, after=lambda path: write(path, 11))
    assert index.update(folder).failed == {path: "it changed while it was being read"}
    monkeypatch.undo()
    index.update(folder)
    assert index[path] == described(11)


def test_a_missing_folder_keeps_its_entries(index, tmp_path, folder, expected):
    folder.rename(tmp_path / "away")
    with pytest.raises(ch.ImageError, match="no such file or folder"):
        index.update(folder)
    assert contents(index) == expected


def test_the_last_photos_of_a_folder_are_removed_too(index, folder):
    shutil.rmtree(folder)
    folder.mkdir()
    assert index.update(folder) == (0, 0, 6, 0, {})


@contextmanager
def mounted(drive):
    is_mount = os.path.ismount
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.path.ismount", lambda path: path == str(drive) or is_mount(path))
        patch.setattr("colorhist.index.paths._device", lambda p: Path(p).is_relative_to(drive))
        yield


@pytest.mark.parametrize("change", ["unplugged", "covered"])
def test_an_empty_mount_point_keeps_its_entries(tmp_path, folder, expected, change):
    index = ch.Index()
    with mounted(folder) if change == "unplugged" else nullcontext():
        index.update(folder)
    folder.rename(tmp_path / "away")
    folder.mkdir()
    with mounted(folder) if change == "covered" else nullcontext():
        assert "entries are kept" in index.update(folder).failed[str(folder)]
    assert contents(index) == expected
    assert index.remove(index.ids(folder)) == 6
    assert counts(index.update(folder)) == (0, 0, 0, 0)


@pytest.mark.parametrize("left", ["nothing", "an empty folder", "a stray file"])
def test_an_unplugged_drive_below_the_folder(tmp_path, folder, expected, left):
    drive = folder / "trip"
    expected |= fill(drive / "deeper", [6])
    index = ch.Index()
    with mounted(drive):
        index.update(folder)
    drive.rename(tmp_path / "away")
    if left != "nothing":
        drive.mkdir()
    if left == "a stray file":
        expected |= fill(drive, [7])
    assert list(index.update(folder).failed) == [str(drive)]
    assert contents(index) == expected


def test_a_deleted_subfolder_is_removed(index, folder):
    shutil.rmtree(folder / "trip")
    assert index.update(folder) == (0, 0, 3, 3, {})


def test_an_unreadable_subfolder_keeps_its_entries(index, folder, monkeypatch):
    fill(folder / "trip" / "deeper", [6])
    fill(folder / "trip2", [7])
    index.update(folder)
    shutil.rmtree(folder / "trip2")
    scandir = os.scandir

    def deny(path):
        if Path(path).name == "trip":
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr("os.scandir", deny)
    assert index.update(folder) == (0, 0, 1, 3, {str(folder / "trip"): "permission denied"})


@pytest.mark.parametrize("name", ["photos2", "photos0", "photos.old", "photo%", "photos/.hidden"])
def test_other_folders_are_left_alone(index, tmp_path, folder, expected, name):
    others = fill(tmp_path / name, [10, 11])
    assert counts(index.update(tmp_path / name)) == (2, 0, 0, 0)
    assert counts(index.update(folder)) == counts(index.update(folder / "trip")) == (0, 0, 0, 0)
    assert contents(index) == expected | others
    assert {hit.id for hit in index.search(described(0), folder=tmp_path / name)} == set(others)
    index.remove([folder / "trip" / "0003.bmp"])
    hits = index.search(described(4), folder=folder / "trip")
    assert [Path(hit.id).name for hit in hits] == ["0004.bmp", "0005.bmp"]


def test_ids_added_by_hand_are_left_alone(index, folder, expected):
    ids = [str(folder / "no file.jpg"), str(folder / "0000.bmp"), "a\0/b", 7]
    index.add(ids, [described(50)] * 4)
    assert counts(index.update(folder)) == (0, 0, 0, 0)
    os.remove(ids[1])
    assert counts(index.update(folder)) == (0, 0, 0, 0)
    assert contents(index) == expected | dict.fromkeys(ids, described(50))
    assert "a\0/c" not in index


def test_a_removed_file_returns_with_the_next_update(index, folder, expected):
    assert index.remove([folder / "0000.bmp"] * 2) == 1
    assert counts(index.update(folder)) == (1, 0, 0, 0)
    assert contents(index) == expected


@needs_links
def test_any_spelling_is_the_same_folder(index, tmp_path, folder, expected, monkeypatch):
    (tmp_path / "link").symlink_to(folder / "trip")
    monkeypatch.chdir(tmp_path)
    for spelling in ("photos", "./photos//", f"{folder}/", "link/..", "photos/trip/..", b"photos"):
        assert index.update(spelling) == (0, 0, 0, 6, {})
    assert index.update("link") == (0, 0, 0, 3, {})
    assert index["link/0003.bmp"] == index[Path("photos/trip/0003.bmp")] == described(3)
    assert list(index.ids("link")) == sorted(expected)[3:]
    hits = index.search(described(0), among=["photos/0001.bmp"])
    assert [hit.id for hit in hits] == [str(folder / "0001.bmp")]
    with ch.Index("index") as again:
        monkeypatch.chdir(folder)
        assert again.remove(["0000.bmp", folder / "0000.bmp"]) == 1
        assert counts(again.update(".")) == (1, 0, 0, 0)
    assert contents(index) == expected


@needs_links
def test_a_link_to_another_drive(index, tmp_path, folder):
    fill(tmp_path / "drive", [10])
    (link := folder / "link").symlink_to(tmp_path / "drive")
    assert counts(index.update(folder)) == (1, 0, 0, 0)
    assert counts(index.update(link)) == (0, 0, 0, 0)
    (tmp_path / "drive").rename(tmp_path / "away")
    assert counts(index.update(folder)) == (0, 0, 0, 1)
    link.unlink()
    assert counts(index.update(folder)) == (0, 0, 1, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    good = write(folder / os.fsdecode(b"\xff'%\n.bmp"), 1)
    (bad := folder / os.fsdecode(b"\xfe.jpg")).write_bytes(b"junk")
    for added in (1, 0):
        with ch.Index(tmp_path / os.fsdecode(b"index\xe9")) as index:
            report = index.update(folder)
            assert (report.added, list(report.failed)) == (added, [str(bad)])
            assert index.search(good)[0].id == good
    with ch.Index(index.path) as index:
        assert index.move(folder, folder.rename(tmp_path / os.fsdecode(b"\xe9t\xe9"))) == 1
        assert counts(index.update(tmp_path / os.fsdecode(b"\xe9t\xe9"))) == (0, 0, 0, 1)


def test_the_index_may_live_among_the_photos(folder, expected):
    with ch.Index(folder / "photos.colorhist") as index:
        assert [counts(index.update(folder)) for _ in "12"] == [(6, 0, 0, 0), (0, 0, 0, 0)]


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_keeps_what_was_read(tmp_path, folder, expected, threads):
    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    with ch.Index(tmp_path / "index") as index:
        with pytest.raises(KeyboardInterrupt):
            index.update(folder, threads=threads, progress=interrupt)
        assert index.update(folder) == (2, 0, 0, 4, {})
        assert contents(index) == expected


def test_touching_a_bad_file_has_it_tried_again(index, folder, monkeypatch):
    def fail(path):
        raise ch.ImageError("a decoder's mistake")

    path = write(folder / "new.bmp", 10)
    with monkeypatch.context() as patch:
        watch_decoding(patch, before=fail)
        index.update(folder)
    assert list(index.update(folder).failed) == [path]
    os.utime(path, (1, 1))
    assert counts(index.update(folder)) == (1, 0, 0, 0)


def test_previews_are_read_once_and_refined_once(folder, expected, monkeypatch):
    def describe(path, previews):
        calls.append(previews)
        if previews and "trip" in path:
            return wrap_descriptor(described(99)._described.with_facts(32, 24, True))
        return describe_file(path)

    calls, index = [], ch.Index()
    monkeypatch.setattr("colorhist.index.sync.worker.describe_file", describe)
    assert [counts(index.update(folder, previews=True)) for _ in "12"] == [(6, 0, 0, 0), (0,) * 4]
    assert [is_provisional(index[id]) for id in index] == [False] * 3 + [True] * 3
    # A renamed file is known by its contents, but a preview must not pass for the photo.
    (folder / "trip").rename(folder / "holiday")
    assert counts(index.update(folder, previews=True)) == (3, 0, 3, 0)
    (folder / "holiday" / "0003.bmp").rename(folder / "holiday" / "3.bmp")
    assert counts(index.update(folder)) == (1, 2, 1, 0)
    assert list(contents(index).values()) == list(map(described, [0, 1, 2, 4, 5, 3]))
    assert counts(index.update(folder, previews=True)) == counts(index.update(folder)) == (0,) * 4
    assert calls == [True] * 6 + [False] * 3


@pytest.fixture
def lenient_drive(monkeypatch):
    """Makes links act as the other spellings of a name do on exFAT or macOS."""
    listdir = os.listdir
    monkeypatch.setattr("os.path.realpath", os.path.abspath)
    monkeypatch.setattr(
        "os.listdir", lambda path: [n for n in listdir(path) if not Path(path, n).is_symlink()]
    )


SPELLINGS = [("Pictures", "pictures"), ("caf\xe9", "cafe\u0301"), ("Stra\xdfe", "sTRA\xdfE")]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a drive that keeps case")


@linux_only
@pytest.mark.parametrize(("name", "other"), SPELLINGS)
def test_a_drive_that_ignores_spelling(tmp_path, lenient_drive, name, other):
    expected, index = fill(tmp_path / name / "trip", [0, 1]), ch.Index()
    for spelling in {other, other.swapcase()}:
        (tmp_path / spelling).symlink_to(name)
    assert counts(index.update(tmp_path / other)) == (2, 0, 0, 0)
    assert counts(index.update(tmp_path / name)) == (0, 0, 0, 0)
    assert contents(index) == expected
    assert list(index.ids(tmp_path / other)) == list(expected)
    (tmp_path / name / "trip" / "0000.BMP").symlink_to("0000.bmp")
    assert index[tmp_path / other / "trip" / "0000.BMP"] == described(0)


@linux_only
@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize(("name", "other"), SPELLINGS)
def test_twins_heal_but_namesakes_stay(tmp_path, lenient_drive, monkeypatch, name, other, both):
    expected, index = fill(tmp_path / name / "trip", [0, 1]), ch.Index()
    shutil.copytree(tmp_path / name, tmp_path / other)
    for folder in [other, name][: 1 + both]:
        assert counts(index.update(tmp_path / folder)) == (2, 0, 0, 0)
    shutil.rmtree(tmp_path / other)
    for spelling in {other, other.swapcase()}:
        (tmp_path / spelling).symlink_to(name)
    decoded = watch_decoding(monkeypatch)
    assert counts(index.update(tmp_path / other)) == (0 if both else 2, 0, 2, 0)
    assert (contents(index), decoded) == (expected, [])


@pytest.mark.skipif(os.name != "nt", reason="needs Windows")
@pytest.mark.parametrize("first", [0, 1])
def test_a_long_path_prefix_is_the_same_folder(folder, expected, first):
    index, paths = ch.Index(), [str(folder), f"\\\\?\\{folder}"]
    assert [index.update(paths[n]).added for n in (first, 1 - first)] == [6, 0]
    assert [len(list(index.ids(path))) for path in paths] == [6, 6]


@needs_links
def test_work_grows_no_faster_than_depth(tmp_path, monkeypatch):
    def counting(function):
        return lambda *arguments, **options: calls.append(1) or function(*arguments, **options)

    depth, calls, index = 100, [], ch.Index()
    for n in range(1, depth + 1):
        write(deepest := tmp_path.joinpath("real", *"d" * n, "a.bmp"), 0)
    (tmp_path / "link").symlink_to("real")
    for name in ("stat", "lstat"):
        monkeypatch.setattr(os, name, counting(getattr(os, name)))
    assert index.update(tmp_path / "real").added == depth
    assert index.update(tmp_path.joinpath("link", *"d" * depth)).unchanged == 1
    assert deepest in index
    assert len(calls) < 30 * depth
