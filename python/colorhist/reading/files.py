"""Sends a file to the decoder for its format."""

import io
from typing import IO

from colorhist.errors import ImageError
from colorhist.reading.formats.jpeg import decode_jpeg
from colorhist.reading.formats.table import FORMATS, HEAD_SIZE, identify
from colorhist.reading.raster import Raster, Request

# Each system call lets go of the GIL, so a small file is read in one. A larger one may be a video
# or be over the limit, and is looked at first.
_SMALL_FILE = 1 << 17


def decode_path(path: str, request: Request) -> Raster:
    """Decodes a file, or a pipe such as /dev/stdin."""
    with io.FileIO(path) as file:
        start = file.read(_SMALL_FILE)
        more = file.read(1)
        if not more:
            return decode_file(io.BytesIO(start), request, path)
        if not file.seekable():
            return decode_file(io.BytesIO(start + more + file.read()), request, path)
        file.seek(0)
        return decode_file(file, request, path)


def decode_file(file: IO[bytes], request: Request, path: str = "") -> Raster:
    """Decodes a seekable file that is positioned at its start."""
    kind = identify(file.read(HEAD_SIZE), path)
    if refusal := FORMATS[kind].refusal:
        raise ImageError(refusal)
    file.seek(0)
    if kind == "JPEG":
        return decode_jpeg(file.read(), request)
    from colorhist.reading.formats import plugins

    if isinstance(file, io.FileIO):
        # Plugins read a few bytes at a time. Closing this buffer leaves `file` open.
        with open(file.fileno(), "rb", closefd=False) as buffered:
            return plugins.decode(buffered, kind)
    return plugins.decode(file, kind)
