"""Sends a file to the decoder for its format, which is imported when it is first needed."""

import io
import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import IO

from colorhist.errors import ImageError
from colorhist.reading.formats.table import FORMATS, HEAD_SIZE, identify
from colorhist.reading.raster import Raster, Request

# Each system call lets go of the GIL, so a small file is read in one. A larger one may be a video
# or be over the limit, and is looked at first.
_SMALL_FILE = 1 << 17


def decode_path(path: str, request: Request) -> Raster:
    """Decodes a file, or a pipe such as /dev/stdin."""
    with _open(path) as file:
        start = file.read(_SMALL_FILE)
        more = file.read(1)
        if not more:
            return decode_file(io.BytesIO(start), request, path)
        if not file.seekable():
            return decode_file(io.BytesIO(start + more + file.read()), request, path)
        file.seek(0)
        with io.BufferedReader(file) as buffered:
            return decode_file(buffered, request, path)


def _open(path: str) -> io.FileIO:
    try:
        return io.FileIO(path)
    except PermissionError:
        if os.path.isdir(path):  # which Windows reports so
            raise IsADirectoryError from None
        raise


def decode_file(file: IO[bytes], request: Request, path: str = "") -> Raster:
    """Decodes a seekable file that is positioned at its start."""
    key = identify(file.read(HEAD_SIZE), path)
    if refusal := FORMATS[key].refusal:
        raise ImageError(refusal)
    file.seek(0)
    return _decoder(key)(file, request)


@cache
def _decoder(key: str) -> Callable[[IO[bytes], Request], Raster]:
    module, _, function = FORMATS[key].decoder.partition(".")
    return getattr(import_module(f"{__package__}.formats.{module}"), function or "decode")  # type: ignore[no-any-return]
