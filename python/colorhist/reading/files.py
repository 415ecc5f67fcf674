"""Sends an open file to the decoder for its format."""

import io
from typing import IO

from colorhist.errors import ImageError
from colorhist.reading.formats import HEAD_SIZE, REFUSALS, identify
from colorhist.reading.jpeg import decode_jpeg
from colorhist.reading.raster import Raster


def decode_file(file: IO[bytes], at_least: int | None, path: str = "") -> Raster:
    """Decodes a seekable file that is positioned at its start."""
    kind = identify(file.read(HEAD_SIZE), path)
    if kind in REFUSALS:
        raise ImageError(REFUSALS[kind])
    file.seek(0)
    if kind == "JPEG":
        return decode_jpeg(file.read(), at_least)
    from colorhist.reading import plugins

    if isinstance(file, io.FileIO):
        # Plugins read a few bytes at a time. A second descriptor object leaves `file` open.
        with open(file.fileno(), "rb", closefd=False) as buffered:
            return plugins.decode(buffered, kind)
    return plugins.decode(file, kind)
