"""Finds files and folders in an index, however the caller spells their paths."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from colorhist._support.arguments import wrong_type
from colorhist.errors import ArgumentError
from colorhist.index.keys import folder_prefix, text_key, to_id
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
    """The path by which the index knows a folder; for a new folder, its real path.

    The two differ if a walk came to the folder through a link, or a link has since taken its place.
    """
    real = os.path.realpath(folder)
    if real != folder:
        path = Path(folder).absolute()
        for parent in (path, *path.parents):
            rest = path.relative_to(parent)
            if os.pardir in rest.parts:
                break
            candidate = str(os.path.realpath(parent) / rest)
            if snapshot.has_under(folder_prefix(candidate)):
                return candidate
    return real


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
    def prefix(folder: str) -> bytes:
        return folder_prefix(spelling(snapshot, folder))

    others = {}
    for position in np.flatnonzero(~places.found()).tolist():
        if isinstance(path := to_id(keys[position]), str):
            folder, name = os.path.split(path)
            with suppress(OSError, ValueError):  # not every id is a path
                others[position] = prefix(folder) + text_key(name)
    if others:
        asked = list(others)
        places.parts[asked], places.rows[asked] = snapshot.find(list(others.values()))
    return places, {
        position: key for position, key in others.items() if places.parts[position] >= 0
    }


def mount_point(folder: str) -> str:
    """Where the drive that holds `folder` is mounted."""
    path = os.path.realpath(folder)
    while not os.path.ismount(path) and (parent := os.path.dirname(path)) != path:
        path = parent
    return path


def is_mounted(mount: str) -> bool:
    """Whether a drive is there. Windows calls any drive letter a mount point."""
    return os.path.ismount(mount) and os.path.isdir(mount)
