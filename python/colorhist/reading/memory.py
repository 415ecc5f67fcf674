"""The limits on an image's size, and the one call that comes before its pixels are allocated."""

import sys
from collections.abc import Callable
from contextvars import ContextVar

import numpy as np

from colorhist.errors import ImageError

MAX_PIXELS = 500_000_000

watcher: ContextVar[Callable[[int], object] | None] = ContextVar("watcher", default=None)
"""Hears how many pixels this thread is about to decode or copy, and may keep it waiting.

One image may be announced several times. It needs the largest of the counts, not their sum.
"""

_announced = ContextVar("announced", default=0)
# More than any decoder takes: for each pixel, and for its own code, tables and threads.
_BYTES_PER_PIXEL, _BYTES_PER_DECODER = 24, 64 << 20


def announce(pixels: int) -> None:
    """Call this, or `check_size`, before allocating so many pixels."""
    _announced.set(max(pixels, _announced.get()))
    if hear := watcher.get():
        hear(pixels)


def check_size(width: int, height: int, scale: int = 1) -> None:
    """Refuses a file past the limit, or else announces it, with its sides divided by `scale`."""
    if min(width, height) <= 0:
        raise ImageError(f"it is truncated or damaged: it gives its size as {width}x{height}")
    if width * height > MAX_PIXELS:
        raise ImageError(
            f"{width}x{height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )
    announce(width * height // scale**2)


def forget_size() -> None:
    """Call this before each file, so that its failure is not judged by another's size."""
    _announced.set(0)


def is_short() -> bool:
    """Whether there is too little memory to be sure of decoding the current image."""
    try:
        np.empty(_BYTES_PER_PIXEL * _announced.get() + _BYTES_PER_DECODER, np.uint8)  # untouched
    except MemoryError:
        return True
    return False


def is_capped() -> bool:
    """Whether this process has a limit, which another thread may have used up a moment ago."""
    if sys.platform == "win32":
        return False
    import resource

    limits = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    return any(resource.getrlimit(limit)[0] != resource.RLIM_INFINITY for limit in limits)
