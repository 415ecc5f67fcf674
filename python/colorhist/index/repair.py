"""Makes a damaged index whole again, from all of it that is sound. Photos are not read."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import compress, islice
from typing import NamedTuple, TypeVar

from colorhist.errors import IndexFormatError
from colorhist.index.failures import explained
from colorhist.index.keys import Id, to_id
from colorhist.index.storage import catalog, salvage
from colorhist.index.storage.catalog import Database, Listing
from colorhist.index.storage.locks import CATALOG_FILE, WriterLock
from colorhist.index.storage.segment import FILE_NAME
from colorhist.index.storage.snapshot import Snapshot
from colorhist.index.storage.store import Store, integrity, sync_folder
from colorhist.index.storage.writer import Writer, write
from colorhist.index.sync import records
from colorhist.index.sync.records import Quality, Record

T = TypeVar("T")

_COPIED_AT_ONCE = 16384
_NEVER_READ = Record(-1, -1, -1, None, None, Quality.UPGRADED.value)


class RepairReport(NamedTuple):
    """What `Index.repair` kept and lost."""

    kept: int
    lost: list[Id]
    """The ids that are gone. `update` reads their files again; the others need `add`."""
    unnamed: int
    """How many more entries are gone together with their ids."""
    rebuilt: bool
    """Whether the list of segments was lost, so that entries removed earlier may be back."""


def repair(path: str, timeout: float) -> RepairReport:
    """Leaves a sound index as it is."""
    if not _is_index(path):
        Store(path, create=False).close()  # which says what is there instead
    lock = WriterLock(path, timeout)
    report, has_changed = lock.hold(lambda: _repair(path, lock))
    if has_changed:
        with closing(Store(path, create=False)) as store:
            write(store, lock, Writer.compact)
    return report


def _is_index(path: str) -> bool:
    with suppress(OSError, sqlite3.Error):
        if any(map(FILE_NAME.fullmatch, os.listdir(path))):
            return True
        with closing(catalog.connect(os.path.join(path, CATALOG_FILE), create=False)) as database:
            return catalog.is_ours(database)
    return False


def _repair(path: str, lock: WriterLock) -> tuple[RepairReport, bool]:
    file = os.path.join(path, CATALOG_FILE)
    with explained(path, "repair"):
        with closing(_OldCatalog(path)) as old:
            listing = old.listing()
            found = salvage.scan(path, old.check_settings) if listing is None else listing
            parts, lost, lost_rows = salvage.sound_parts(path, found, may_overlap=listing is None)
            snapshot = Snapshot(parts, b"", has_files=False)
            for known in old.records():
                lost.update(compress(known, ~snapshot.find(list(known)).found()))
            unnamed = max(lost_rows - len(lost), 0)
            ids = list(map(to_id, sorted(lost)))
            report = RepairReport(snapshot.count, ids, unnamed, listing is None)
            kept = [(part.segment.info, part.removed) for part in parts]
            if old.is_sound and kept == listing and not lost:
                return report, False
            _delete(draft := file + "-new", draft + "-journal")
            with closing(catalog.connect(draft, create=True)) as new:
                new.execute(catalog.FULL_SYNC)
                catalog.transact(new, "BEGIN", _fill, old, snapshot, listing is not None)
        lock.check()
        try:
            _delete(file + "-journal")
            os.replace(draft, file)
        except PermissionError as cause:  # Windows replaces no open file
            _delete(draft)
            raise PermissionError(cause.errno, "close it first, in every program") from cause
        sync_folder(path)
    return report, True


def _fill(new: Database, old: "_OldCatalog", snapshot: Snapshot, same_entries: bool) -> None:
    catalog.initialize(new)
    catalog.write_listing(new, [(part.segment.info, part.removed) for part in snapshot.parts])
    if not (old.has_all_records and same_entries):
        # An entry with no record would pass for one from `add`, which `update` leaves alone.
        paths = (key for part in snapshot.parts for key, id in part.entries(b"") if _is_path(id))
        while keys := list(islice(paths, _COPIED_AT_ONCE)):
            records.remember(new, dict.fromkeys(keys, _NEVER_READ))
    for known in old.records() if same_entries else ():
        records.remember(new, dict(compress(known.items(), snapshot.find(list(known)).found())))
    records.restore_mounts(new, old.mounts)


def _is_path(id: Id) -> bool:
    return isinstance(id, str) and os.path.isabs(id) and "\0" not in id


def _delete(*files: str) -> None:
    for file in files:
        with suppress(FileNotFoundError):
            os.unlink(file)


class _OldCatalog:
    """Reads what it can of a catalog in any state. Trouble other than damage is raised."""

    def __init__(self, path: str) -> None:
        self._path = path
        file = os.path.join(path, CATALOG_FILE)
        self._database = catalog.connect(file if os.path.exists(file) else None, create=False)
        self.is_sound = self.has_all_records = True
        self.mounts: dict[bytes, str] = {}

    def close(self) -> None:
        self._database.close()

    def listing(self) -> Listing | None:
        """Checks the catalog, and returns its list of segments unless that is lost."""
        if self._ask(catalog.is_ours):
            catalog.refuse_newer(self._ask(catalog.format_of) or 0, self._path)
        self.has_all_records = self._ask(integrity) == "ok"
        self.is_sound &= self.has_all_records and bool(self._ask(catalog.has_our_tables))
        self._ask(catalog.get_meta, "decoders")
        self.mounts = self._ask(records.all_mounts) or {}
        return self._ask(catalog.read_listing, self._path)

    def check_settings(self) -> None:
        """Raises if the index is one whose segments we cannot expect to understand."""
        if (settings := self._ask(catalog.get_meta, "descriptor")) is not None:
            catalog.schema_of(settings, self._path)

    def records(self) -> Iterator[dict[bytes, Record]]:
        """The records of the indexed files, some at a time, up to the first damage."""
        rest = records.all_indexed(self._database)
        while some := self._ask(lambda _: dict(islice(rest, _COPIED_AT_ONCE))):
            yield some
        self.has_all_records &= some is not None

    def _ask(self, question: Callable[..., T], *arguments: object) -> T | None:
        try:
            with explained(self._path, "repair"):
                return question(self._database, *arguments)
        except IndexFormatError:
            self.is_sound = False
            return None
