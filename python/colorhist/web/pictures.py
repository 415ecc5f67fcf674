"""Reads an entry's pixels, and encodes them anew. No file is ever sent as it is."""

import io
import math
import os
import stat
from contextlib import suppress
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
from PIL import Image

import colorhist as ch
from colorhist import _core
from colorhist._support.budget import admitted
from colorhist.index.hits import Box
from colorhist.reading import load_picture
from colorhist.web.library import Entry

Size: TypeAlias = Literal["small", "large"]

# The box that each size fits in. A row of the grid has one height, so "small" is wide.
_BOXES = {"small": (900, 360), "large": (2048, 2048)}
# The shorter side to decode. A 4:3 photo still fills the box.
_DECODED_SIDES = {"small": 360, "large": 1500}
_QUALITIES = {"small": 80, "large": 88}


def _stamp(path: str) -> tuple[int, int, int]:
    """What changes when a file does."""
    try:
        status = os.stat(path)
    except OSError as cause:
        raise ch.UnknownIdError(f"the picture's file is out of reach: {cause.strerror}") from cause
    if not stat.S_ISREG(status.st_mode):  # reading a pipe would never end
        raise ch.UnknownIdError("the picture's file is gone")
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def cache_name(path: str, size: Size) -> object:
    """All that a file's rendition depends on."""
    return path, _stamp(path), size, ch.__version__


def _read(source: str | bytes, at_least: int, *, previews: bool = False) -> Image.Image:
    """An upright sRGB picture, perhaps reduced. It waits its turn if memory is short."""
    if isinstance(source, str):
        _stamp(source)
    picture = admitted(partial(load_picture, at_least=at_least, previews=previews), source)
    return Image.fromarray(ch.read_image(picture.pixels))


def rendition(entry: Entry, size: Size) -> bytes:
    """A picture to show. An entry that has no pixels gets a stripe for each of its main colors."""
    if entry.source is None:
        return encode(_stripes(entry.descriptor), "small")
    return encode(_read(entry.source, _DECODED_SIDES[size], previews=size == "small"), size)


def encode(picture: Image.Image, size: Size) -> bytes:
    """Shrinks the picture to fit, as a JPEG, or as a WebP if some of it is transparent."""
    picture.thumbnail(_BOXES[size])
    file = io.BytesIO()
    if picture.mode == "RGBA" and picture.getchannel("A").getextrema() != (255, 255):
        picture.save(file, "webp", quality=_QUALITIES[size], method=0)
    else:
        picture.convert("RGB").save(file, "jpeg", quality=_QUALITIES[size])
    return file.getvalue()


def media_type(data: bytes) -> str:
    """The type of what `encode` gave."""
    return "image/webp" if data.startswith(b"RIFF") else "image/jpeg"


def palette(entry: Entry) -> ch.Histogram:
    """The palette of every pixel, or that of the descriptor if they cannot be read."""
    if entry.palette is not None:
        return entry.palette
    if isinstance(entry.source, str):
        with suppress(ch.Error):
            _stamp(entry.source)
            found: ch.Histogram = admitted(ch.palette, entry.source)
            return found
    return ch.palette(entry.descriptor.histogram)


def describe_region(source: str | bytes, box: Box) -> ch.Descriptor:
    """The descriptor of a part of a picture."""
    left, top, right, bottom = box
    picture = _read(source, math.ceil(_core.LEAST_DECODED_SIDE / min(right - left, bottom - top)))
    rows = slice(int(top * picture.height), math.ceil(bottom * picture.height))
    columns = slice(int(left * picture.width), math.ceil(right * picture.width))
    return ch.describe(np.asarray(picture)[rows, columns])


def _stripes(descriptor: ch.Descriptor) -> Image.Image:
    colors, (width, height) = ch.palette(descriptor.histogram), (120, 90)
    stripe = np.searchsorted(np.cumsum(colors.shares)[:-1], np.arange(width) / width, "right")
    return Image.fromarray(np.tile(colors.rgb[stripe], (height, 1, 1)))
