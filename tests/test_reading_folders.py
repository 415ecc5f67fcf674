"""Folder walks find every photo once, and nothing else."""

import os
from pathlib import Path

import pytest

from colorhist.errors import ImageError
from image_files import png, scene
from internals import find_images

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
