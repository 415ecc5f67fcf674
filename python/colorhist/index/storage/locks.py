"""Keeps threads and processes out of each other's way, also across fork()."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakSet

from colorhist.errors import IndexBusyError, IndexNotFoundError
from colorhist.index.failures import error_code, explained, title

T = TypeVar("T")

CATALOG_FILE, LOCK_FILE = "catalog.sqlite", "writer.lock"
_POLL_SECONDS = 0.005


def patiently(attempt: Callable[[], T], seconds: float) -> T:
    """Repeats `attempt` while the index is busy. Between attempts, no lock of ours is held."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return attempt()
        except IndexBusyError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(_POLL_SECONDS)


def identity(file: str) -> tuple[int, int] | None:
    """What tells an open file from one that takes its place, or None if there is no such file."""
    try:
        status = os.stat(file)
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino


class SqliteUser:
    """Holds `_in_use` for any use of SQLite. So does a fork, lest a child inherit half of one."""

    def __init__(self) -> None:
        self._in_use = threading.RLock()
        with _registering:
            _users.add(self)

    def _reset_in_child(self) -> None:
        pass


class WriterLock(SqliteUser):
    """Admits one writer to an index.

    Between processes, the lock is a transaction on an empty SQLite database. That works wherever
    the catalog does, and the system ends it when its process dies.
    """

    def __init__(self, path: str | None, timeout: float) -> None:
        self._path, self._timeout = path, timeout
        self._connection: sqlite3.Connection | None = None
        self._threads = threading.RLock()
        self._held = False
        self._locked: object = None
        super().__init__()

    def hold(self, action: Callable[[], T]) -> T:
        """Runs `action` in its turn. Other threads may take any time; others, up to the timeout."""
        with self._threads:
            if self._held:
                raise IndexBusyError(f"cannot change {title(self._path)} from within a change")
            try:
                self._held = True
                patiently(self._lock_file, self._timeout)
                return action()
            finally:
                self._let_go()

    def check(self) -> None:
        """Raises unless the index at the path is still the one that was locked."""
        if self._path is not None and self._identities(self._path) != self._locked:
            raise IndexNotFoundError(
                f"{title(self._path)} was deleted or replaced while it was being changed"
            )

    @staticmethod
    def _identities(path: str) -> list[object]:
        with explained(path, "write to"):
            return [identity(os.path.join(path, name)) for name in (LOCK_FILE, CATALOG_FILE)]

    def _lock_file(self) -> None:
        if self._path is None:
            return
        with self._in_use, explained(self._path, "write to"):
            self._disconnect()  # the file that we were waiting for may have been replaced
            before = identity(file := os.path.join(self._path, LOCK_FILE))
            self._connection = sqlite3.connect(file, timeout=0, check_same_thread=False)
            try:
                self._connection.execute("PRAGMA journal_mode = OFF")
                self._connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY:
                    raise
            else:
                self._locked = locked = self._identities(self._path)
                if before in (None, locked[0]):
                    return
        raise IndexBusyError(
            f"{title(self._path)} is being changed by another writer; try again when that is done"
        )

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()

    def _let_go(self) -> None:
        with self._in_use:
            self._held = False
            self._disconnect()

    def _reset_in_child(self) -> None:
        """A child has none of its parent's locks, though its copy of SQLite thinks so."""
        self._threads = threading.RLock()
        self._let_go()


_registering = threading.RLock()
_users: WeakSet[SqliteUser] = WeakSet()
_paused: list[SqliteUser] = []


def _before_fork() -> None:
    _registering.acquire()
    for user in list(_users):
        user._in_use.acquire()
        _paused.append(user)


def _after_fork() -> None:
    while _paused:
        _paused.pop()._in_use.release()
    _registering.release()


def _after_fork_in_child() -> None:
    for user in _paused:
        user._reset_in_child()
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
    )
