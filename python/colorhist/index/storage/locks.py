"""Keeps threads and processes out of each other's way, also across fork()."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakSet

from colorhist.errors import IndexBusyError
from colorhist.index.failures import error_code, explained, title

T = TypeVar("T")

SQLITE = threading.RLock()
"""Held for any use of SQLite, and over a fork, so that no child inherits half a transaction."""

_LOCK_FILE = "writer.lock"
_POLL_SECONDS = 0.005


class WriterLock:
    """Admits one writer to an index.

    Between processes, the lock is a transaction on an empty SQLite database. That works wherever
    the catalog does, and the system ends it when its process dies.
    """

    def __init__(self, path: str | None, timeout: float) -> None:
        self._path, self._timeout = path, timeout
        self._connection: sqlite3.Connection | None = None
        self._threads = threading.RLock()
        self._held = False
        with SQLITE:
            _writer_locks.add(self)

    def hold(self, action: Callable[[], T]) -> T:
        """Runs `action` in its turn. Other threads may take any time; others, up to the timeout."""
        with self._threads:
            if self._held:
                raise IndexBusyError(f"cannot change {title(self._path)} from within a change")
            try:
                self._held = True
                deadline = time.monotonic() + self._timeout
                while self._path is not None and not self._try_file(self._path):
                    if time.monotonic() >= deadline:
                        raise IndexBusyError(
                            f"{title(self._path)} is being changed by another writer;"
                            " try again when that is done"
                        )
                    time.sleep(_POLL_SECONDS)
                return action()
            finally:
                self._let_go()

    def _try_file(self, path: str) -> bool:
        with SQLITE, explained(path, "write to"):
            if self._connection is None:
                file = os.path.join(path, _LOCK_FILE)
                self._connection = sqlite3.connect(file, timeout=0, check_same_thread=False)
            try:
                self._connection.execute("PRAGMA journal_mode = OFF")
                self._connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY:
                    raise
                return False
            return True

    def _let_go(self) -> None:
        with SQLITE:
            connection, self._connection, self._held = self._connection, None, False
            if connection is not None:
                connection.close()

    def reset_in_child(self) -> None:
        """A child has none of its parent's locks, though its copy of SQLite thinks so."""
        self._threads = threading.RLock()
        self._let_go()


_writer_locks: WeakSet[WriterLock] = WeakSet()


def _after_fork_in_child() -> None:
    for lock in _writer_locks:
        lock.reset_in_child()
    SQLITE.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=SQLITE.acquire, after_in_parent=SQLITE.release, after_in_child=_after_fork_in_child
    )
