"""Finds files and folders in an index, however the caller spells their paths."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from colorhist._support.arguments import wrong_type
from colorhist._support.spelling import as_listed, extended, is_link, listed_name, plain
from colorhist.errors import ArgumentError
from colorhist.index.keys import folder_prefix, key_text, text_key, to_id
from colorhist.index.storage.snapshot import Places, Snapshot


def path_argument(value: object, name: str) -> str:
    """`value` as an absolute path, with its links as they are."""
    if not isinstance(value, str | bytes | os.PathLike):
        raise wrong_type(name, "a path", value)
    path = os.fsdecode(value)
    with suppress(UnicodeEncodeError, FileNotFoundError):  # the working folder may be gone
        if path and b"\0" not in os.fsencode(path):
            return str(Path(path).absolute())
    raise ArgumentError(f"{name} must be a usable path, not {path!r}")


def spelling(snapshot: Snapshot, folder: str) -> str:
    """The path by which the index knows a folder; for a new folder, its true path.

    The two differ if a walk came to the folder through a link, or a link has since taken its place.
    """
    paths = list(_resolutions(folder))
    # Lazily, since a path that is spelled as it was indexed needs no folder listed.
    for path in chain(paths, map(as_listed, paths)):
        forms = (path, plain(path), extended(plain(path))) if os.name == "nt" else (path,)
        for form in forms:
            if snapshot.has_under(folder_prefix(form)):
                return form
    return as_listed(paths[0])


def _resolutions(folder: str) -> Iterator[str]:
    """A path with all of its links resolved, then with all but the last, and so on."""
    yield (real := os.path.realpath(folder))
    if real != folder:
        head = str(Path(folder).absolute())
        rest: list[str] = []
        while (name := os.path.basename(head)) not in ("", os.pardir):
            rest.insert(0, name)
            link, head = head, os.path.dirname(head)
            with suppress(OSError):
                if is_link(os.lstat(link)):
                    yield os.path.join(os.path.realpath(head), *rest)


def prefix_argument(snapshot: Snapshot, folder: object) -> bytes:
    """The prefix of the keys under the argument `folder`, which is empty for None."""
    if folder is None:
        return b""
    return folder_prefix(spelling(snapshot, path_argument(folder, "folder")))


def locate(snapshot: Snapshot, keys: Sequence[bytes]) -> tuple[Places, dict[int, bytes]]:
    """The places of `keys`, and by position the true keys of any that are other paths to a file."""
    places = snapshot.find(keys)
    if not snapshot.has_files:
        return places, {}

    @cache
    def find_folder(folder: str) -> tuple[bytes, bool]:
        prefix = folder_prefix(spelling(snapshot, folder))
        return prefix, snapshot.has_under(prefix)

    listdir = cache(lambda folder: set(os.listdir(folder)))
    others = {}
    for position in np.flatnonzero(~places.found()).tolist():
        if isinstance(path := to_id(keys[position]), str):
            folder, name = os.path.split(path)
            with suppress(OSError, ValueError):  # not every id is a path
                prefix, is_known = find_folder(folder)
                if is_known:
                    others[position] = prefix + text_key(name)
    _find_others(snapshot, others, places)
    for position in [position for position in others if places.parts[position] < 0]:
        folder, name = os.path.split(key_text(others[position]))
        others[position] = text_key(os.path.join(folder, listed_name(folder, name, listdir)))
    _find_others(snapshot, others, places)
    return places, {
        position: key for position, key in others.items() if places.parts[position] >= 0
    }


def _find_others(snapshot: Snapshot, others: dict[int, bytes], places: Places) -> None:
    if asked := [position for position in others if places.parts[position] < 0]:
        places.parts[asked], places.rows[asked] = snapshot.find([others[at] for at in asked])


def mount_points(folders: Iterable[str]) -> Iterator[str]:
    """Where the drive that holds each folder is mounted."""
    # Each `ismount` resolves its whole path, so devices are compared up to the likely place.
    device = cache(_device)
    mounts: dict[str, str] = {}
    for path in map(os.path.normpath, folders):
        below = []
        while path not in mounts:
            below.append(path)
            parent = os.path.dirname(path)
            if parent == path or device(path) not in (None, device(parent)):
                mounts[path] = _mount_point(path)
            else:
                path = parent
        mounts.update(dict.fromkeys(below, mounts[path]))
        yield mounts[path]


def _device(path: str) -> int | None:
    try:
        return os.stat(path).st_dev
    except OSError:
        return None


def _mount_point(folder: str) -> str:
    path = os.path.realpath(folder)
    while not os.path.ismount(path) and (parent := os.path.dirname(path)) != path:
        path = parent
    return path


def is_mounted(mount: str) -> bool:
    """Whether a drive is there. Windows calls any drive letter a mount point."""
    return os.path.ismount(mount) and os.path.isdir(mount)
