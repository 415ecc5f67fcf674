"""Changes an index: write segments, then commit them with one transaction."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from colorhist._descriptor import Descriptor, pack
from colorhist.errors import Error, IndexFormatError, StorageError
from colorhist.index.storage import compaction
from colorhist.index.storage.catalog import Database, write_listing
from colorhist.index.storage.locks import WriterLock
from colorhist.index.storage.segment import SegmentInfo
from colorhist.index.storage.snapshot import Part, Places
from colorhist.index.storage.store import Store
from colorhist.index.sync import records

T = TypeVar("T")


class Writer:
    """The right to change a store. Get it from `write`."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def stage(self, entries: Mapping[bytes, Descriptor]) -> list[SegmentInfo]:
        """Writes descriptors, by key, for the next commit."""
        if not entries:
            return []
        keys = sorted(entries)
        columns = pack([entries[key] for key in keys])
        return [self.store.write(keys, lambda name: [columns[name]])]

    def commit(
        self, added: Sequence[SegmentInfo], removed: Places, also: Callable[[Database], object]
    ) -> None:
        """Adds staged segments, removes rows and runs `also`: all of that, or none.

        `removed` must be from the current snapshot, and include any old rows of the added keys.
        """
        parts = list(self.store.snapshot().parts)
        for number, rows in removed.by_part():
            parts[number] = parts[number].without(rows)
        self._publish(parts, added, also)
        del parts  # Windows cannot delete a segment that we still have mapped
        self.compact()

    def remove(self, keys: Sequence[bytes]) -> int:
        """Removes the entries and records of different keys. Returns how many entries went."""
        places = self.store.snapshot().find(keys)
        self.commit([], places, lambda database: records.forget(database, keys))
        return int(places.found().sum())

    def compact(self) -> None:
        """Merges what is due. With no room for that, the index just stays a little slower."""
        try:
            self.store.sweep()
            while self._merge_once():
                self.store.sweep()
        except IndexFormatError:
            raise
        except StorageError:
            pass

    def _merge_once(self) -> bool:
        parts = self.store.snapshot().parts
        if due := compaction.due(parts):
            merged = self.store.write(*compaction.gather([(p.segment, p.rows()) for p in due]))
            self._publish([part for part in parts if part not in due], [merged], None)
        return bool(due)

    def _publish(
        self,
        parts: Sequence[Part],
        added: Sequence[SegmentInfo],
        also: Callable[[Database], object] | None,
    ) -> None:
        kept = [(part.segment.info, part.removed) for part in parts if part.count]

        def change(database: Database) -> None:
            write_listing(database, kept + [(info, None) for info in added])
            if also is not None:
                also(database)

        self.store.catalog.write(change)


def write(store: Store, lock: WriterLock, action: Callable[[Writer], T]) -> T:
    """Waits for the right to write, and clears up after failed writers, `action` included."""

    def run() -> T:
        store.sweep()
        try:
            return action(Writer(store))
        finally:
            with suppress(Error):
                store.sweep()

    store.snapshot()  # nothing is touched if the index is closed, gone or damaged
    return lock.hold(run)
