"""The SQLite database that lists an index's segments and the files it has seen."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from colorhist.errors import ArgumentError, IndexFormatError, IndexNotFoundError
from colorhist.index.failures import damaged, explained, title
from colorhist.index.storage.locks import CATALOG_FILE, LOCK_FILE, SqliteUser, identity, patiently
from colorhist.index.storage.schema import CURRENT, SCHEMAS, Schema
from colorhist.index.storage.segment import FILE_NAME, SegmentInfo

T = TypeVar("T")
Database: TypeAlias = sqlite3.Connection
Listing: TypeAlias = Sequence[tuple[SegmentInfo, bytes | None]]
"""Segments, each with a bit for every removed row, or None if there are none."""

FORMAT_VERSION = 2
FULL_SYNC = "PRAGMA fullfsync = ON"
"""Without this, macOS leaves a commit in the drive's cache."""

# Any higher number is taken for damage.
_LAST_LIKELY_FORMAT = 255
_APPLICATION_ID = int.from_bytes(b"ClrH")
# Only a commit in progress keeps anybody waiting for the catalog.
_BUSY_SECONDS = 60
# SQLite itself waits only this long, since neither Ctrl-C nor a fork can get past it.
_ATTEMPT_SECONDS = 0.25
_FORMAT_1 = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID",
    "CREATE TABLE segments (name TEXT NOT NULL, rows INTEGER NOT NULL,"
    " key_bytes INTEGER NOT NULL, removed BLOB)",
    "CREATE TABLE folders (folder BLOB PRIMARY KEY, mount BLOB NOT NULL) WITHOUT ROWID",
    "CREATE TABLE files (folder BLOB, name BLOB, size INTEGER NOT NULL, mtime INTEGER NOT NULL,"
    " ctime INTEGER NOT NULL, digest BLOB, failure TEXT, PRIMARY KEY (folder, name)) WITHOUT ROWID",
    "CREATE INDEX files_by_contents ON files (size, mtime, digest)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
_FORMAT_1_TO_2 = (
    "ALTER TABLE segments ADD COLUMN descriptor TEXT",
    "ALTER TABLE files ADD COLUMN quality INTEGER NOT NULL DEFAULT 0",
    # Format 1 has sound files among these, which were read while memory was short.
    "DELETE FROM files WHERE failure IS NOT NULL",
    "PRAGMA user_version = 2",
)


