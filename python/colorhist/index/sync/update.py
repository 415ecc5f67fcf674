"""Brings an index in line with a folder, committing as it goes."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from colorhist._descriptor import Descriptor
from colorhist._support.batch import map_images
from colorhist.errors import Error, StorageError
from colorhist.index.keys import text_key
from colorhist.index.storage.catalog import Database
from colorhist.index.storage.segment import pieces
from colorhist.index.storage.writer import Writer
from colorhist.index.sync import records
from colorhist.index.sync.changes import Changes, reason
from colorhist.index.sync.records import Quality, Record
from colorhist.index.sync.stamps import Stamp, settled_stamp
from colorhist.index.sync.worker import Reading, file_digest, read_file
from colorhist.index.update import UpdateReport
from colorhist.reading.failures import failure

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress: TypeAlias = Callable[[int, int | None], object]

# A batch is committed at whichever comes first. It is all that a crash can lose.
_BATCH_FILES, _BATCH_SECONDS = 1024, 1.0
_LOOKED_UP_AT_ONCE = 256
_REMOVED_AT_ONCE = 65536


class _File(NamedTuple):
    """A file that is new, or may have changed."""

    path: str
    stamp: Stamp
    before: Record | None
    has_lookalike: bool


def _look_up(
    database: Database, paths: list[str], stamps: list[Stamp | None], quality: Quality
) -> list[_File | None]:
    def look_up(path: str, stamp: Stamp) -> _File:
        before = records.record_of(database, text_key(path))
        return _File(path, stamp, before, records.has_lookalike(database, *stamp[:2], quality))

    return [stamp and look_up(path, stamp) for path, stamp in zip(paths, stamps, strict=True)]


class Update:
    """One run of `Index.update`. Entries of less than `quality` count as changed."""

    def __init__(self, writer: Writer, root: str, quality: Quality, progress: Progress) -> None:
        self._writer, self._store, self._progress = writer, writer.store, progress
        self._quality = quality
        writer.upgrade_catalog()
        self._changes = Changes(writer, root, quality, progress)
        self._failed = self._changes.failed
        self._added = self._updated = self._removed = self._done = 0
        self._unchanged = self._changes.unchanged
        self._in_flight: dict[str, _File] = {}
        self._records: dict[bytes, Record] = {}
        self._entries: dict[bytes, Descriptor | None] = {}  # None removes an entry
        self._committed_at = time.monotonic()

    def run(self, previews: bool, threads: int, executor: Executor | None) -> UpdateReport:
        """Reads what has changed, then removes what is gone."""
        self._progress(0, self._changes.to_read)
        read = partial(read_file, previews=previews)
        readings = map_images(
            read, self._to_decode(), threads=threads, executor=executor, on_error=self._fail
        )
        try:
            with closing(readings):
                for reading in readings:
                    file = self._in_flight.pop(next(iter(self._in_flight)))
                    if reading is not None:
                        self._take(file, reading)
                    self._advance()
        except BaseException:
            with suppress(StorageError):
                self._commit()
            raise
        self._commit()
        # Last, so that a renamed file could still find its descriptor under its old name.
        self._remove(self._changes.gone)
        self._writer.compact()
        failed = dict(sorted(self._failed.items()))
        return UpdateReport(self._added, self._updated, self._removed, self._unchanged, failed)

    def _to_decode(self) -> Iterator[str]:
        paths = self._changes.paths()
        while chunk := list(islice(paths, _LOOKED_UP_AT_ONCE)):
            indexed = self._store.snapshot().find(list(map(text_key, chunk))).found()
            stamps = list(map(self._stamp, chunk))
            known = self._store.catalog.read(_look_up, chunk, stamps, self._quality)
            for file, is_indexed in zip(known, indexed, strict=True):
                if file is not None and is_indexed and file.before is None:
                    self._unchanged += 1  # added by hand
                elif file is not None and not self._recognize(file):
                    self._in_flight[file.path] = file
                    yield file.path
                    continue
                self._advance()

    def _stamp(self, path: str) -> Stamp | None:
        try:
            return settled_stamp(path)
        except OSError as cause:
            self._fail(path, failure(repr(path), cause))
            return None

    def _recognize(self, file: _File) -> bool:
        """Deals with a file whose contents we have seen: one touched, renamed or copied."""
        (size, mtime, _), before = file.stamp, file.before
        # Touching a bad file is how people ask for another try.
        if before and (
            before.quality < self._quality or (before.failure and before.mtime != mtime)
        ):
            before = None
        same_size = before is not None and before.size == size and before.digest is not None
        if not same_size and not file.has_lookalike:
            return False
        try:
            digest = file_digest(file.path)
        except OSError:
            return False
        if before is not None and before.digest == digest:
            self._records[text_key(file.path)] = Record(*file.stamp, *before[3:])
            if before.failure is not None:
                self._failed[file.path] = before.failure
            elif before.mtime == mtime:
                self._unchanged += 1
            else:
                self._updated += 1
            return True
        twin = self._store.catalog.read(records.twin, size, mtime, digest, self._quality)
        if twin is None:
            return False
        snapshot = self._store.snapshot()
        if descriptor := snapshot.descriptor(snapshot.find([twin])):
            self._take(file, Reading(digest, descriptor, None))
        return descriptor is not None

    def _take(self, file: _File, reading: Reading) -> None:
        key = text_key(file.path)
        was_indexed = file.before is not None and file.before.failure is None
        if reading.failure is not None:
            self._failed[file.path] = reading.failure
            self._removed += was_indexed
        elif was_indexed:
            self._updated += 1
        else:
            self._added += 1
        is_preview = reading.descriptor and reading.descriptor._described.facts().provisional
        quality = Quality.PREVIEW if is_preview else Quality.FULL
        # In this order, Ctrl-C cannot leave a record that vouches for an entry we never made.
        self._entries[key] = reading.descriptor
        self._records[key] = Record(*file.stamp, reading.digest, reading.failure, quality.value)

    def _fail(self, path: str, error: Error) -> None:
        """Trouble that may pass. The file keeps its entry, and is tried again next time."""
        self._failed[path] = reason(error)

    def _advance(self) -> None:
        self._done += 1
        waited = time.monotonic() - self._committed_at
        if len(self._records) >= _BATCH_FILES or waited >= _BATCH_SECONDS:
            self._commit()
        self._progress(self._done, self._changes.to_read)

    def _commit(self) -> None:
        known, entries, self._records, self._entries = self._records, self._entries, {}, {}
        if known:
            entries = {key: entry for key, entry in entries.items() if key in known}
            staged = self._writer.stage({key: new for key, new in entries.items() if new})
            replaced = self._store.snapshot().find(list(entries))
            self._writer.commit(staged, replaced, lambda db: records.remember(db, known))
        self._committed_at = time.monotonic()

    def _remove(self, keys: list[bytes]) -> None:
        for piece in pieces(len(keys), _REMOVED_AT_ONCE):
            self._removed += self._writer.remove(keys[piece])
