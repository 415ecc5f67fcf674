"""Keeps segments few and mostly live, at a bounded cost for each row.

Segments fall into tiers, each four times the size of the last, and four of a tier merge. A row is
thus copied about five times on its way to a full segment, and then only when a quarter of its
neighbors have been removed.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from colorhist._descriptor import COLUMNS
from colorhist.index.storage.segment import ColumnSource, Rows, Segment, pieces
from colorhist.index.storage.snapshot import Part

_FAN_IN = 4
# A segment in tier i has fewer live rows than the i-th of these. One past the last is full, which
# bounds the time, memory and spare disk space of a merge.
_TIERS = (256, 1024, 4096, 16384, 65536)
_COPIED_AT_ONCE = 1 << 20


def due(parts: Sequence[Part]) -> list[Part]:
    """Parts that should be rewritten as one; none when all is well."""
    low = 0
    for high in _TIERS:
        if len(tier := [part for part in parts if low <= part.count < high]) >= _FAN_IN:
            return tier[:_FAN_IN]
        low = high
    return [part for part in parts if 4 * part.count <= 3 * part.segment.info.rows][:1]


def gather(sources: Sequence[tuple[Segment, Rows]]) -> tuple[list[bytes], ColumnSource]:
    """The sorted keys of some rows of several segments, and their columns in that order."""
    keys = []
    for segment, rows in sources:
        segment.verify()  # or the copy's new checksums would vouch for damaged rows
        keys += segment.keys(rows)
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    owners = np.repeat(np.arange(len(sources)), [len(rows) for _, rows in sources])[order]
    origins = np.concatenate([rows for _, rows in sources])[order]

    def column(name: str) -> Iterator[NDArray[np.uint8]]:
        for piece in pieces(len(origins), _COPIED_AT_ONCE // COLUMNS[name]):
            block = np.empty((piece.stop - piece.start, COLUMNS[name]), np.uint8)
            for number, (segment, _) in enumerate(sources):
                own = owners[piece] == number
                block[own] = segment.columns[name].take(origins[piece][own], axis=0)
                segment.release()
            yield block

    keys.sort()
    return keys, column
