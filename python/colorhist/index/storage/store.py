"""Where an index's segments live, and how a reader gets a consistent view of them."""

import mmap
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from operator import attrgetter

from colorhist.index.failures import damaged, explained
from colorhist.index.storage.catalog import Catalog, Database, get_meta, read_listing
from colorhist.index.storage.outdated import OutdatedSegment
from colorhist.index.storage.schema import CURRENT
from colorhist.index.storage.segment import (
    FILE_NAME,
    Columns,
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

    def in_memory(self) -> "Store":
        """A copy whose changes need no disk. It shares the segments that there are now."""

        def fill(database: Database) -> None:
            assert self.path is not None
            names = (info.name for info, _ in read_listing(database, self.path))
            copy._memory = {name: map_file(self.path, name) for name in names}
            self.catalog.copy_to(copy.catalog)

        copy = Store(None, create=True)
        self.catalog.read(fill)
        return copy

    def verify(self) -> None:
        """Checks every page of the catalog and every byte of the segments."""
        if (verdict := self.catalog.read(integrity)) != "ok":
            raise damaged(self.path, f"its catalog is inconsistent ({verdict!r})")
        for part in self.catalog.read(self._load, {}).parts:
            part.segment.verify()

    def _load(self, database: Database, known: dict[SegmentInfo, Part]) -> Snapshot:
        parts, fresh = [], []
        for info, removed in read_listing(database, self.path):
            part = known.get(info)
            if part is None:
                part = Part(self._open(info), removed)
                part.segment.check_header()
                fresh.append(part.segment)
            parts.append(part if part.removed == removed else Part(part.segment, removed))
        budget = 0 if self.path is None else _VERIFIED_ON_LOAD
        for segment in sorted(fresh, key=attrgetter("size")):
            if (budget := budget - segment.size) >= 0:
                segment.verify()
        has_files = database.execute("SELECT 1 FROM folders LIMIT 1").fetchone() is not None
        return Snapshot(parts, get_meta(database, "state"), has_files)

    def _open(self, info: SegmentInfo) -> Segment:
        data = self._memory[info.name] if self.path is None else map_file(self.path, info.name)
        return as_segment(info, data, self.path)

    def write(self, keys: Sequence[bytes], rows: Iterable[Columns]) -> SegmentInfo:
        """Makes a durable segment, which is an orphan until a commit lists it."""
        if self.path is not None:
            return write_file(self.path, keys, rows)
        info = new_info(keys)
        with explained(None, "write to"):
            data = self._memory[info.name] = mmap.mmap(-1, info.layout()[1])
        write_segment(data, info, keys, rows)
        return info

    def sweep(self, check_lock: Callable[[], object]) -> None:
        """Deletes the segments that the catalog does not list. For the writer only."""
        listed = {part.segment.info.name for part in self.snapshot().parts}
        if self.path is None:
            self._memory = {name: self._memory[name] for name in listed}
            return
        with explained(self.path, "write to"):
            names = os.listdir(self.path)
        check_lock()  # now, to be sure whose files those are
        for name in names:
            if name not in listed and FILE_NAME.fullmatch(name):
                # Windows refuses while anybody has the file mapped. A later sweep gets it.
                with suppress(OSError):
                    os.unlink(os.path.join(self.path, name))


def as_segment(info: SegmentInfo, data: mmap.mmap, path: str | None) -> Segment:
    """A segment of any version."""
    return (Segment if info.schema == CURRENT else OutdatedSegment)(info, data, path)


def map_file(path: str, name: str) -> mmap.mmap:
    """The bytes of a segment of the index at `path`."""
    try:
        with open(os.path.join(path, name), "rb", buffering=0) as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (FileNotFoundError, ValueError):
        raise damaged(path, f"{name} is missing or empty") from None


def write_file(path: str, keys: Sequence[bytes], rows: Iterable[Columns]) -> SegmentInfo:
    """Writes a segment to the index at `path`, and waits for the disk."""
    info = new_info(keys)
    name = os.path.join(path, info.name)
    with explained(path, "write to"), open(name, "x+b") as file:
        write_segment(file, info, keys, rows)
        file.flush()
        # Whoever overwrites a mapped file kills its readers. Windows lets nobody do so.
        if sys.platform != "win32":
            with suppress(OSError):  # FAT and some shares have no such permissions
                os.fchmod(file.fileno(), os.fstat(file.fileno()).st_mode & 0o444)
        _sync(file.fileno())
    sync_folder(path)
    return info


def integrity(database: Database) -> object:
    """SQLite's verdict on a catalog: "ok", or the first fault."""
    return database.execute("PRAGMA integrity_check(1)").fetchall()[0][0]


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # network drives have no cache that we could flush
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_folder(path: str) -> None:
    """Makes the names in a folder durable, except on Windows and some network file systems."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)