class Catalog(SqliteUser):
    """A checked connection to the catalog in the folder `path`, or to one in memory."""

    def __init__(self, path: str | None, *, create: bool) -> None:
        self.path = path
        self._file = None if path is None else os.path.join(path, CATALOG_FILE)
        self._database: Database | None = None
        self._identity: object = None
        self._closed = False
        super().__init__()
        if path is not None:
            self._use("open", lambda: _prepare_folder(path, create))
        self._use("open", lambda: self._connect(create))

    def close(self) -> None:
        """Ends the connection for good."""
        with self._in_use:
            self._closed = True
            self._disconnect()

    def __del__(self) -> None:
        self._disconnect()

    # These take functions because Ctrl-C can keep a context manager written in Python from ever
    # seeing the end of its block, and the transaction would stay open. A function is run again if
    # the catalog turns out to be busy.
    def read(self, action: Callable[..., T], *arguments: object) -> T:
        """`action(database, *arguments)` on a consistent view. Nobody can commit meanwhile."""
        return self._use("read", lambda: transact(self._connection(), "BEGIN", action, *arguments))

    def write(self, action: Callable[..., object], *arguments: object) -> None:
        """Commits what `action(database, *arguments)` does, unless it raises."""
        begin = "BEGIN IMMEDIATE"
        self._use("write to", lambda: transact(self._connection(), begin, action, *arguments))

    def state(self) -> object:
        """A value that changes with any entry. Every search asks for it, so it is kept cheap."""
        return self._use("read", lambda: get_meta(self._connection(), "state"))

    def copy_to(self, other: "Catalog") -> None:
        """Replaces the contents of another catalog. Call it within `read`."""
        other._use("write to", lambda: self._connection().backup(other._connection()))

    def _use(self, verb: str, action: Callable[[], T]) -> T:
        def attempt() -> T:
            with self._in_use, explained(self.path, verb):
                return action()

        return patiently(attempt, _BUSY_SECONDS)

    def _connection(self) -> Database:
        if self._closed:
            raise ArgumentError(f"{title(self.path)} is closed")
        # A connection is no good after a fork, or once the index has been replaced.
        if self._database is None or self._identity != self._current_identity():
            return self._connect(create=False)
        return self._database

    def _current_identity(self) -> object:
        if self._file is None:
            return None
        if (found := identity(self._file)) is None:
            raise not_found(self.path)
        return os.getpid(), found

    def _disconnect(self) -> None:
        database, self._database = self._database, None
        if database is not None:
            database.close()

    def _connect(self, create: bool) -> Database:
        self._disconnect()
        database = connect(self._file, create=create)
        try:
            self._identity = self._current_identity()
            ready = transact(database, "BEGIN", self._check)
            if not ready and not create:
                raise not_found(self.path)
            # Making and deleting a journal takes most of a commit's time. Keeping it also makes the
            # commit durable without a sync of the folder.
            database.execute("PRAGMA journal_mode = PERSIST")
            database.execute("PRAGMA journal_size_limit = 1048576")
            database.execute(FULL_SYNC)
            if not ready:
                transact(database, "BEGIN IMMEDIATE", self._initialize)
        except BaseException:
            database.close()
            raise
        self._database = database
        return database

    def _initialize(self, database: Database) -> None:
        if not self._check(database):  # or another process was quicker
            initialize(database)

    def _check(self, database: Database) -> bool:
        """True for a catalog that we can use, False for one whose creation never finished."""
        if not is_ours(database):
            if database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise _foreign(self.path)
            if self.path is not None:
                _require_unused(self.path, os.listdir(self.path))
            return False
        refuse_newer(version := format_of(database), self.path)
        if not 1 <= version <= FORMAT_VERSION:
            raise damaged(self.path, f"there is no format {version}")
        schema_of(get_meta(database, "descriptor"), self.path)
        return True


def connect(file: str | None, *, create: bool) -> Database:
    """An unchecked connection to a file, or to a new database in memory."""
    # Even a reader asks for write access, to roll back what a killed writer left. SQLite settles
    # for reading if that is all it can get.
    address = ":memory:" if file is None else f"{_uri(file)}?mode={'rwc' if create else 'rw'}"
    return sqlite3.connect(
        address, timeout=_ATTEMPT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def initialize(database: Database) -> None:
    """Makes a blank database the catalog of an empty index."""
    for statement in (*_FORMAT_1, *_FORMAT_1_TO_2):
        database.execute(statement)
    set_meta(database, "descriptor", CURRENT.settings)
    write_listing(database, [])


def is_ours(database: Database) -> bool:
    """Whether a database is marked as the catalog of an index."""
    return bool(database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID)


def format_of(database: Database) -> int:
    """The version of a catalog's format."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def refuse_newer(version: int, path: str | None) -> None:
    """Raises for a format that is newer than ours."""
    if FORMAT_VERSION < version <= _LAST_LIKELY_FORMAT:
        raise IndexFormatError(
            f"{title(path)} has the newer format {version}; upgrade colorhist to use it"
        )


def has_our_tables(database: Database) -> bool:
    """Whether a catalog's tables and marks are exactly those of its format."""

    def form(of: Database) -> object:
        tables = of.execute("SELECT type, name, tbl_name, sql FROM sqlite_master").fetchall()
        return is_ours(of), format_of(of), set(tables)

    with closing(connect(None, create=True)) as model:
        for statement in _FORMAT_1 if format_of(database) == 1 else _FORMAT_1 + _FORMAT_1_TO_2:
            model.execute(statement)
        return form(database) == form(model)


def upgrade(database: Database, path: str | None) -> None:
    """Brings the tables to today's format. The segments stay as they are, marked as outdated."""
    if format_of(database) == 1:
        listing = read_listing(database, path)
        for statement in _FORMAT_1_TO_2:
            database.execute(statement)
        set_meta(database, "descriptor", CURRENT.settings)
        write_listing(database, listing)


def schema_of(settings: object, path: str | None) -> Schema:
    """The schema that a catalog's text stands for."""
    if not isinstance(settings, str) or settings not in SCHEMAS:
        raise IndexFormatError(
            f"{title(path)} was made with other descriptor settings ({settings!r});"
            " use the version of colorhist that made it, or build a new one"
        )
    return SCHEMAS[settings]


def transact(database: Database, begin: str, action: Callable[..., T], *arguments: object) -> T:
    """`action(database, *arguments)`, in a transaction that the statement `begin` starts."""
    with database:
        database.execute(begin)
        return action(database, *arguments)


def _uri(file: str) -> str:
    # SQLite takes no host name, but does take a Windows share as a path.
    uri = Path(file).as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def not_found(path: str | None) -> IndexNotFoundError:
    """The error for a path with no index."""
    return IndexNotFoundError(f"there is no index at {path!r}")


def _foreign(path: str | None) -> IndexFormatError:
    return IndexFormatError(
        f"{path!r} holds something that is not a colorhist index; choose another path for the index"
    )


def _prepare_folder(path: str, create: bool) -> None:
    if os.path.isfile(path):
        raise _foreign(path)
    try:
        names = os.listdir(path)
    except FileNotFoundError:
        names = []
    except NotADirectoryError:
        raise _foreign(path) from None
    if CATALOG_FILE not in names:
        _require_unused(path, names)
        if not create:
            raise not_found(path)
        os.makedirs(path, exist_ok=True)
    elif not os.path.getsize(os.path.join(path, CATALOG_FILE)):
        _require_unused(path, names)  # before SQLite takes it for a new database


def _require_unused(path: str, listed: list[str]) -> None:
    """Only a folder that has nothing to lose may become a new index."""
    names = set(listed) - {CATALOG_FILE, CATALOG_FILE + "-journal", LOCK_FILE}
    if any(map(FILE_NAME.fullmatch, names)):
        raise damaged(path, f"{CATALOG_FILE} is missing or empty")
    if names:
        raise _foreign(path)


def get_meta(database: Database, name: str) -> Any:
    """A value from the table `meta`, or None."""
    rows = database.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchall()
    return rows[0][0] if rows else None


def set_meta(database: Database, name: str, value: str | bytes) -> None:
    """Sets a value in the table `meta`."""
    database.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))


