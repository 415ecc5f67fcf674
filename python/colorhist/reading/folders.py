"""Finds the image files under a folder."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter

from colorhist.errors import Error
from colorhist.reading.failures import failure
from colorhist.reading.formats.table import HEAD_SIZE, IMAGE_SUFFIXES, NOT_IMAGES, identify

# Thumbnail caches and trash that systems and network drives keep among photos.
_SYSTEM_FOLDERS = frozenset(
    ("@eaDir", "#recycle", "@Recycle", "$RECYCLE.BIN", "System Volume Information", "__MACOSX")
)


def find_images(
    folder: str | os.PathLike[str], *, on_error: Callable[[str, Error], object] | None = None
) -> Iterator[os.DirEntry[str]]:
    """The image files under `folder`: each folder's files by name, then its subfolders by name.

    A file counts by its suffix, or by its first bytes if it has no real suffix. Hidden names are
    skipped. Links are followed, and no folder is listed twice.

    An unreadable subfolder goes to `on_error(path, error)`, or raises if there is none. So that
    an unplugged drive is not taken for deleted photos, `on_error` also hears of broken links. An
    unreadable `folder` always raises.
    """
    root = os.fspath(folder)
    pending = [root]
    links: deque[str] = deque()
    visited: set[object] = set()
    while pending or links:
        # Links wait for the real folders, so that a photo is listed under its real path.
        path = pending.pop() if pending else links.popleft()
        try:
            entries = _list_once(path, visited)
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
                    if not entry.is_symlink():
                        if name not in _SYSTEM_FOLDERS:
                            subfolders.append(entry.path)
                    elif not _real_folder(root).startswith(_real_folder(entry.path)):
                        links.append(entry.path)  # a link back up would lead out of `folder`
                elif named_image or not stem:
                    entry.stat()  # fails for a broken link
            except OSError as cause:
                if on_error is not None:
                    on_error(entry.path, failure(repr(entry.path), cause))
        pending.extend(reversed(subfolders))


def _list_once(path: str, visited: set[object]) -> list[os.DirEntry[str]]:
    status = os.stat(path)
    identity = status.st_dev, status.st_ino or os.path.realpath(path)
    if identity in visited:
        return []
    visited.add(identity)
    with os.scandir(path) as listing:
        return sorted(listing, key=attrgetter("name"))


def _real_folder(path: str) -> str:
    return os.path.join(os.path.realpath(path), "")


def _says_nothing(stem: str, suffix: str) -> bool:
    """Whether a name has no real suffix: "4f9a", "scan.001", "a.jpg?w=300"."""
    return not stem or suffix.isdigit() or not suffix.isalnum()


def _starts_as_image(entry: os.DirEntry[str]) -> bool:
    with open(entry, "rb", buffering=0) as file:
        return identify(file.read(HEAD_SIZE)) not in NOT_IMAGES
