"""Sends a file to the decoder for its format."""

import io
from typing import IO

from colorhist.errors import ImageError
from colorhist.reading.formats.jpeg import decode_jpeg
from colorhist.reading.formats.table import HEAD_SIZE, REFUSALS, identify
from colorhist.reading.raster import Raster

# Each system call lets go of the GIL, so a small file is read in one. A larger one may be a video
# or be over the limit, and is looked at first.
_SMALL_FILE = 1 << 17


def decode_path(path: str, at_least: int | None) -> Raster:
    """Decodes a file, or a pipe such as /dev/stdin."""
    with io.FileIO(path) as file:
        start = file.read(_SMALL_FILE)
        more = file.read(1)
        if not more:
            return decode_file(io.BytesIO(start), at_least, path)
        if not file.seekable():
            return decode_file(io.BytesIO(start + more + file.read()), at_least, path)
        file.seek(0)
        return decode_file(file, at_least, path)


def decode_file(file: IO[bytes], at_least: int | None, path: str = "") -> Raster:
    """Decodes a seekable file that is positioned at its start."""
    kind = identify(file.read(HEAD_SIZE), path)
    if kind in REFUSALS:
        raise ImageError(REFUSALS[kind])
    file.seek(0)
    if kind == "JPEG":
        return decode_jpeg(file.read(), at_least)
    from colorhist.reading.formats import plugins

    if isinstance(file, io.FileIO):
        # Plugins read a few bytes at a time. Closing this buffer leaves `file` open.
        with open(file.fileno(), "rb", closefd=False) as buffered:
            return plugins.decode(buffered, kind)
    return plugins.decode(file, kind)
