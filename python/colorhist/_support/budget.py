"""Keeps the images that the batches of one process decode at a time within its memory."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from colorhist._support.arguments import thread_count
from colorhist.reading.memory import watcher

# Decoding takes from 4 to 16 bytes a pixel, so images get at most about half of the memory.
_BYTES_PER_PIXEL = 32
# Holding more than a large photo for each core would make nothing faster.
_PIXELS_PER_CORE = 64_000_000
_MEMORY_ON_WINDOWS = 8 << 30
_SECONDS_BETWEEN_CHECKS = 0.1


def container_limits(root: Path = Path("/")) -> Iterator[int]:
    """The memory limits, in bytes, of this process's control groups and of those around them."""
    with suppress(OSError):
        for line in os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers not in ("", "memory"):  # versions 2 and 1
                continue
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            inner = PurePosixPath(group.lstrip("/"))
            for folder in (inner, *inner.parents):
                with suppress(OSError, ValueError):  # outside the container, or "max"
                    yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


def _memory() -> int:
    if sys.platform == "win32":
        return _MEMORY_ON_WINDOWS
    import resource

    caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(size for size in (installed, *caps, *container_limits()) if size > 0)


@cache
def most_pixels() -> int:
    """How many pixels may be decoded at a time. A larger image is decoded alone."""
    return min(_memory() // _BYTES_PER_PIXEL, _PIXELS_PER_CORE * thread_count(None))


class _Abandoned(BaseException):
    """No Exception, or the reader would take it for damage in the file."""


class _Budget:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._changed = threading.Condition()
        self._held: dict[int, int] = {}  # pixels, by thread

    def claim(self, pixels: int, stopped: threading.Event | None) -> None:
        thread = threading.get_ident()
        with self._changed:
            if pixels <= self._held.get(thread, 0):
                return
            # Two threads that each kept a small claim while they waited would never go on.
            self._held.pop(thread, None)
            while self._held and sum(self._held.values()) + pixels > most_pixels():
                self._changed.wait(_SECONDS_BETWEEN_CHECKS)
                if stopped and stopped.is_set():
                    raise _Abandoned
            self._held[thread] = pixels

    def release(self) -> None:
        with self._changed:
            if self._held.pop(threading.get_ident(), None):
                self._changed.notify_all()


_BUDGET = _Budget()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_BUDGET.reset)


def is_admitted() -> bool:
    """Whether this thread is inside `admitted`."""
    return watcher.get() is not None


def admitted(
    function: Callable[[Any], Any], image: object, stopped: threading.Event | None = None
) -> Any:
    """`function(image)`, which waits before it decodes until there is room, or until `stopped`."""
    token = watcher.set(lambda pixels: _BUDGET.claim(pixels, stopped))
    try:
        return function(image)
    finally:
        watcher.reset(token)
        _BUDGET.release()
