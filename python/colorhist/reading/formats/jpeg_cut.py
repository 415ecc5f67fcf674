"""Finds what a JPEG lacks. libjpeg fills that in with gray, and Pillow hides its warning."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from colorhist.errors import ImageError
from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.jpeg import SCAN, Header, decode_pixels

_END = b"\xff\xd9"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")  # any but a restart
_HUFFMAN = (0xC0, 0xC1, 0xC2)
_BLOCK = 8
# Stray data, for a decoder that wants more at once or after any of the restart markers.
_NOISE = bytes(number * 73 % 251 for number in range(1, 97))
_PROBE = _NOISE + b"".join(bytes((0xFF, 0xD0 + number)) + _NOISE for number in range(8))


class _Scan(NamedTuple):
    components: bytes
    first: int
    last: int
    """The range of coefficients that it holds."""
    refines: bool
    is_final: bool
    """Whether it has their lowest bit."""
    end: int


def finished(data: bytes, header: Header) -> bytes:
    """`data` itself if it has its end marker; else its scans, closed with one."""
    scans = list(_scans(data, header))
    if scans and data.startswith(_END, scans[-1].end):
        return data
    if not (header.coding in _HUFFMAN and _lacks_only_detail(scans, header.components[::3])):
        raise ImageError("the JPEG is truncated or damaged: it lacks whole passes over its pixels")
    return data[: scans[-1].end].rstrip(b"\0").rstrip(b"\xff") + _END


def missing_pixels(data: bytes, header: Header, scale: int) -> Pixels:
    """Where a finished file has no data, at the size that `decode_pixels` gives for `scale`.

    A decoder skips stray bytes after a whole scan. If they change a block, it had run out.
    """
    rows, columns = np.ogrid[: header.height : scale, : header.width : scale]
    nothing = np.zeros((rows.size, columns.size), bool)
    if header.coding not in _HUFFMAN:
        return nothing
    ends = [scan.end for scan in _scans(data, header) if scan.first == 0 and not scan.refines]
    probed = _PROBE.join(data[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True))
    plain, changed = (np.atleast_3d(decode_pixels(file, header, _BLOCK)) for file in (data, probed))
    block_rows, block_columns = (plain != changed).any(axis=2).nonzero()
    if not block_rows.size:
        return nothing
    # Blocks are stored in units, row by row. All from the first changed unit on are missing.
    sampling = header.components[1::3] if len(header.components) > 3 else b"\x11"
    across, down = max(both >> 4 for both in sampling), max(both & 15 for both in sampling)
    first = (block_rows // down * header.width + block_columns // across).min()
    return np.asarray(
        rows // (_BLOCK * down) * header.width + columns // (_BLOCK * across) >= first
    )


def _scans(data: bytes, header: Header) -> Iterator[_Scan]:
    start = header.first_scan
    while start + 4 <= len(data) and data[start + 1] not in b"\xd8\xd9":
        body = start + 2 + max(int.from_bytes(data[start + 2 : start + 4]), 2)
        following = _MARKER.search(data, body)
        end = following.start() if following else len(data)
        fields = data[start + 4 : body]
        if data[start + 1] == SCAN and len(fields) >= 6 and body <= len(data):
            first, last, bits = fields[-3:] if header.coding == 0xC2 else (0, 63, 0)
            yield _Scan(fields[1:-3:2], first, last, bits > 15, not bits & 15, end)
        start = end


def _lacks_only_detail(scans: list[_Scan], components: bytes) -> bool:
    """Whether every component has begun, and the first has reached its last pass."""
    begun = {component for scan in scans if scan.first == 0 for component in scan.components}
    passes = (scan for scan in scans if components[0] in scan.components and scan.is_final)
    finest = {number for scan in passes for number in range(scan.first, scan.last + 1)}
    return begun >= set(components) and finest >= set(range(1, 64))
