"""JPEG, the format where speed counts: one look at the markers, one call to Pillow's decoder."""

import re
import struct

from colorhist.errors import ImageError
from colorhist.reading.formats.exif import Exif, xmp_orientation
from colorhist.reading.memory import check_size
from colorhist.reading.profiles.spaces import ADOBE_RGB, Profile
from colorhist.reading.raster import Raster, Request, allocate, as_pillow

# A marker that has a length. Searching for it skips padding and stray bytes, as libjpeg does.
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SCALABLE = frozenset((0xC0, 0xC1, 0xC2, 0xC9, 0xCA))  # lossless JPEG decodes only at full size
_PROGRESSIVE = (0xC2, 0xCA)
_APP1, _APP2, _SCAN = 0xE1, 0xE2, 0xDA
# By number of components: the mode, and how it is stored. Adobe's CMYK is inverted.
_MODES = {1: ("L", "L"), 3: ("RGB", "RGB"), 4: ("CMYK", "CMYK;I")}


def decode_jpeg(data: bytes, request: Request) -> Raster:
    """The first picture in `data`, which is the SDR one if a gain map follows."""
    frame, exif_block, xmp, icc = _read_header(data)
    coding, bits, height, width, components = struct.unpack_from(">xB2xBHHB", frame)
    if bits != 8 or components not in _MODES or not width or not height:
        raise ImageError(
            f"a {width}x{height} JPEG with {components} channels of {bits} bits is not supported"
        )
    scale, at_least = 1, request.at_least if coding in _SCALABLE else None
    while at_least and scale < 8 and min(width, height) >= 2 * scale * at_least:
        scale *= 2
    # A progressive file keeps every coefficient until its last scan, whatever the scale.
    check_size(width, height, 1 if coding in _PROGRESSIVE else scale)
    mode, stored_as = _MODES[components]
    pixels = allocate(mode, (-(-width // scale), -(-height // scale)))
    as_pillow(pixels, mode).frombytes(data, "jpeg", (stored_as, "", scale, 0))

    profile: Profile | None = icc or None
    orientation = None
    if exif_block:
        exif = Exif(exif_block)
        orientation = exif.orientation()
        if not icc and exif.says_adobe_rgb():
            profile = ADOBE_RGB
    if xmp and orientation is None:
        orientation = xmp_orientation(xmp)
    return Raster(pixels, mode, profile, orientation, (width, height))


def _read_header(data: bytes) -> tuple[bytes, bytes, bytes, bytes]:
    """The frame header, the EXIF block, the XMP packet and the ICC profile; empty if absent."""
    frame = exif = xmp = b""
    icc_parts = []
    end = 2
    while match := _MARKER.search(data, end):
        marker, start = match[1][0], match.end()
        end = start + max(int.from_bytes(match[2]) - 2, 0)
        if marker in _FRAMES:
            frame = frame or data[match.start() : end]
        elif marker == _APP1:
            if data.startswith(b"Exif\0", start):
                exif = exif or data[start + 6 : end]
            elif data.startswith(b"http://ns.adobe.com/xap/1.0/\0", start):
                xmp = data[start:end]
        elif marker == _APP2 and data.startswith(b"ICC_PROFILE\0", start):
            icc_parts.append(data[start + 12 : end])  # each starts with its number and the count
        elif marker == _SCAN and frame:
            return frame, exif, xmp, b"".join([part[2:] for part in sorted(icc_parts)])
    raise ImageError("the JPEG is truncated or damaged: it ends before its pixels begin")
