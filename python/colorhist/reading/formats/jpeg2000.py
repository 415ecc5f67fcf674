"""JPEG 2000, with its profile, and with the whites that Pillow turns black in deep color."""

import io
import struct
from typing import IO

import numpy as np

from colorhist.errors import ImageError
from colorhist.reading.formats.boxes import child
from colorhist.reading.formats.plugins import load_still
from colorhist.reading.raster import Raster, Request, strips

_START, _QUANTIZERS, _TILE = b"\xff\x4f\xff\x51", (0xFF5C, 0xFF5D), 0xFF90
_GUARD_BIT = 1 << 5
_MIDDLE = 128
# How far the picture at half the contrast may stray on average, in levels, when doubled.
_LOSS = 8


def decode(file: IO[bytes], _: Request) -> Raster:
    """The picture, at 8 bits if it is in color."""
    data = file.read()
    codestream = data if data.startswith(_START) else child(memoryview(data), b"jp2c")
    channels, depth = struct.unpack_from(">HB", codestream, 40)
    raster = load_still("Jpeg2K", io.BytesIO(data))
    if channels > 1 and depth & 0x7F > 7:
        _restore_whites(raster, data, data.index(codestream[:64]))
    color = child(child(memoryview(data), b"jp2h"), b"colr")
    raster.profile = bytes(color[3:]) if color and color[0] in (2, 3) else None
    return raster


def _restore_whites(raster: Raster, data: bytes, start: int) -> None:
    """Pillow rounds the brightest values up to 256, which it stores as 0.

    With one guard bit less, the picture decodes at half the contrast, which tells them from black.
    """
    faint, position = bytearray(data), start + 2
    while (segment := struct.unpack_from(">HH", data, position))[0] != _TILE:
        if segment[0] in _QUANTIZERS:
            style = position + 4 + _QUANTIZERS.index(segment[0])
            faint[style] -= _GUARD_BIT if faint[style] >= _GUARD_BIT else 0
        position += 2 + segment[1]
    channels = 3 if raster.mode == "RGB" else 4
    halved = load_still("Jpeg2K", io.BytesIO(faint)).pixels[..., :channels]
    pixels = raster.pixels[..., :channels]
    for rows in strips(pixels):
        strip, doubled = pixels[rows], 2 * halved[rows].astype(np.int16) - _MIDDLE
        strip[(strip == 0) & (doubled > _MIDDLE)] = 255
        if np.abs(doubled.clip(0, 255) - strip).mean() > _LOSS:
            raise ImageError("this kind of JPEG 2000 with over 8 bits a channel is not supported")
