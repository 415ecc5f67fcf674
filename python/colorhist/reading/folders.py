"""Finds the image files under a folder."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter

from colorhist._support.spelling import is_link, plain, true_path
from colorhist.errors import Error
from colorhist.reading.failures import failure
from colorhist.reading.formats.table import HEAD_SIZE, IMAGE_SUFFIXES, NOT_IMAGES, identify

# Thumbnail caches, trash and snapshots that systems and network drives keep among photos.
# fmt: off
_SYSTEM_FOLDERS = frozenset((
    "@eadir", "#recycle", "@recycle", "$recycle.bin", "system volume information", "__macosx",
    "#snapshot", "~snapshot", "@recently-snapshot",
))
# fmt: on


def find_images(
    folder: str | os.PathLike[str], *, on_error: Callable[[str, Error], object] | None = None
) -> Iterator[os.DirEntry[str]]:
    """The image files under `folder`: each folder's files by name, then its subfolders by name.

    A file counts by its suffix, or by its first bytes if it has no real suffix. Hidden names and
    folders are skipped. Links are followed, and no folder is listed twice.

    An unreadable subfolder goes to `on_error(path, error)`, or raises if there is none. So that
    an unplugged drive is not taken for deleted photos, `on_error` also hears of broken links. An
    unreadable `folder` always raises.
    """
    root = os.fspath(folder)
    # Folders are told apart by their true paths. Inode numbers repeat on some network drives.
    pending = [(root, true_root := _true_folder(root))]
    links: deque[tuple[str, str]] = deque()
    visited: set[str] = set()
    while pending or links:
        # Links wait for the real folders, so that a photo is listed under its real path.
        path, true = pending.pop() if pending else links.popleft()
        if true in visited:
            continue
        visited.add(true)
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as cause:
            if on_error is None or path == root:
                raise failure(repr(path), cause) from cause
            on_error(path, failure(repr(path), cause))
            continue
        subfolders = []
        for entry in entries:
            name = entry.name
            if name[0] == ".":
                continue
            stem, _, suffix = name.rpartition(".")
            named_image = stem and suffix.lower() in IMAGE_SUFFIXES
            try:
                if entry.is_file():
                    if named_image or (_says_nothing(stem, suffix) and _starts_as_image(entry)):
                        yield entry
                elif entry.is_dir():
                    status = entry.stat(follow_symlinks=False)
                    if name.lower() in _SYSTEM_FOLDERS or is_hidden(name, status):
                        continue
                    if not is_link(status):
                        subfolders.append((entry.path, true + name + os.sep))
                    elif not true_root.startswith(target := _true_folder(entry.path)):
                        links.append((entry.path, target))  # one back up would lead out of `folder`
                elif named_image or not stem:
                    entry.stat()  # fails for a broken link
            except OSError as cause:
                if on_error is not None:
                    on_error(entry.path, failure(repr(entry.path), cause))
        pending.extend(reversed(subfolders))


def is_hidden(name: str, status: os.stat_result) -> bool:
    """Whether a folder is hidden by its name, or by an attribute on Windows or macOS."""
    return bool(
        name.startswith(".")
        or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        or getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    )


def _true_folder(path: str) -> str:
    return os.path.join(plain(true_path(path)), "")


def _says_nothing(stem: str, suffix: str) -> bool:
    """Whether a name has no real suffix: "4f9a", "scan.001", "a.jpg?w=300"."""
    return not stem or suffix.isdigit() or not suffix.isalnum()


def _starts_as_image(entry: os.DirEntry[str]) -> bool:
    with open(entry, "rb", buffering=0) as file:
        return identify(file.read(HEAD_SIZE)) not in NOT_IMAGES
