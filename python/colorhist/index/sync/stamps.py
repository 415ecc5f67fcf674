"""Tells whether a file may have changed, without reading it."""

import os
import sys
import time
from collections.abc import Callable
from typing import TypeAlias

Stamp: TypeAlias = tuple[int, int, int]
"""A file's size, and its times of modification and of any change in nanoseconds.

Tools can put the first time back, but not the second.
"""

_INT63 = 2**63 - 1
# How finely drives record times: most by the system's clock, and FAT in whole pairs of seconds.
_TICK, _COARSE_TICK = 20_000_000, 2 * 10**9


def _stamp(status: os.stat_result, changed: int) -> Stamp:
    return status.st_size, status.st_mtime_ns & _INT63, changed & _INT63


if sys.platform == "win32":
    from colorhist.index.sync.windows import change_time, change_times

    def stamp(path: "str | os.DirEntry[str]") -> Stamp:
        """The stamp of one file."""
        return _stamp(os.stat(path), change_time(os.fspath(path)))

    def stamper(folder: str) -> Callable[[os.DirEntry[str]], Stamp]:
        """A faster `stamp` for the entries of one folder."""
        times = change_times(folder)

        def from_listing(entry: os.DirEntry[str]) -> Stamp:
            if entry.is_symlink() or entry.name not in times:
                return stamp(entry)
            return _stamp(entry.stat(), times[entry.name])

        return from_listing

else:

    def stamp(path: "str | os.DirEntry[str]") -> Stamp:
        """The stamp of one file."""
        status = os.stat(path) if isinstance(path, str) else path.stat()
        return _stamp(status, status.st_ctime_ns)

    def stamper(folder: str) -> Callable[[os.DirEntry[str]], Stamp]:
        """`stamp` for the entries of one folder."""
        return stamp


def settled_stamp(path: str) -> Stamp:
    """The stamp to record. One so recent that another write might not change it never matches."""
    size, mtime, ctime = stamp(path)
    tick = _TICK if mtime % 10**9 or ctime % 10**9 else _COARSE_TICK
    now = time.time_ns()
    return size, mtime, -1 if min(abs(now - mtime), abs(now - ctime)) < tick else ctime
