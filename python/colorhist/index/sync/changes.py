"""Compares a folder with the catalog, without reading any image."""

import os
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import PurePath
from typing import Any, TypeAlias

from colorhist.errors import Error
from colorhist.index.keys import folder_prefix, key_text, text_key
from colorhist.index.paths import is_mounted
from colorhist.index.storage.catalog import Database
from colorhist.index.storage.writer import Writer
from colorhist.index.sync import records
from colorhist.reading import find_images
from colorhist.reading.failures import failure

_Entries: TypeAlias = list[os.DirEntry[str]]
_Stamps: TypeAlias = dict[bytes, records.Stamp]

_KEPT = "its entries are kept; if they are gone for good, remove them from the index"
_LOOKED_UP_AT_ONCE = 256


def reason(error: Error) -> str:
    """Why a file could not be read, without its name, as text that any terminal or table takes."""
    return str(getattr(error, "reason", error)).encode(errors="backslashreplace").decode()


class Changes:
    """What has changed under `root`. When in doubt whether a file is gone, it is not."""

    def __init__(
        self, writer: Writer, root: str, quality: int, progress: Callable[[int, None], object]
    ) -> None:
        store = writer.store
        self._store, self._root, self._quality = store, root, quality
        self.failed: dict[str, str] = {}
        """By path, the reasons for known bad files and for what cannot be reached now."""
        self.gone: list[bytes] = []
        self.unchanged = 0
        self.to_read = 0
        # For each folder, its names in one string: a tenth of the memory of a list of paths.
        self._to_read: list[tuple[str, str]] = []
        self._mounts = store.catalog.read(records.mounts_under, folder_prefix(root))
        self._bad = store.catalog.read(records.failures_under, folder_prefix(root))
        if self._bad:
            writer.change(records.retry_failures)
        self._walk(progress)

    def paths(self) -> Iterator[str]:
        """The `to_read` files that are new, or may have changed."""
        for folder, names in self._to_read:
            for name in names.split("\0"):
                yield folder + name

    def _walk(self, progress: Callable[[int, None], object]) -> None:
        missing: dict[bytes, list[bytes]] = {}
        unmatched = set(self._mounts)  # folders that have shown none of their known files
        for folder, entries, known in self._folders(progress):
            prefix = text_key(folder)
            count = len(known)
            self._compare(folder, entries, known)
            if len(known) < count:
                unmatched.discard(prefix)
                if known:
                    missing[prefix] = list(known)
        unreadable = set(self.failed)
        for prefix in unmatched:
            if not self._is_away(prefix):
                missing[prefix] = list(self._store.catalog.read(records.stamps_in, prefix))
        for prefix, names in missing.items():
            path = PurePath(key_text(prefix))
            if unreadable.isdisjoint(map(str, (path, *path.parents))):
                keys = (prefix + name for name in names)
                self.gone += (key for key in keys if key_text(key) not in unreadable)

    def _folders(
        self, progress: Callable[[int, None], object]
    ) -> Iterator[tuple[str, _Entries, _Stamps]]:
        """Each folder, with its images and the catalog's. Small ones share a transaction."""

        def look_up(database: Database, batch: list[tuple[str, _Entries]]) -> list[Any]:
            return [
                (folder, entries, records.stamps_in(database, text_key(folder), self._quality))
                for folder, entries in batch
            ]

        progress(0, None)
        batch, seen, reported = [], 0, 0
        found = find_images(self._root, on_error=self._fail)
        for folder, group in groupby(found, lambda entry: entry.path[: -len(entry.name)]):
            batch.append((folder, entries := list(group)))
            if (seen := seen + len(entries)) >= reported + _LOOKED_UP_AT_ONCE:
                yield from self._store.catalog.read(look_up, batch)
                progress(seen, None)
                batch, reported = [], seen
        yield from self._store.catalog.read(look_up, batch)

    def _compare(self, folder: str, entries: _Entries, known: _Stamps) -> None:
        """Sorts the files of one folder, and takes those that are still there out of `known`."""
        names = []
        prefix, bad, stamp = text_key(folder), self._bad, records.stamp
        for entry in entries:
            name = text_key(entry.name)
            before = known.pop(name, None)
            try:
                if before is None or before != stamp(entry.stat()):
                    names.append(entry.name)
                elif bad and prefix + name in bad:
                    self.failed[entry.path] = bad[prefix + name]
                else:
                    self.unchanged += 1
            except OSError as cause:
                self._fail(entry.path, failure(repr(entry.path), cause))
        if names:
            self._to_read.append((folder, "\0".join(names)))
            self.to_read += len(names)

    def _fail(self, path: str, error: Error) -> None:
        self.failed[path] = reason(error)

    def _is_away(self, prefix: bytes) -> bool:
        """Whether a folder that showed none of its files may have them all the same."""
        folder, mount = key_text(prefix), self._mounts[prefix]
        below_root = folder[len(os.path.join(self._root, "")) - 1 :]
        if os.sep + "." in below_root and os.path.isdir(folder):
            return True  # hidden from this walk, and indexed by one of its own
        if not is_mounted(mount):
            place = mount if PurePath(mount).is_relative_to(self._root) else self._root
            why = f"no drive is mounted at {mount!r}"
        elif _is_empty(self._root):
            place, why = self._root, "the folder is empty, as when its drive is unplugged"
        else:
            return False
        if not self._store.snapshot().has_under(prefix):
            return False
        self.failed.setdefault(place, f"{why}, so {_KEPT}")
        return True


def _is_empty(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except OSError:
        return True
