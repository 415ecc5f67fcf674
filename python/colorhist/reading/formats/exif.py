"""The two facts we need from EXIF. Pillow's parser costs more, and warns about damaged blocks."""

import re
import struct
from contextlib import suppress

from colorhist.reading.arrays import Pixels

_ORIENTATION, _EXIF_DIRECTORY, _COLOR_SPACE, _INTEROP_DIRECTORY = 0x0112, 0x8769, 0xA001, 0xA005
_INTEROP_INDEX = 1
_SHORT = 3

SIDEWAYS = (5, 6, 7, 8)
"""The orientations that swap width and height."""


class Exif:
    """An EXIF block. Whatever is missing or damaged reads as absent."""

    def __init__(self, block: bytes) -> None:
        while block.startswith(b"Exif\0\0"):
            block = block[6:]
        self._block = block
        self._order = "<" if block.startswith(b"II") else ">"
        self._main = self._directory(self._number((0, block[4:8])))

    def orientation(self) -> int | None:
        """The orientation tag: 1 to 8, if it is valid."""
        return self._number(self._main.get(_ORIENTATION))

    def says_adobe_rgb(self) -> bool:
        """Whether this marks Adobe RGB as cameras do, with no profile."""
        details = self._directory(self._number(self._main.get(_EXIF_DIRECTORY)))
        # An editor that converts to sRGB sets the color space to 1, and may leave the index.
        if self._number(details.get(_COLOR_SPACE)) == 1:
            return False
        interop = self._directory(self._number(details.get(_INTEROP_DIRECTORY)))
        return interop.get(_INTEROP_INDEX, (0, b""))[1].startswith(b"R03")

    def _directory(self, offset: int | None) -> dict[int, tuple[int, bytes]]:
        """Each tag's type and its four bytes of value."""
        if offset:
            with suppress(struct.error):
                (count,) = struct.unpack_from(self._order + "H", self._block, offset)
                table = self._block[offset + 2 : offset + 2 + 12 * count]
                entries = struct.iter_unpack(self._order + "HH4x4s", table[: len(table) // 12 * 12])
                return {tag: (kind, value) for tag, kind, value in entries}
        return {}

    def _number(self, entry: tuple[int, bytes] | None) -> int | None:
        if entry is None:
            return None
        kind, value = entry
        return int.from_bytes(
            value[:2] if kind == _SHORT else value, "little" if self._order == "<" else "big"
        )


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
