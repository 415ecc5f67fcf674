"""Turns what goes wrong in SQLite and the file system into errors that name the index."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from colorhist.errors import Error, IndexBusyError, IndexFormatError, StorageError

# Our statements are fixed, so a plain SQLITE_ERROR means that a table or column is missing.
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
)


def title(path: str | None) -> str:
    """How messages refer to the index at `path`."""
    return "the index in memory" if path is None else f"the index {path!r}"


def damaged(path: str | None, detail: str) -> IndexFormatError:
    """The error for an index whose files are not as we wrote them."""
    return IndexFormatError(
        f"{title(path)} is damaged: {detail}. To keep what is sound, use Index.repair"
        " or `colorhist index --repair`"
    )


def error_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF


@contextmanager
def explained(path: str | None, verb: str) -> Iterator[None]:
    """Raises a StorageError in place of a failure to `verb` ("read", say) the index."""
    try:
        yield
    except Error:
        raise
    except UnicodeDecodeError as cause:  # SQLite's message quotes the damaged bytes
        raise damaged(path, "its catalog is unreadable") from cause
    except sqlite3.Error as cause:
        if error_code(cause) in _DAMAGE:
            raise damaged(path, f"its catalog is unreadable ({cause})") from cause
        kind = IndexBusyError if error_code(cause) == sqlite3.SQLITE_BUSY else StorageError
        raise kind(f"cannot {verb} {title(path)}: {cause}") from cause
    except OSError as cause:
        error = StorageError(f"cannot {verb} {title(path)}: {cause.strerror or cause}")
        error.errno = cause.errno
        raise error from cause
