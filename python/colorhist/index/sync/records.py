"""The catalog's record of the files that `update` has read. Ids added by hand have none."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from colorhist.index.keys import key_text, prefix_end, split_key, text_key
from colorhist.index.paths import mount_points
from colorhist.index.storage.catalog import Database, format_of, get_meta, set_meta
from colorhist.index.sync.stamps import Stamp
from colorhist.reading.failures import decoder_versions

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


def _check_paths(values: Iterable[bytes]) -> None:
    try:
        if "\0" not in key_text(b"/".join(values)):
            return
    except (TypeError, ValueError):
        pass
    raise sqlite3.DatabaseError("it lists a file whose path is not text")


def _checked(*values: Any) -> Record:
    if not all(map(isinstance, values, (int, int, int, bytes | None, str | None, int))):
        raise sqlite3.DatabaseError("it has a file's record out of range")
    return Record(*values)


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
    return row and _checked(*row)


def is_indexed(database: Database, key: bytes) -> bool:
    """Whether a file has an entry, in a catalog of any format."""
    query = "SELECT 1 FROM files WHERE folder = ? AND name = ? AND failure IS NULL"
    return database.execute(query, split_key(key)).fetchone() is not None


def all_indexed(database: Database) -> Iterator[tuple[bytes, Record]]:
    """The key and record of each file that has an entry, from a catalog of any format."""
    quality = "quality" if format_of(database) > 1 else Quality.UPGRADED.value
    query = f"SELECT folder, name, size, mtime, ctime, digest, failure, {quality} FROM files"
    for folder, name, *values in database.execute(query):
        _check_paths((folder, name))
        if (record := _checked(*values)).failure is None:
            yield folder + name, record


def failures_under(database: Database, prefix: bytes) -> dict[bytes, str]:
    """The reasons for the known bad files under a folder, by key."""
    query = f"SELECT folder, name, failure FROM files WHERE {_UNDER} AND failure IS NOT NULL"
    rows = database.execute(query, (prefix, prefix_end(prefix))).fetchall()
    _check_paths(path for row in rows for path in row[:2])
    return {folder + name: str(failure) for folder, name, failure in rows}


def all_mounts(database: Database) -> dict[bytes, str]:
    """The folders with records, each with the mount point that its drive had."""
    rows = database.execute("SELECT folder, mount FROM folders").fetchall()
    _check_paths(path for row in rows for path in row)
    return {folder: key_text(mount) for folder, mount in rows}


def restore_mounts(database: Database, mounts: Mapping[bytes, str]) -> None:
    """Puts back what `all_mounts` gave, for the folders that still have records."""
    rows = [(text_key(mount), folder) for folder, mount in mounts.items()]
    database.executemany("UPDATE folders SET mount = ? WHERE folder = ?", rows)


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


def _note_folders(database: Database, folders: Collection[bytes]) -> None:
    rows = zip(folders, map(text_key, mount_points(map(key_text, folders))), strict=True)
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
    folders = [new + key[len(old) :] for key in all_mounts(database) if key.startswith(old)]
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
