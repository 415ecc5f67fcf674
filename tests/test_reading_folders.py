"""Folder walks find every photo once, and nothing else."""

import os
import stat
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from colorhist.errors import ImageError
from image_files import png, scene
from internals import extended, find_images, plain

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and any file name")


def make(root, *names, data=None):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(png(scene(2, 2)) if data is None else data)


def found(root, **options):
    return [Path(entry).relative_to(root).as_posix() for entry in find_images(root, **options)]


def test_order_and_suffixes(tmp_path):
    names = ["B.JPG", "a.png", "no_suffix", "phone.HEIC", "raw.NEF", "scan.001"]
    names += ["sub/deep/c.webp", "sub.jpg/d.tiff"]
    make(tmp_path, *reversed(names))
    make(tmp_path, "README", "notes.txt", "a.xmp", "clip.mov", "jpg", data=b"text")
    assert found(tmp_path) == names


def test_hidden_files_and_system_folders(tmp_path):
    root = tmp_path / ".hidden root"
    make(root, "a.jpg", "._a.jpg", ".b.jpg", ".cache/c.jpg", "@eaDir/a.jpg/thumb.jpg")
    make(root, "$Recycle.Bin/a.jpg", "old/$RECYCLE.BIN/a.jpg", "#snapshot/monday/a.jpg")
    assert found(root) == ["a.jpg"]


@posix
def test_links_are_followed_once_and_never_upward(tmp_path):
    make(tmp_path, "photos/real/a.jpg", "elsewhere/b.jpg", "private/c.jpg")
    root = tmp_path / "photos"
    for link, target in {
        "alias": "real",
        "more": "../elsewhere",
        "real/loop": "..",
        "up": "..",
    }.items():
        (root / link).symlink_to(target)
    assert found(root) == ["real/a.jpg", "more/b.jpg"]


@posix
def test_pipes_are_skipped_and_broken_links_reported(tmp_path):
    for name in ("pipe", "pipe.jpg"):
        os.mkfifo(tmp_path / name)
    for link, target in {"drive": "unplugged", "gone.txt": "x", "self.jpg": "self.jpg"}.items():
        (tmp_path / link).symlink_to(target)
    reported = []
    assert found(tmp_path, on_error=lambda path, _: reported.append(Path(path).name)) == []
    assert reported == ["drive", "self.jpg"]
    assert found(tmp_path) == []


def test_an_unreadable_subfolder(tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    make(tmp_path, "locked/a.jpg", "open/b.jpg")
    monkeypatch.setattr(os, "scandir", scandir)
    reported = {}
    assert found(tmp_path, on_error=reported.__setitem__) == ["open/b.jpg"]
    assert reported[str(tmp_path / "locked")].reason == "permission denied"
    with pytest.raises(ImageError, match="locked"):
        found(tmp_path)


def test_a_missing_folder_always_raises(tmp_path):
    with pytest.raises(FileNotFoundError, match="gone"):
        found(tmp_path / "gone", on_error=print)


def pretend(monkeypatch, change):
    """Has every folder's status take on the fields that `change(name)` gives."""

    def altered(path, status):
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | change(os.path.basename(path)))

    @contextmanager
    def scandir(path, real=os.scandir):
        with real(path) as listing:
            entries = {Mock(wraps=entry, path=entry.path): entry for entry in listing}
        for mock, entry in entries.items():
            mock.name, mock.stat.return_value = entry.name, altered(entry, entry.stat())
        yield list(entries)

    monkeypatch.setattr(os, "scandir", scandir)
    monkeypatch.setattr(os, "stat", lambda p, real=os.stat, **more: altered(p, real(p, **more)))


def test_folders_that_share_an_inode_number(tmp_path, monkeypatch):
    make(tmp_path, "one/a.jpg", "two/b.jpg")
    with monkeypatch.context() as patch:
        pretend(patch, lambda _: {"st_ino": 256})
        assert [entry.name for entry in find_images(tmp_path)] == ["a.jpg", "b.jpg"]


@pytest.mark.parametrize(
    "mark", [{"st_file_attributes": stat.FILE_ATTRIBUTE_HIDDEN}, {"st_flags": stat.UF_HIDDEN}]
)
def test_folders_that_are_hidden_by_an_attribute(tmp_path, monkeypatch, mark):
    make(tmp_path, "AppData/a.jpg", "Pictures/b.jpg")
    with monkeypatch.context() as patch:
        pretend(patch, lambda name: mark if name == "AppData" else {})
        assert [entry.name for entry in find_images(tmp_path)] == ["b.jpg"]
        assert [entry.name for entry in find_images(tmp_path / "AppData")] == ["a.jpg"]


@pytest.mark.parametrize(
    ("short", "long"), [(r"C:\x", r"\\?\C:\x"), (r"\\nas\a\x", r"\\?\UNC\nas\a\x")]
)
def test_long_paths_on_windows(short, long):
    assert (plain(long), plain(short), extended(short)) == (short, short, long)
