"""The part of an index that is on show. Only this module turns a request's text into a file."""

from __future__ import annotations

import base64
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import PurePath
from typing import Any, NamedTuple, TypeVar

import numpy as np

import colorhist as ch
from colorhist import _core
from colorhist._descriptor import COLUMNS, wrap_descriptor
from colorhist.display.text import printable
from colorhist.index.keys import Id, folder_prefix, key_text, to_id, to_keys
from colorhist.index.paths import prefix_argument
from colorhist.index.storage.snapshot import Snapshot
from colorhist.index.sync.records import is_indexed
from colorhist.web import schemas

T = TypeVar("T")


class Entry(NamedTuple):
    """An image that a request has named."""

    key: str
    id: Id
    descriptor: ch.Descriptor
    source: str | bytes | None = None
    """A file's path or contents, if there are any pixels to read."""
    palette: ch.Histogram | None = None
    """That of the original, if `source` is only a copy."""

    def summary(self) -> schemas.Image:
        """What a grid needs to know."""
        descriptor = self.descriptor
        width, height = descriptor.size or (None, None)
        return {
            "id": self.id,
            "key": self.key,
            "name": printable(os.path.basename(str(self.id)) or self.id),
            "width": width,
            "height": height,
            "color": f"#{descriptor.histogram.rgb[:1].tobytes().hex()}",
            "version": zlib.crc32(descriptor.to_bytes()),
        }


class Library:
    """An index, or what it has under one folder. Requests name its images and folders by keys.

    A key is an id in base64, since a URL could neither tell 1 from "1" nor hold every file name.
    """

    def __init__(self, index: ch.Index, folder: str | os.PathLike[str] | None) -> None:
        self.index = index
        self._prefix = prefix_argument(self._snapshot(), folder)
        self._root = os.path.normpath(key_text(self._prefix)) if self._prefix else None
        self._remembered: dict[str, tuple[object, Any]] = {}

    def _snapshot(self) -> Snapshot:
        return self.index._store.snapshot()

    @property
    def name(self) -> str:
        """A title for the page."""
        place = self._root or self.index.path
        return printable(os.path.basename(place) or place) if place else "Library"

    def version(self) -> int:
        """A number that changes with any entry."""
        return zlib.crc32(repr(self._snapshot().state).encode())

    def entry(self, key: str) -> Entry:
        """The image with this key, and its file if it has one."""
        raw, snapshot = self._decoded(key), self._snapshot()
        descriptor = None if raw is None else snapshot.descriptor(snapshot.find([raw]))
        if raw is None or descriptor is None:
            raise ch.UnknownIdError("that picture is not in the library")
        return Entry(key, to_id(raw), descriptor, self.files([key]).get(key))

    def files(self, keys: Iterable[str]) -> dict[str, str]:
        """The paths of those images that `update` has read. No other file may be opened."""
        raws = {key: raw for key in keys if (raw := self._decoded(key)) is not None}
        return self.index._store.catalog.read(
            lambda database: {
                key: key_text(raw) for key, raw in raws.items() if is_indexed(database, raw)
            }
        )

    def summaries(self, ids: Iterable[Id]) -> dict[Id, schemas.Image]:
        """The summary of each id, but for any that an update has removed in the meantime."""
        snapshot, ids = self._snapshot(), list(ids)
        raws = to_keys(ids, "ids")
        places, found = snapshot.find(raws), {}
        for part, rows in places.by_part():
            # All rows at once and without checksums: any bytes are safe, and these only size tiles.
            columns = snapshot.parts[part].segment.columns
            table = np.hstack([columns[name][rows] for name in COLUMNS])
            for at, row in zip(np.flatnonzero(places.parts == part).tolist(), table, strict=True):
                descriptor = wrap_descriptor(
                    _core.Descriptor(_core.DESCRIPTOR_VERSION, row.tobytes())
                )
                found[at] = Entry(_encoded(raws[at]), ids[at], descriptor).summary()
        return {ids[at]: found[at] for at in sorted(found)}

    def folder(self, key: str | None) -> str | None:
        """The folder with this key, or the whole library, as a search takes it."""
        if key is None:
            return self._root
        raw = self._decoded(key)
        if raw and raw.endswith(os.sep.encode()) and self._snapshot().has_under(raw):
            with suppress(UnicodeDecodeError):  # the key of an integer may end that way too
                if os.path.isabs(path := key_text(raw)) and os.pardir not in PurePath(path).parts:
                    return path
        raise ch.UnknownIdError("that folder is not in the library")

    def trail(self, folder: str | None) -> list[schemas.Folder]:
        """The folders on the way from the top of the library down to `folder`."""
        parts = PurePath(folder or "").parts
        return [_folder(parts[: end + 1]) for end in range(len(self._top()), len(parts))]

    def subfolders(self, folder: str | None, counts: Mapping[str, int]) -> list[schemas.Subfolder]:
        """The folders directly in `folder`, with the sums of `counts` at any depth below them."""
        depth = len(PurePath(folder).parts if folder else self._top())
        sums: Counter[tuple[str, ...]] = Counter()
        for path, count in counts.items():
            if len(parts := PurePath(path).parts) > depth and os.path.isabs(path):
                sums[parts[: depth + 1]] += count
        return [{**_folder(parts), "count": sums[parts]} for parts in sorted(sums)]

    def relative(self, path: Id) -> str:
        """A path from the top of the library, as text."""
        parts, top = PurePath(str(path)).parts, self._top()
        is_below = len(parts) > len(top) > 0 and parts[: len(top)] == top
        return printable(PurePath(*parts[len(top) :]) if is_below else path)

    def duplicates(self) -> list[list[Id]]:
        """The groups of copies. Finding them takes long enough to do it once for each version."""
        return self._remember("groups", lambda: self.index.duplicates(folder=self._root).groups)

    def _top(self) -> tuple[str, ...]:
        def shared() -> tuple[str, ...]:
            paths = [PurePath(path).parts for path in self.index.folders() if os.path.isabs(path)]
            levels = zip(*paths, strict=False)
            return tuple(names[0] for names in takewhile(lambda all: len({*all}) == 1, levels))

        return PurePath(self._root).parts if self._root else self._remember("top", shared)

    def _remember(self, name: str, compute: Callable[[], T]) -> T:
        state = self._snapshot().state
        if name not in self._remembered or self._remembered[name][0] != state:
            self._remembered[name] = state, compute()
        value: T = self._remembered[name][1]
        return value

    def _decoded(self, key: str) -> bytes | None:
        """The index's own key, or None if it is malformed or outside the library."""
        try:
            raw = base64.urlsafe_b64decode(key.strip("=") + "==")
        except ValueError:
            return None
        return raw if raw.startswith(self._prefix) and _encoded(raw) == key else None


def _encoded(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=") or "="  # "" is an id too


def _folder(parts: tuple[str, ...]) -> schemas.Folder:
    return {"key": _encoded(folder_prefix(os.path.join(*parts))), "name": printable(parts[-1])}
