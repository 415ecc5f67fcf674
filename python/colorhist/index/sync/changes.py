"""Compares a folder with the catalog, without reading any image."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import groupby
from pathlib import PurePath
from typing import Any, TypeAlias

from colorhist._support.spelling import as_listed, folded, plain
from colorhist.errors import Error
from colorhist.index.keys import folder_prefix, key_text, text_key
from colorhist.index.paths import is_mounted, mount_points
from colorhist.index.storage.catalog import Database
from colorhist.index.storage.writer import Writer
from colorhist.index.sync import records
from colorhist.index.sync.stamps import Stamp, stamper
from colorhist.reading.failures import failure
from colorhist.reading.folders import find_images, is_hidden

_Entries: TypeAlias = list[os.DirEntry[str]]
_Stamps: TypeAlias = dict[bytes, Stamp]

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
        self._unreachable: set[str] = set()
        self._mounts = store.catalog.read(records.all_mounts)
        self._is_mounted, self._is_hidden = cache(is_mounted), cache(_is_hidden)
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
        missing: list[tuple[bytes, str, list[bytes]]] = []
        unmatched = dict(self._known_folders())  # those that have shown none of their known files
        for folder, entries, known in self._folders(progress):
            prefix = text_key(folder)
            count = len(known)
            self._compare(folder, entries, known)
            if len(known) < count:
                unmatched.pop(prefix, None)
                if known:
                    missing.append((prefix, folder, list(known)))
        for prefix, folder in unmatched.items():
            if not self._is_away(prefix, folder):
                names = list(self._store.catalog.read(records.stamps_in, prefix))
                missing.append((prefix, folder, names))
        for prefix, folder, names in missing:
            if not (self._unreachable and self._unreachable.intersection(self._up_from(folder))):
                self.gone += (
                    prefix + name
                    for name in names
                    if folder + key_text(name) not in self._unreachable
                )

    def _known_folders(self) -> Iterator[tuple[bytes, str]]:
        """The catalog's folders under the root, each with the path that the walk has for it.

        That differs if the root was once indexed by another spelling. The walk then meets none of
        those files, so their entries go.
        """
        root = os.path.join(self._root, "")
        prefix, loosely, depth = text_key(root), folded(root), plain(root).count(os.sep)

        @cache
        def is_root(path: str) -> bool:
            return PurePath(as_listed(path)) == PurePath(plain(self._root))

        for key in self._mounts:
            if key.startswith(prefix):
                yield key, key_text(key)
            elif folded(folder := key_text(key)).startswith(loosely):
                *top, rest = plain(folder).split(os.sep, depth)
                if is_root(os.sep.join(top) + os.sep):
                    yield key, root + rest

    def _up_from(self, folder: str) -> Iterator[str]:
        """A folder below the root, and those between the two."""
        end = len(folder)
        while (end := folder.rfind(os.sep, 0, end)) > len(self._root):
            yield folder[:end]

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
        prefix, bad, stamp = text_key(folder), self._bad, stamper(folder)
        for entry in entries:
            name = text_key(entry.name)
            before = known.pop(name, None)
            try:
                if before is None or before != stamp(entry):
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
        self._unreachable.add(path)

    def _is_away(self, prefix: bytes, folder: str) -> bool:
        """Whether a folder that showed none of its files may have them all the same."""
        if os.path.isdir(folder) and any(map(self._is_hidden, self._up_from(folder))):
            return True  # hidden from this walk, and indexed by one of its own
        if not self._is_mounted(mount := self._mounts[prefix]):
            place = mount if PurePath(mount).is_relative_to(self._root) else self._root
            why = f"no drive is mounted at {mount!r}, as when it is unplugged"
        elif self._blank_drive and PurePath(mount) in PurePath(self._blank_drive).parents:
            place, why = self._root, "the folder is empty, and on another drive than it was"
        else:
            return False
        if not self._store.snapshot().has_under(prefix):
            return False
        self.failed.setdefault(place, f"{why}, so {_KEPT}")
        return True

    @cached_property
    def _blank_drive(self) -> str | None:
        """The mount point of the root, if the root is empty."""
        with suppress(OSError), os.scandir(self._root) as entries:
            if next(entries, None) is None:
                return next(mount_points([self._root]))
        return None


def _is_hidden(folder: str) -> bool:
    try:
        return is_hidden(os.path.basename(folder), os.lstat(folder))
    except OSError:
        return False
