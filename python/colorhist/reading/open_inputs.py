"""Reads a caller's open file or PIL image, and leaves it as it was."""

import io
import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
from PIL import Image

from colorhist.errors import ImageError
from colorhist.reading.arrays import MAX_ARRAY_PIXELS
from colorhist.reading.files import decode_file
from colorhist.reading.formats.table import FORMATS, HEAD_SIZE, identify
from colorhist.reading.pillow import copy_raster
from colorhist.reading.raster import Raster, Request

# Reading moves a file's position, and a batch may hold one object twice. Objects share a few
# locks, by their identity.
_locks: list[threading.RLock] = []


def _renew_locks() -> None:
    _locks[:] = [threading.RLock() for _ in range(251)]


_renew_locks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


def decode_stream(file: IO[bytes], request: Request) -> Raster:
    """Decodes a file from its start, as Pillow would; a pipe from where it stands."""
    with _locks[id(file) % len(_locks)], _rewound(file) as seekable:
        return decode_file(seekable, request)


def decode_image(image: Image.Image) -> Raster:
    """Copies a PIL image, or reads its file afresh where Pillow would lose something."""
    with _locks[id(image) % len(_locks)]:
        if (file := _unread_file(image)) and _pillow_falls_short(image, file):
            return decode_stream(file, Request())
        raster = copy_raster(image)
    if hasattr(image, "tag_v2"):
        from colorhist.reading.formats import tiff

        tiff.fix_gray_levels(raster, image)  # type: ignore[arg-type]
    return raster


def snapshot(image: Any) -> Any:
    """The same image, safe from a generator that goes on to close, seek or overwrite it."""
    if isinstance(image, np.ndarray):
        # One that is past the limit is refused later, unread.
        return image.copy(order="K") if math.prod(image.shape[:2]) <= MAX_ARRAY_PIXELS else image
    # What cannot be copied cannot be read either, and reading it says why.
    with suppress(Exception):
        is_pillow = isinstance(image, Image.Image)
        if file := _unread_file(image) if is_pillow else hasattr(image, "read") and image:
            with _rewound(file) as seekable:
                data = seekable.read()
            if not is_pillow or not FORMATS[identify(data[:HEAD_SIZE])].refusal:
                return data
        if is_pillow:
            return image.copy()
    return image


@contextmanager
def _rewound(file: IO[bytes]) -> Iterator[IO[bytes]]:
    if getattr(file, "closed", False):
        raise ImageError("the file is closed")
    if not isinstance(file.read(0), bytes):
        raise ImageError("the file is open as text; open it with mode 'rb'")
    if not (hasattr(file, "seekable") and file.seekable()):
        yield io.BytesIO(file.read())
        return
    position = file.tell()
    file.seek(0)
    try:
        yield file
    finally:
        file.seek(position)


def _unread_file(image: Image.Image) -> IO[bytes] | None:
    """The file of an image that was opened, and not yet loaded, drafted or moved to a frame."""
    file: IO[bytes] | None = getattr(image, "fp", None)
    # AVIF has no tiles in Pillow 13, and lets go of its file when it is loaded.
    if not (getattr(image, "tile", None) or (image.format == "AVIF" and file is not None)):
        return None
    if file is None:
        raise ImageError("its file was closed before its pixels were loaded")
    drafted = bool(getattr(image, "decoderconfig", None))
    return None if drafted or image.tell() else file


def _pillow_falls_short(image: Image.Image, file: IO[bytes]) -> bool:
    if image.format != "PNG":
        return image.format in ("AVIF", "BMP", "JPEG2000", "TIFF")
    from colorhist.reading.formats import png, sixteen_bit

    if sixteen_bit.is_deep_color(image) or ("transparency" in image.info and image.mode == "L"):
        return True
    with _rewound(file) as seekable:
        return png.read_cicp(seekable) is not None
