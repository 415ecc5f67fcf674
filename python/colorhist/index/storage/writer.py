"""Changes an index: write segments, then commit them with one transaction."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from colorhist._descriptor import Descriptor, pack
from colorhist.errors import Error, IndexFormatError, StorageError
from colorhist.index.failures import title
from colorhist.index.storage import compaction
from colorhist.index.storage.catalog import (
    FORMAT_VERSION,
    Database,
    format_of,
    get_meta,
    upgrade,
    write_listing,
)
from colorhist.index.storage.locks import WriterLock
from colorhist.index.storage.schema import CURRENT
from colorhist.index.storage.segment import Columns, SegmentInfo
from colorhist.index.storage.snapshot import Part, Places
from colorhist.index.storage.store import Store
from colorhist.index.sync import records

T = TypeVar("T")


class Writer:
    """The right to change a store. Get it from `write`."""

    def __init__(self, store: Store, lock: WriterLock) -> None:
        self.store, self._lock = store, lock

    def write(self, keys: Sequence[bytes], rows: Iterable[Columns]) -> SegmentInfo:
        """Writes sorted keys and their rows for the next commit."""
        self._lock.check()
        return self.store.write(keys, rows)

    def change(self, action: Callable[..., object], *arguments: object) -> None:
        """Commits what `action(database, *arguments)` does to the catalog."""

        def checked(database: Database) -> None:
            self._lock.check()
            action(database, *arguments)

        self._lock.check()
        self.store.catalog.write(checked)

    def upgrade_catalog(self) -> None:
        """Brings the tables to today's format now, and not only with the first commit."""
        if self.store.catalog.read(format_of) < FORMAT_VERSION:
            self.change(upgrade, self.store.path)

    def sweep(self) -> None:
        """Deletes the segments that no commit lists."""
        self.store.sweep(self._lock.check)

    def stage(self, entries: Mapping[bytes, Descriptor]) -> list[SegmentInfo]:
        """Writes descriptors, by key, for the next commit."""
        if not entries:
            return []
        keys = sorted(entries)
        return [self.write(keys, [pack([entries[key] for key in keys])])]

    def commit(
        self, added: Sequence[SegmentInfo], removed: Places, also: Callable[[Database], object]
    ) -> None:
        """Adds staged segments, removes rows and runs `also`: all of that, or none.

        `removed` must be from the current snapshot, and include any old rows of the added keys.
        """
        snapshot = self.store.snapshot()
        parts = list(snapshot.parts)
        for number, rows in removed.by_part():
            parts[number] = parts[number].without(rows)
        self._publish(snapshot.state, parts, added, also)
        del snapshot, parts  # Windows cannot delete a segment that we still have mapped
        self.compact()

    def remove(self, keys: Sequence[bytes]) -> int:
        """Removes the entries and records of different keys. Returns how many entries went."""
        places = self.store.snapshot().find(keys)
        self.commit([], places, lambda database: records.forget(database, keys))
        return int(places.found().sum())

    def compact(self) -> None:
        """Merges and upgrades what is due. If that fails, the index just stays a little slower."""
        with suppress(StorageError, MemoryError):
            self.sweep()
            while self._merge_once():
                self.sweep()

    def _merge_once(self) -> bool:
        snapshot = self.store.snapshot()
        if due := compaction.due(snapshot.parts):
            try:
                merged = self.write(*compaction.gather([(p.segment, p.rows()) for p in due]))
            except IndexFormatError:
                if any(part.segment.is_damaged for part in due):
                    return True  # it is left for `repair`, and the others merge without it
                raise
            rest = [part for part in snapshot.parts if part not in due]
            self._publish(snapshot.state, rest, [merged], None)
        return bool(due)

    def _publish(
        self,
        state: bytes,
        parts: Sequence[Part],
        added: Sequence[SegmentInfo],
        also: Callable[[Database], object] | None,
    ) -> None:
        kept = [(part.segment.info, part.removed) for part in parts if part.count]

        def publish(database: Database) -> None:
            if get_meta(database, "state") != state:
                raise StorageError(f"{title(self.store.path)} was overwritten during a change")
            upgrade(database, self.store.path)
            write_listing(database, kept + [(info, None) for info in added])
            if also is not None:
                also(database)

        self.change(publish)


def write(store: Store, lock: WriterLock, action: Callable[[Writer], T]) -> T:
    """Waits for the right to write, and clears up after failed writers, `action` included."""

    def run() -> T:
        writer = Writer(store, lock)
        writer.sweep()
        try:
            return action(writer)
        finally:
            with suppress(Error):
                writer.sweep()

    store.snapshot()  # nothing is touched if the index is closed, gone or damaged
    return lock.hold(run)


def migrate(store: Store) -> None:
    """Rewrites what an earlier version stored, unless it cannot be written or another is at it."""
    if any(part.segment.info.schema != CURRENT for part in store.snapshot().parts):
        with suppress(StorageError):
            write(store, WriterLock(store.path, 0), Writer.compact)
