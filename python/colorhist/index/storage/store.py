"""Where an index's segments live, and how a reader gets a consistent view of them."""

import mmap
import os
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter

from colorhist.index.failures import damaged, explained
from colorhist.index.storage.catalog import Catalog, Database, get_meta, read_listing
from colorhist.index.storage.segment import (
    FILE_NAME,
    ColumnSource,
    Segment,
    SegmentInfo,
    new_info,
    write_segment,
)
from colorhist.index.storage.snapshot import Part, Snapshot

# As much as can be checked without making an index slow to open. The rest is checked as it is read.
_VERIFIED_ON_LOAD = 8 << 20


class Store:
    """A catalog and its segments, in the folder `path` or in memory."""

    def __init__(self, path: str | None, *, create: bool) -> None:
        self.path = path
        self.catalog = Catalog(path, create=create)
        self._memory: dict[str, mmap.mmap] = {}
        self._snapshot: Snapshot | None = None
        try:
            self.snapshot()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Lets go of all files and memory, once searches in other threads have ended."""
        self.catalog.close()
        self._snapshot, self._memory = None, {}

    def snapshot(self) -> Snapshot:
        """The last committed state, whichever process wrote it."""
        snapshot = self._snapshot
        if snapshot is None or snapshot.state != self.catalog.state():
            # A writer deletes segments only after a commit, which has to wait for this
            # transaction. Once mapped, they stay readable.
            known = {part.segment.info: part for part in snapshot.parts} if snapshot else {}
            snapshot = self._snapshot = self.catalog.read(self._load, known)
        for part in snapshot.parts:
            part.segment.check_size()
        return snapshot

    def verify(self) -> None:
        """Checks every page of the catalog and every byte of the segments."""
        if (verdict := self.catalog.read(_integrity)) != "ok":
            raise damaged(self.path, f"its catalog is inconsistent ({verdict!r})")
        for part in self.catalog.read(self._load, {}).parts:
            part.segment.verify()

    def _load(self, database: Database, known: dict[SegmentInfo, Part]) -> Snapshot:
        parts, fresh = [], []
        for info, removed in read_listing(database, self.path):
            part = known.get(info)
            if part is None:
                part = Part(Segment(info, self._map(info), self.path), removed)
                fresh.append(part.segment)
            parts.append(part if part.removed == removed else Part(part.segment, removed))
        budget = 0 if self.path is None else _VERIFIED_ON_LOAD
        for segment in sorted(fresh, key=attrgetter("size")):
            if (budget := budget - segment.size) >= 0:
                segment.verify()
        has_files = database.execute("SELECT 1 FROM folders LIMIT 1").fetchone() is not None
        return Snapshot(parts, get_meta(database, "state"), has_files)

    def _map(self, info: SegmentInfo) -> mmap.mmap:
        if self.path is None:
            return self._memory[info.name]
        try:
            with open(os.path.join(self.path, info.name), "rb", buffering=0) as file:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (FileNotFoundError, ValueError):
            raise damaged(self.path, f"{info.name} is missing or empty") from None

    def write(self, keys: Sequence[bytes], source: ColumnSource) -> SegmentInfo:
        """Makes a durable segment, which is an orphan until a commit lists it."""
        info = new_info(keys)
        with explained(self.path, "write to"):
            if self.path is None:
                data = self._memory[info.name] = mmap.mmap(-1, info.layout()[1])
                write_segment(data.write, info, keys, source)
                return info
            with open(os.path.join(self.path, info.name), "xb") as file:
                write_segment(file.write, info, keys, source)
                file.flush()
                os.fsync(file.fileno())
            _sync_folder(self.path)
            return info

    def sweep(self) -> None:
        """Deletes the segments that the catalog does not list. For the writer only."""
        listed = {part.segment.info.name for part in self.snapshot().parts}
        if self.path is None:
            self._memory = {name: self._memory[name] for name in listed}
            return
        with explained(self.path, "write to"):
            names = os.listdir(self.path)
        for name in names:
            if name not in listed and FILE_NAME.fullmatch(name):
                # Windows refuses while anybody has the file mapped. A later sweep gets it.
                with suppress(OSError):
                    os.unlink(os.path.join(self.path, name))


def _integrity(database: Database) -> object:
    return database.execute("PRAGMA integrity_check(1)").fetchall()[0][0]


def _sync_folder(path: str) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
