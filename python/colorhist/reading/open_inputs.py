"""Reads a caller's open file or PIL image, and leaves it as it was."""

import io
import math
import os
import threading
from contextlib import suppress
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile

from colorhist.errors import ImageError
from colorhist.reading.arrays import MAX_ARRAY_PIXELS
from colorhist.reading.files import decode_file
from colorhist.reading.formats.directories import Directory
from colorhist.reading.formats.table import FORMATS
from colorhist.reading.memory import check_size
from colorhist.reading.pillow import copy_raster
from colorhist.reading.pillow_insides import decode_tiles, is_drafted, is_pending
from colorhist.reading.raster import Raster, Request

_THIS_FRAME = Request(skip_blank=False)
# Formats in which Pillow drops tags or misreads some layouts.
_READ_AFRESH = ("AVIF", "BMP", "JPEG2000", "PSD", "TGA", "TIFF")
# What decoders leave where they had no data.
_FILLERS = (0, 127, 128)

# Reading moves a file's position, and a batch may hold one object twice. Objects share a few
# locks, by their identity: the first half for images, which are taken before those for files.
_LOCKS = 251
_locks: list[threading.RLock] = []


def _renew_locks() -> None:
    _locks[:] = [threading.RLock() for _ in range(2 * _LOCKS)]


_renew_locks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


def decode_stream(file: IO[bytes], request: Request) -> Raster:
    """Decodes a file from its start, as Pillow would; a pipe from where it stands."""
    return decode_file(io.BytesIO(_contents(file)), request)


def decode_image(image: Image.Image) -> Raster:
    """Copies a PIL image, or reads its file afresh where Pillow may have got it wrong."""
    with _lock(image):
        check_size(*image.size)
        if (file := _unread_file(image)) is None:
            return _current_frame(image)
        data = _contents(file)
        if not _pillow_falls_short(image, data):
            with suppress(OSError, SyntaxError, ValueError):
                image.load()
                raster = copy_raster(image)
                if np.ravel(raster.pixels[-1, -1])[0] not in _FILLERS:
                    return raster
    return decode_file(io.BytesIO(data), _THIS_FRAME)


def snapshot(image: Any) -> Any:
    """The same image, safe from a generator that goes on to close, seek or overwrite it."""
    if isinstance(image, np.ndarray):
        # One that is past the limit is refused later, unread.
        return image.copy(order="K") if math.prod(image.shape[:2]) <= MAX_ARRAY_PIXELS else image
    # What cannot be copied cannot be read either, and reading it says why.
    with suppress(Exception):
        if isinstance(image, Image.Image):
            if not getattr(image, "is_animated", False) and (file := _unread_file(image)):
                return _contents(file)
            _load(image)
            return image.copy()
        if hasattr(image, "read"):
            return _contents(image)
    return image


def _lock(shared: object) -> threading.RLock:
    return _locks[id(shared) % _LOCKS + (0 if isinstance(shared, Image.Image) else _LOCKS)]


def _contents(file: IO[bytes]) -> bytes:
    if getattr(file, "closed", False):
        raise ImageError("the file is closed")
    if not isinstance(file.read(0), bytes):
        raise ImageError("the file is open as text; open it with mode 'rb'")
    # A member of a streamed archive cannot say whether it seeks, and fails in its own way.
    position = None
    with _lock(file):
        with suppress(Exception):
            if position := file.tell():
                file.seek(0)
        data = file.read()
        if position is not None:
            with suppress(Exception):
                file.seek(position)
    return data


def _unread_file(image: Image.Image) -> IO[bytes] | None:
    """The file of an image that we can read, if it is not yet loaded, drafted or at a frame."""
    if not is_pending(image):
        return None
    file: IO[bytes] | None = getattr(image, "fp", None)
    if file is None:
        raise ImageError("its file was closed before its pixels were loaded")
    kind = FORMATS.get("JPEG" if image.format == "MPO" else str(image.format))
    is_untouched = not is_drafted(image) and (image.format == "PSD" or not image.tell())
    return file if kind and kind.decoder and is_untouched else None


def _pillow_falls_short(image: Image.Image, data: bytes) -> bool:
    if image.format in _READ_AFRESH or ImageFile.LOAD_TRUNCATED_IMAGES or data.endswith(bytes(8)):
        return True
    if image.format != "PNG":
        return False
    from colorhist.reading.formats import png

    return png.is_beyond_pillow(data)


def _current_frame(image: Any) -> Raster:
    if not hasattr(image, "tag_v2"):
        _load(image)
        return copy_raster(image)
    from colorhist.reading.formats import tiff

    if is_pending(image):
        with _lock(image.fp):
            return tiff.decode_page(Directory.first(image.fp).at(image.tag_v2.offset))
    raster = copy_raster(image)
    tiff.fix_gray_levels(raster, image.tag_v2)
    return raster


def _load(image: Image.Image) -> None:
    """`image.load()`, but never forgiving of a file that ends too soon."""
    has_tiles = is_pending(image) and image.format not in ("AVIF", "WEBP", "TIFF", "JPEG2000")
    if not (ImageFile.LOAD_TRUNCATED_IMAGES and has_tiles):
        image.load()
    elif not decode_tiles(image):
        raise ImageError("it is truncated")
