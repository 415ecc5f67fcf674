"""WebP."""

import struct
from typing import IO

import numpy as np

from colorhist.errors import ImageError
from colorhist.reading.animations import first_picture
from colorhist.reading.memory import check_size, is_short
from colorhist.reading.pillow import declared_orientation, declared_profile
from colorhist.reading.pillow_insides import webp_frames
from colorhist.reading.raster import Raster, Request

# More zeros than this at the end of the pixels are suspect. An encoder pads with far fewer.
_SPARE_ZEROS = 32
_FRAME_HEADER = 16


def decode(file: IO[bytes], request: Request) -> Raster:
    """The WebP's first picture."""
    data = file.read()
    check_size(*_canvas_size(data))
    if _ends_in_spare_zeros(data):
        raise ImageError("it is truncated: its pixels end in zeros, as in an unfinished download")
    info, frames = webp_frames(data)
    rasters = (
        Raster(np.frombuffer(frame, np.uint8).reshape(height, width, 4), mode.removesuffix("X"))
        for frame, (width, height), mode in frames
    )
    raster = first_picture(rasters, request)
    raster.profile, raster.orientation = declared_profile(info), declared_orientation(info)
    return raster


def _canvas_size(data: bytes) -> tuple[int, int]:
    """Read here because the decoder allocates its canvas as soon as it is made."""
    if data[12:16] == b"VP8X":
        width, height = (int.from_bytes(data[at : at + 3], "little") + 1 for at in (24, 27))
        return width, height
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", data, 26)
    return width & 0x3FFF, height & 0x3FFF


def _ends_in_spare_zeros(data: bytes) -> bool:
    """Flat areas are coded as zeros too, but then the decoder needs every one of them."""
    start = 12
    while (name := data[start : start + 4]) not in (b"VP8 ", b"VP8L"):
        if not name.strip(b"\0"):
            return False
        size = int.from_bytes(data[start + 4 : start + 8], "little")
        start += 8 + (_FRAME_HEADER if name == b"ANMF" else size + size % 2)
    end = start + 8 + int.from_bytes(data[start + 4 : start + 8], "little")
    if not data.endswith(bytes(_SPARE_ZEROS), start, end):
        return False
    short = data[start + 8 : end - _SPARE_ZEROS // 2 - end % 2]
    head = struct.pack("<4sI4s4sI", b"RIFF", len(short) + 12, b"WEBP", name, len(short))
    try:
        next(webp_frames(head + short)[1])
    except OSError:
        if is_short():
            raise MemoryError from None
        return False
    return True