def _digest(rows: Sequence[Sequence[Any]]) -> bytes:
    digest = hashlib.sha256()
    for name, count, key_bytes, removed, *settings in rows:
        digest.update(f"{name} {count} {key_bytes}\n".encode() + (removed or b""))
        digest.update("".join(filter(None, settings)).encode())
    return digest.digest()


def write_listing(database: Database, listing: Listing) -> None:
    """Replaces the list of segments."""
    database.execute("DELETE FROM segments")
    rows = [
        (*info[:3], removed, None if info.schema == CURRENT else info.schema.settings)
        for info, removed in listing
    ]
    database.executemany("INSERT INTO segments VALUES (?, ?, ?, ?, ?)", rows)
    set_meta(database, "state", _digest(rows))


def read_listing(database: Database, path: str | None) -> Listing:
    """The list of segments, checked."""
    usual = schema_of(get_meta(database, "descriptor"), path)
    rows = database.execute("SELECT * FROM segments ORDER BY rowid").fetchall()
    if any(len(row) < 4 or not {*row[4:]} <= {None, *SCHEMAS} for row in rows):
        raise damaged(path, "its catalog has a segment of an unknown kind")
    # Format 1 has no fifth column.
    listing = [
        (SegmentInfo(name, count, key_bytes, SCHEMAS[own[0]] if any(own[:1]) else usual), removed)
        for name, count, key_bytes, removed, *own in rows
    ]
    for info, removed in listing:
        if not (
            isinstance(info.name, str)
            and FILE_NAME.fullmatch(info.name)
            and all(isinstance(number, int) and number >= 0 for number in info[1:3])
            and 0 < info.rows < 2**32
            and isinstance(removed, bytes | None)
            and (removed is None or len(removed) == (info.rows + 7) // 8)
        ):
            raise damaged(path, "its catalog has a segment out of range")
    # Without this, a lost row would have us delete a good segment as an orphan.
    if get_meta(database, "state") != _digest(rows):
        raise damaged(path, "its list of segments has the wrong checksum")
    return listing
