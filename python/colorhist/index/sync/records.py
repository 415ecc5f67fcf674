"""The catalog's record of the files that `update` has read. Ids added by hand have none."""

import os
import sqlite3
import time
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from colorhist.index.keys import key_text, prefix_end, split_key, text_key
from colorhist.index.paths import mount_point
from colorhist.index.storage.catalog import Database, get_meta, set_meta
from colorhist.reading.failures import decoder_versions

Stamp: TypeAlias = tuple[int, int, int]
"""A file's size, and its times of modification and of any change in nanoseconds."""

_INT63 = 2**63 - 1
_RECORD = "size, mtime, ctime, digest, failure, quality"
_UNDER = "folder >= ? AND folder < ?"


class Quality(IntEnum):
    """What a file's entry was made from. `update` reads the file again to do better."""

    UPGRADED = 0
    PREVIEW = 1
    FULL = 2


class Record(NamedTuple):
    """What we knew of a file when we last read it."""

    size: int
    mtime: int
    ctime: int
    digest: bytes | None
    failure: str | None
    """Why it is not an image that we can use, or None if it is in the index."""
    quality: int


def stamp(status: os.stat_result) -> Stamp:
    """What tells that a file may have changed. Tools can put mtime back, but not ctime."""
    return status.st_size, status.st_mtime_ns & _INT63, status.st_ctime_ns & _INT63


def settled_stamp(status: os.stat_result) -> Stamp:
    """The stamp to record. One so recent that another write might not change it never matches."""
    size, mtime, ctime = stamp(status)
    tick = 20_000_000 if mtime % 10**9 or ctime % 10**9 else 2 * 10**9
    now = time.time_ns()
    return size, mtime, -1 if min(abs(now - mtime), abs(now - ctime)) < tick else ctime


def _check_paths(values: Iterable[bytes]) -> None:
    try:
        if "\0" not in key_text(b"/".join(values)):
            return
    except (TypeError, ValueError):
        pass
    raise sqlite3.DatabaseError("it lists a file whose path is not text")


def stamps_in(database: Database, folder: bytes, quality: int = 0) -> dict[bytes, Stamp]:
    """The stamps of the files directly in a folder, by name. Below `quality`, none can match."""
    query = (
        "SELECT name, CASE WHEN quality >= ? THEN size ELSE -1 END, mtime, ctime"
        " FROM files WHERE folder = ?"
    )
    stamps = {row[0]: row[1:] for row in database.execute(query, (int(quality), folder))}
    _check_paths(stamps)
    return stamps


def record_of(database: Database, key: bytes) -> Record | None:
    """One file's record."""
    query = f"SELECT {_RECORD} FROM files WHERE folder = ? AND name = ?"
    row = database.execute(query, split_key(key)).fetchone()
    return row and Record(*row)


def failures_under(database: Database, prefix: bytes) -> dict[bytes, str]:
    """The reasons for the known bad files under a folder, by key."""
    query = f"SELECT folder, name, failure FROM files WHERE {_UNDER} AND failure IS NOT NULL"
    rows = database.execute(query, (prefix, prefix_end(prefix))).fetchall()
    _check_paths(name for _, name, _ in rows)
    return {folder + name: str(failure) for folder, name, failure in rows}


def mounts_under(database: Database, prefix: bytes) -> dict[bytes, str]:
    """The folders with records under a folder, each with the mount point that its drive had."""
    query = f"SELECT folder, mount FROM folders WHERE {_UNDER}"
    rows = database.execute(query, (prefix, prefix_end(prefix))).fetchall()
    _check_paths(path for row in rows for path in row)
    return {folder: key_text(mount) for folder, mount in rows}


def has_lookalike(database: Database, size: int, mtime: int, quality: int) -> bool:
    """Whether a file of this size and age may be one that we know under another name."""
    query = "SELECT 1 FROM files WHERE size = ? AND mtime = ? AND quality >= ? LIMIT 1"
    return database.execute(query, (size, mtime, int(quality))).fetchone() is not None


def twin(database: Database, size: int, mtime: int, digest: bytes, quality: int) -> bytes | None:
    """The key of a file with this size, age and contents, indexed in at least this quality."""
    query = (
        "SELECT folder, name FROM files WHERE size = ? AND mtime = ? AND digest = ?"
        " AND failure IS NULL AND quality >= ? LIMIT 1"
    )
    if (row := database.execute(query, (size, mtime, digest, int(quality))).fetchone()) is None:
        return None
    _check_paths(row)
    return bytes(row[0] + row[1])


def remember(database: Database, records: Mapping[bytes, Record]) -> None:
    """Adds or replaces records, by key."""
    if any(record.failure is not None for record in records.values()):
        retry_failures(database)
    rows = [(*split_key(key), *record) for key, record in records.items()]
    database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    _note_folders(database, {row[0] for row in rows})


def _note_folders(database: Database, folders: Iterable[bytes]) -> None:
    rows = [(folder, text_key(mount_point(key_text(folder)))) for folder in folders]
    database.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", rows)


def forget(database: Database, keys: Iterable[bytes]) -> None:
    """Drops the records of any of these keys that have one."""
    rows = list(map(split_key, keys))
    database.executemany("DELETE FROM files WHERE folder = ? AND name = ?", rows)
    database.executemany(
        "DELETE FROM folders WHERE folder = ?"
        " AND NOT EXISTS (SELECT 1 FROM files WHERE folder = ?)",
        {(folder, folder) for folder, _ in rows},
    )


def move(database: Database, old: bytes, new: bytes, replaced: Iterable[bytes]) -> None:
    """Moves the records under one prefix to another, and drops those of the `replaced` keys."""
    folders = [new + folder[len(old) :] for folder in mounts_under(database, old)]
    span = (old, prefix_end(old))
    # By way of a copy, since one folder may be inside the other.
    database.execute(f"CREATE TEMP TABLE moving AS SELECT * FROM files WHERE {_UNDER}", span)
    database.execute(f"DELETE FROM files WHERE {_UNDER}", span)
    database.execute(f"DELETE FROM folders WHERE {_UNDER}", span)
    forget(database, replaced)
    database.execute(
        "INSERT OR REPLACE INTO files SELECT CAST(? || substr(folder, ?) AS BLOB),"
        f" name, {_RECORD} FROM moving",
        (new, len(old) + 1),
    )
    database.execute("DROP TABLE moving")
    _note_folders(database, folders)


def retry_failures(database: Database) -> None:
    """Forgets the bad files if they were found bad by other versions of the decoders."""
    if get_meta(database, "decoders") != (decoders := decoder_versions()):
        database.execute("DELETE FROM files WHERE failure IS NOT NULL")
        set_meta(database, "decoders", decoders)
