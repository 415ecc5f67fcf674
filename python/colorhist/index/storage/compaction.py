"""Keeps segments few and mostly live, at a bounded cost for each row.

Segments fall into tiers, each four times the size of the last, and four of a tier merge. A row is
thus copied about five times on its way to a full segment, and then only when a quarter of its
neighbors have been removed.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from colorhist.index.storage.schema import CURRENT
from colorhist.index.storage.segment import Columns, Rows, Segment, pieces
from colorhist.index.storage.snapshot import Part

_FAN_IN = 4
# A segment in tier i has fewer live rows than the i-th of these. One past the last is full, which
# bounds the time, memory and spare disk space of a merge.
_TIERS = (256, 1024, 4096, 16384, 65536)
_COPIED_AT_ONCE = 1024


def due(parts: Sequence[Part]) -> list[Part]:
    """Parts that should be rewritten as one; none when all is well."""
    parts = [part for part in parts if not part.segment.is_damaged]
    if outdated := [part for part in parts if part.segment.info.schema != CURRENT]:
        return outdated[:1]
    low = 0
    for high in _TIERS:
        if len(tier := [part for part in parts if low <= part.count < high]) >= _FAN_IN:
            return tier[:_FAN_IN]
        low = high
    return [part for part in parts if 4 * part.count <= 3 * part.segment.info.rows][:1]


def gather(sources: Sequence[tuple[Segment, Rows]]) -> tuple[list[bytes], Iterator[Columns]]:
    """The sorted keys of some rows of several segments, and those rows in that order."""
    keys = []
    for segment, rows in sources:
        segment.verify()  # or the copy's new checksums would vouch for damaged rows
        keys += segment.keys(rows)
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    owners = np.repeat(np.arange(len(sources)), [len(rows) for _, rows in sources])[order]
    origins = np.concatenate([rows for _, rows in sources])[order]

    def batch(piece: slice) -> Columns:
        count = piece.stop - piece.start
        columns = {name: np.empty((count, width), np.uint8) for name, width in CURRENT.columns}
        for number, (segment, _) in enumerate(sources):
            own = np.flatnonzero(owners[piece] == number)
            for name, rows in segment.take(origins[piece][own]).items():
                columns[name][own] = rows
        return columns

    keys.sort()
    return keys, map(batch, pieces(len(origins), _COPIED_AT_ONCE))
