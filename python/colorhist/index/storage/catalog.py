"""The SQLite database that lists an index's segments and the files it has seen."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from colorhist._descriptor import SETTINGS
from colorhist.errors import ArgumentError, IndexFormatError, IndexNotFoundError
from colorhist.index.failures import damaged, explained, title
from colorhist.index.storage.locks import SQLITE
from colorhist.index.storage.segment import FILE_NAME, SegmentInfo

T = TypeVar("T")
Database: TypeAlias = sqlite3.Connection
Listing: TypeAlias = Sequence[tuple[SegmentInfo, bytes | None]]
"""Segments, each with a bit for every removed row, or None if there are none."""

FORMAT_VERSION = 1
CATALOG_FILE = "catalog.sqlite"

_APPLICATION_ID = int.from_bytes(b"ClrH")
# Only a commit in progress keeps anybody waiting for the catalog.
_BUSY_SECONDS = 60
_SCHEMA = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID",
    "CREATE TABLE segments (name TEXT NOT NULL, rows INTEGER NOT NULL,"
    " key_bytes INTEGER NOT NULL, removed BLOB)",
    "CREATE TABLE folders (folder BLOB PRIMARY KEY, mount BLOB NOT NULL) WITHOUT ROWID",
    "CREATE TABLE files (folder BLOB, name BLOB, size INTEGER NOT NULL, mtime INTEGER NOT NULL,"
    " ctime INTEGER NOT NULL, digest BLOB, failure TEXT, PRIMARY KEY (folder, name)) WITHOUT ROWID",
    "CREATE INDEX files_by_contents ON files (size, mtime, digest)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Catalog:
    """A checked connection to the catalog in the folder `path`, or to one in memory."""

    def __init__(self, path: str | None, *, create: bool) -> None:
        self.path = path
        self._file = None if path is None else os.path.join(path, CATALOG_FILE)
        self._database: Database | None = None
        self._identity: object = None
        self._closed = False
        with SQLITE, explained(path, "open"):
            if path is not None:
                _prepare_folder(path, create)
            self._connect(create)

    def close(self) -> None:
        """Ends the connection for good."""
        with SQLITE:
            self._closed = True
            self._disconnect()

    def __del__(self) -> None:
        self._disconnect()

    # These take functions because Ctrl-C can keep a context manager written in Python from ever
    # seeing the end of its block, and the transaction would stay open.
    def read(self, action: Callable[..., T], *arguments: object) -> T:
        """`action(database, *arguments)` on a consistent view. Nobody can commit meanwhile."""
        with SQLITE, explained(self.path, "read"):
            return _transact(self._connection(), "BEGIN", action, *arguments)

    def write(self, action: Callable[..., object], *arguments: object) -> None:
        """Commits what `action(database, *arguments)` does, unless it raises."""
        with SQLITE, explained(self.path, "write to"):
            _transact(self._connection(), "BEGIN IMMEDIATE", action, *arguments)

    def state(self) -> object:
        """A value that changes with any entry. Every search asks for it, so it is kept cheap."""
        with SQLITE, explained(self.path, "read"):
            return get_meta(self._connection(), "state")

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
        try:
            status = os.stat(self._file)
        except FileNotFoundError:
            raise _not_found(self.path) from None
        return os.getpid(), status.st_dev, status.st_ino

    def _disconnect(self) -> None:
        database, self._database = self._database, None
        if database is not None:
            database.close()

    def _connect(self, create: bool) -> Database:
        self._disconnect()
        # Even a reader asks for write access, to roll back what a killed writer left. SQLite
        # settles for reading if that is all it can get.
        mode = "rwc" if create else "rw"
        address = ":memory:" if self._file is None else f"{_uri(self._file)}?mode={mode}"
        database = sqlite3.connect(
            address, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            self._identity = self._current_identity()
            ready = _transact(database, "BEGIN", self._check)
            if not ready and not create:
                raise _not_found(self.path)
            # Making and deleting a journal takes most of a commit's time. Keeping it also makes the
            # commit durable without a sync of the folder.
            database.execute("PRAGMA journal_mode = PERSIST")
            database.execute("PRAGMA journal_size_limit = 1048576")
            if not ready:
                _transact(database, "BEGIN IMMEDIATE", self._initialize)
        except BaseException:
            database.close()
            raise
        self._database = database
        return database

    def _initialize(self, database: Database) -> None:
        if self._check(database):
            return  # another process was quicker
        for statement in _SCHEMA:
            database.execute(statement)
        set_meta(database, "descriptor", _settings())
        write_listing(database, [])

    def _check(self, database: Database) -> bool:
        """True for a catalog that we can use, False for one whose creation never finished."""
        (application,) = database.execute("PRAGMA application_id").fetchone()
        if application != _APPLICATION_ID:
            if database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise _foreign(self.path)
            if self.path is not None:
                _require_unused(self.path, os.listdir(self.path))
            return False
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise IndexFormatError(
                f"{title(self.path)} has the newer format {version}; upgrade colorhist to use it"
            )
        if version != FORMAT_VERSION:
            raise damaged(self.path, f"there is no format {version}")
        if (settings := get_meta(database, "descriptor")) != _settings():
            raise IndexFormatError(
                f"{title(self.path)} was made with other descriptor settings ({settings!r});"
                " use the version of colorhist that made it, or build a new one"
            )
        return True


def _transact(database: Database, begin: str, action: Callable[..., T], *arguments: object) -> T:
    with database:
        database.execute(begin)
        return action(database, *arguments)


def _uri(file: str) -> str:
    # SQLite takes no host name, but does take a Windows share as a path.
    uri = Path(file).as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _not_found(path: str | None) -> IndexNotFoundError:
    return IndexNotFoundError(f"there is no index at {path!r}")


def _foreign(path: str | None) -> IndexFormatError:
    return IndexFormatError(
        f"{path!r} holds something that is not a colorhist index; choose another path for the index"
    )


def _prepare_folder(path: str, create: bool) -> None:
    try:
        names = os.listdir(path)
    except FileNotFoundError:
        names = []
    except NotADirectoryError:
        raise _foreign(path) from None
    if CATALOG_FILE not in names:
        _require_unused(path, names)
        if not create:
            raise _not_found(path)
        os.makedirs(path, exist_ok=True)
    elif not os.path.getsize(os.path.join(path, CATALOG_FILE)):
        _require_unused(path, names)  # before SQLite takes it for a new database


def _require_unused(path: str, listed: list[str]) -> None:
    """Only a folder that has nothing to lose may become a new index."""
    names = set(listed) - {CATALOG_FILE, CATALOG_FILE + "-journal"}
    if any(map(FILE_NAME.fullmatch, names)):
        raise damaged(path, f"{CATALOG_FILE} is missing or empty")
    if names:
        raise _foreign(path)


def _settings() -> str:
    return json.dumps(SETTINGS)


def get_meta(database: Database, name: str) -> Any:
    """A value from the table `meta`, or None."""
    rows = database.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchall()
    return rows[0][0] if rows else None


def set_meta(database: Database, name: str, value: str | bytes) -> None:
    """Sets a value in the table `meta`."""
    database.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))


def _digest(listing: Listing) -> bytes:
    digest = hashlib.sha256()
    for info, removed in listing:
        digest.update(" ".join(map(str, info)).encode() + b"\n" + (removed or b""))
    return digest.digest()


def write_listing(database: Database, listing: Listing) -> None:
    """Replaces the list of segments."""
    database.execute("DELETE FROM segments")
    rows = [(*info, removed) for info, removed in listing]
    database.executemany("INSERT INTO segments VALUES (?, ?, ?, ?)", rows)
    set_meta(database, "state", _digest(listing))


def read_listing(database: Database, path: str | None) -> Listing:
    """The list of segments, checked."""
    query = "SELECT name, rows, key_bytes, removed FROM segments ORDER BY rowid"
    listing = [(SegmentInfo(*row[:3]), row[3]) for row in database.execute(query).fetchall()]
    for info, removed in listing:
        if not (
            isinstance(info.name, str)
            and FILE_NAME.fullmatch(info.name)
            and all(isinstance(number, int) and number >= 0 for number in info[1:])
            and 0 < info.rows < 2**32
            and isinstance(removed, bytes | None)
            and (removed is None or len(removed) == (info.rows + 7) // 8)
        ):
            raise damaged(path, "its catalog has a segment out of range")
    # Without this, a lost row would have us delete a good segment as an orphan.
    if get_meta(database, "state") != _digest(listing):
        raise damaged(path, "its list of segments has the wrong checksum")
    return listing
