"""JPEG, the format where speed counts: one look at the markers, one call to Pillow's decoder."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from colorhist.errors import ImageError
from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.directories import Directory
from colorhist.reading.formats.exif import Exif, xmp_orientation
from colorhist.reading.memory import check_size
from colorhist.reading.pillow_insides import decode_jpeg_into
from colorhist.reading.profiles.spaces import ADOBE_RGB
from colorhist.reading.raster import Raster, Request, allocate, can_stand_in

# A marker that has a length. Searching for it skips padding and stray bytes, as libjpeg does.
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SCALABLE = frozenset((0xC0, 0xC1, 0xC2, 0xC9, 0xCA))  # lossless JPEG decodes only at full size
_PROGRESSIVE = (0xC2, 0xCA)
_APP1, _APP2, SCAN = 0xE1, 0xE2, 0xDA
_MODES = {1: "L", 3: "RGB", 4: "CMYK"}
_NO_DATA = 128  # the gray that libjpeg gives the blocks that a file lacks
_MPF_ENTRIES, _LARGE_THUMBNAIL = 0xB002, 1


@dataclass(slots=True)
class Header:
    """What the segments before the first scan say."""

    coding: int = 0
    bits: int = 0
    width: int = 0
    height: int = 0
    components: bytes = b""
    """Three bytes for each: its id, its sampling factors and its table."""
    exif: bytes = b""
    xmp: bytes = b""
    icc_parts: list[bytes] = field(default_factory=list)
    mpf: slice | None = None
    first_scan: int = 0


def decode(file: IO[bytes], request: Request) -> Raster:
    """The first picture in the file, which is the SDR one if a gain map follows."""
    return decode_bytes(file.read(), request)


def decode_bytes(data: bytes, request: Request) -> Raster:
    """`decode` for a file in memory."""
    header = read_header(data)
    raster = _preview(data, header, request) if request.previews else None
    raster = raster or _picture(data, header, request.at_least)
    raster.full_size = header.width, header.height
    icc = b"".join([part[2:] for part in sorted(header.icc_parts)])
    raster.profile = icc or None
    if header.exif:
        exif = Exif(header.exif)
        raster.orientation = exif.orientation()
        if not icc and exif.says_adobe_rgb():
            raster.profile = ADOBE_RGB
    if header.xmp and raster.orientation is None:
        raster.orientation = xmp_orientation(header.xmp)
    return raster


def read_header(data: bytes) -> Header:
    """Raises ImageError if there is no frame header and first scan."""
    header = Header()
    end = 2
    while match := _MARKER.search(data, end):
        marker, start = match[1][0], match.end()
        end = start + max(int.from_bytes(match[2]) - 2, 0)
        if marker in _FRAMES and not header.coding and start + 6 <= end <= len(data):
            header.bits, header.height, header.width, count = struct.unpack_from(
                ">BHHB", data, start
            )
            header.coding, header.components = marker, data[start + 6 : end][: 3 * count]
        elif marker == _APP1:
            if data.startswith(b"Exif\0", start):
                header.exif = header.exif or data[start + 6 : end]
            elif data.startswith(b"http://ns.adobe.com/xap/1.0/\0", start):
                header.xmp = data[start:end]
        elif marker == _APP2:
            if data.startswith(b"ICC_PROFILE\0", start):
                header.icc_parts.append(data[start + 12 : end])  # each starts with its number
            elif data.startswith(b"MPF\0", start):
                header.mpf = slice(start + 4, end)
        elif marker == SCAN and header.coding:
            header.first_scan = match.start()
            return header
    raise ImageError("the JPEG is truncated or damaged: it ends before its pixels begin")


def decode_pixels(data: bytes, header: Header, scale: int) -> Pixels:
    """The stored values, with each side divided by `scale`: 1, 2, 4 or 8."""
    mode = _MODES[len(header.components) // 3]
    pixels = allocate(mode, (-(-header.width // scale), -(-header.height // scale)))
    decode_jpeg_into(pixels, mode, data, scale)
    return pixels


def _picture(data: bytes, header: Header, at_least: int | None) -> Raster:
    width, height, channels = header.width, header.height, len(header.components) // 3
    if header.bits != 8 or channels not in _MODES or not width or not height:
        raise ImageError(
            f"a {width}x{height} JPEG with {channels} channels of {header.bits} bits "
            "is not supported"
        )
    scale = 1
    if at_least and header.coding in _SCALABLE:
        while scale < 8 and min(width, height) >= 2 * scale * at_least:
            scale *= 2
    # A progressive file keeps every coefficient until its last scan, whatever the scale.
    check_size(width, height, 1 if header.coding in _PROGRESSIVE else scale)
    pixels = None
    with suppress(ValueError):
        pixels = decode_pixels(data, header, scale)
        corner = pixels[-1, -1, :3].tolist() if channels > 1 else [int(pixels[-1, -1])]
        is_filled_in = all(abs(value - _NO_DATA) <= 1 for value in corner)
        if data[-1] and not is_filled_in:  # an unfinished download may end in zeros
            return Raster(pixels, _MODES[channels])
    from colorhist.reading.formats.jpeg_cut import finished, missing_pixels

    whole = finished(data, header)
    if pixels is None or whole is not data:
        pixels, is_filled_in = decode_pixels(whole, header, scale), True
    raster = Raster(pixels, _MODES[channels])
    if is_filled_in:
        raster.leave_out(missing_pixels(whole, header, scale))
    return raster


def _preview(data: bytes, header: Header, request: Request) -> Raster | None:
    for preview in _large_thumbnails(data, header):
        with suppress(ImageError, ValueError):  # the picture itself may still be sound
            small = read_header(preview)
            if can_stand_in((small.width, small.height), (header.width, header.height)):
                raster = _picture(preview, small, request.at_least)
                raster.is_preview = True
                return raster
    return None


def _large_thumbnails(data: bytes, header: Header) -> Iterator[bytes]:
    """The previews that a camera lists in the multi-picture format (MPF)."""
    if header.mpf:
        index = Directory.first(io.BytesIO(data[header.mpf]))
        entries = index.data(_MPF_ENTRIES)
        for kind, size, offset in struct.iter_unpack(
            index.order + "3I4x", entries[: len(entries) // 16 * 16]
        ):
            start = header.mpf.start + offset
            if kind >> 16 & 0xFF == _LARGE_THUMBNAIL and data.startswith(b"\xff\xd8", start):
                yield data[start : start + size]
