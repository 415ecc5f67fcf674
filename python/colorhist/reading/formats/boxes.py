"""The boxes that AVIF, HEIC, JPEG 2000 and JPEG XL files are made of."""

import struct
from collections.abc import Iterator


def boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Each box's name and contents."""
    while len(data) >= 8:
        size, name = struct.unpack_from(">I4s", data)
        start = 8
        if size == 1:
            size, start = int.from_bytes(data[8:16]), 16
        if size < start:  # zero means "to the end"
            size = len(data)
        yield name, data[start:size]
        data = data[size:]


def child(data: memoryview, name: bytes) -> memoryview:
    """The contents of the first box with this name; empty if there is none."""
    return next((body for found, body in boxes(data) if found == name), data[:0])
