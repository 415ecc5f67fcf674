"""The two facts we need from EXIF: orientation, and the mark of Adobe RGB."""

import io
import re

from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.directories import Directory

ORIENTATION, EXIF_DIRECTORY, COLOR_SPACE = 0x0112, 0x8769, 0xA001
_INTEROP_DIRECTORY, _INTEROP_INDEX = 0xA005, 1

SIDEWAYS = (5, 6, 7, 8)
"""The orientations that swap width and height."""


class Exif:
    """An EXIF block. Whatever is missing or damaged reads as absent."""

    def __init__(self, block: bytes) -> None:
        while block.startswith(b"Exif\0\0"):
            block = block[6:]
        self._main = Directory.first(io.BytesIO(block))

    def orientation(self) -> int | None:
        """The orientation tag: 1 to 8, if it is valid."""
        return next(iter(self._main.numbers(ORIENTATION)), None)

    def says_adobe_rgb(self) -> bool:
        """Whether this marks Adobe RGB as cameras do, with no profile."""
        return marks_adobe_rgb(self._main.child(EXIF_DIRECTORY))


def marks_adobe_rgb(details: Directory) -> bool:
    """`Exif.says_adobe_rgb`, given the EXIF directory."""
    # An editor that converts to sRGB sets the color space to 1, and may leave the index.
    if details.number(COLOR_SPACE) == 1:
        return False
    return details.child(_INTEROP_DIRECTORY).data(_INTEROP_INDEX).startswith(b"R03")


def text_exif(text: str) -> bytes:
    """The block that ImageMagick spells in PNG's text: a name, a length, then hexadecimal."""
    try:
        return bytes.fromhex("".join(text.split()[2:]))
    except ValueError:
        return b""


def xmp_orientation(packet: bytes | str) -> int | None:
    """The orientation in an XMP packet, which counts when EXIF has none."""
    text = packet.encode(errors="replace") if isinstance(packet, str) else packet
    match = re.search(rb'tiff:Orientation(?:="|>)([1-8])', text)
    return int(match[1]) if match else None


def upright(pixels: Pixels, orientation: int | None) -> Pixels:
    """A view of `pixels` as they are meant to be shown."""
    if orientation in SIDEWAYS:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels
