"""BMP, with its profile and any bit fields. Pillow knows a few of those, and drops alpha."""

import io
import struct
from typing import IO

import numpy as np

from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.plugins import drop_unused_alpha, load_still
from colorhist.reading.memory import check_size
from colorhist.reading.pillow_insides import as_pillow
from colorhist.reading.raster import Raster, Request, allocate, check_missing, strips

_PLAIN, _FIELDS, _FIELDS_WITH_ALPHA = 0, 3, 6
_OLDEST_HEADER, _HEADER_WITH_ALPHA, _OS2_HEADER, _HEADER_WITH_PROFILE = 12, 56, 64, 124
_PLAIN_MASKS = (0xFF0000, 0xFF00, 0xFF, 0)


def decode(file: IO[bytes], _: Request) -> Raster:
    """The picture."""
    data = file.read()
    header_size = data[14]
    depth, coding = struct.unpack_from("<HI", data, 28) if header_size > _OLDEST_HEADER else (0, 0)
    if depth in (16, 32) and coding in (_FIELDS, _FIELDS_WITH_ALPHA) and header_size != _OS2_HEADER:
        has_alpha = header_size >= _HEADER_WITH_ALPHA or coding == _FIELDS_WITH_ALPHA
        masks = struct.unpack_from("<4I" if has_alpha else "<3I", data, 54)
        raster = _unpack(data, depth, masks if any(masks) else _PLAIN_MASKS)
    elif depth == 32 and coding == _PLAIN:
        raster = _unpack(data, depth, _PLAIN_MASKS)
    else:
        raster = load_still("Bmp", io.BytesIO(data))
    if header_size == _HEADER_WITH_PROFILE and data[70:74] == b"DEBM":
        offset, size = struct.unpack_from("<II", data, 126)
        raster.profile = data[14 + offset : 14 + offset + size]
    return raster


def _unpack(data: bytes, depth: int, masks: tuple[int, ...]) -> Raster:
    start, width, signed_height = struct.unpack_from("<I4xIi", data, 10)
    height, stride = abs(signed_height), (width * depth + 31) // 32 * 4
    check_size(width, height)
    present = min(height, max(len(data) - start, 0) // stride)
    check_missing(1 - present / height)
    words = np.ndarray((present, width), f"<u{depth // 8}", data, start, (stride, depth // 8))
    pixels = allocate("RGBA", (width, height))
    pixels[present:] = 0
    if depth == 32 and masks[:3] == _PLAIN_MASKS[:3]:  # the usual layout, in one quick pass
        as_pillow(pixels[:present], "RGBA").frombytes(words.data, "raw", "BGRA")
    else:
        for rows in strips(words):
            for channel, mask in enumerate(masks):
                pixels[:present][rows, :, channel] = _field(words[rows], mask)
    order = slice(None, None, -1 if signed_height > 0 else 1)
    raster = drop_unused_alpha(Raster(pixels[order], "RGBA" if any(masks[3:]) else "RGB"))
    raster.leave_out(np.broadcast_to(np.arange(height)[order, None] >= present, (height, width)))
    return raster


def _field(words: Pixels, mask: int) -> Pixels:
    """The bits under `mask`, from 0 to 255."""
    shift = max((mask & -mask).bit_length() - 1, 0)
    return ((words.astype(np.uint32) & mask) >> shift) * (255 / max(mask >> shift, 1)) + 0.5
