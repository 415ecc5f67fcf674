"""The contents of an index at one moment. Nothing in a snapshot ever changes."""

import heapq
import operator
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from colorhist._descriptor import Descriptor
from colorhist.index.keys import Id
from colorhist.index.storage.segment import Rows, Segment, hash_keys, pieces

# Up to this many keys, NumPy's cost for each call outweighs its speed.
_FOUND_ONE_BY_ONE = 32


class Part:
    """A segment, less the rows that have been removed."""

    def __init__(self, segment: Segment, removed: bytes | None) -> None:
        self.segment = segment
        self.removed = removed
        """A bit for each row, as the catalog has it, or None if all rows are live."""
        self.live: NDArray[np.bool_] | None = None
        self.count = segment.info.rows
        if removed is not None:
            self.live = np.unpackbits(~np.frombuffer(removed, np.uint8), count=self.count).view(
                bool
            )
            self.count = int(np.count_nonzero(self.live))

    def rows(self, prefix: bytes = b"") -> Rows:
        """The live rows, or those under a folder."""
        span = self.segment.span(prefix)
        if self.live is None:
            return np.arange(span.start, span.stop)
        return span.start + np.flatnonzero(self.live[span.start : span.stop])

    def without(self, rows: Rows) -> "Part":
        """This part with more rows removed."""
        removed = np.zeros(self.segment.info.rows, bool) if self.live is None else ~self.live
        removed[rows] = True
        return Part(self.segment, np.packbits(removed).tobytes())

    def entries(self, prefix: bytes) -> Iterator[tuple[bytes, Id]]:
        """The keys and ids of `rows(prefix)`, in order."""
        rows = self.rows(prefix)
        for piece in pieces(len(rows), 1024):
            for key in self.segment.keys(rows[piece]):
                yield key, self.segment.id_of(key)


class Places(NamedTuple):
    """Where some keys are. The part is -1 for a key that is nowhere."""

    parts: Rows
    rows: Rows

    def found(self) -> NDArray[np.bool_]:
        """Which keys have a place."""
        return self.parts >= 0

    def by_part(self) -> Iterator[tuple[int, Rows]]:
        """Each part that has any of the keys, with their rows."""
        for number in np.flatnonzero(np.bincount(self.parts + 1)[1:]).tolist():
            yield number, self.rows[self.parts == number]


class Snapshot:
    """The parts of an index. A key is live in one of them at most."""

    def __init__(self, parts: Sequence[Part], state: bytes, has_files: bool) -> None:
        self.parts = parts
        self.state = state
        """A digest of the catalog's list of segments, which changes with any entry."""
        self.has_files = has_files
        """Whether any ids came from a walk of a folder."""
        self.count = sum(part.count for part in parts)

    def find(self, keys: Sequence[bytes]) -> Places:
        """The live row of each key."""
        places = Places(np.full(len(keys), -1, np.intp), np.zeros(len(keys), np.intp))
        if len(keys) > _FOUND_ONE_BY_ONE:
            self._find_many(keys, places)
            return places
        for position, key in enumerate(keys):
            for number, part in enumerate(self.parts):
                row = part.segment.row_of(key)
                if row is not None and (part.live is None or part.live[row]):
                    places.parts[position], places.rows[position] = number, row
                    break
        return places

    def _find_many(self, keys: Sequence[bytes], places: Places) -> None:
        hashes = hash_keys(keys)
        # In order, the probes of a table share cache lines.
        order = hashes.argsort()
        hashes = hashes[order]
        for number, part in enumerate(self.parts):
            for probes, rows in part.segment.candidates(hashes):
                by_row = rows.argsort()
                asked, rows = order[probes[by_row]], rows[by_row]
                wanted = map(keys.__getitem__, asked.tolist())
                same = np.fromiter(map(operator.eq, wanted, part.segment.keys(rows)), bool)
                if part.live is not None:
                    same &= part.live[rows]
                places.parts[asked[same]] = number
                places.rows[asked[same]] = rows[same]

    def descriptor(self, places: Places) -> Descriptor | None:
        """The descriptor at the first of `places`, if there is one."""
        if places.parts[0] < 0:
            return None
        return self.parts[int(places.parts[0])].segment.descriptor(int(places.rows[0]))

    def has_under(self, prefix: bytes) -> bool:
        """Whether any live key starts with a folder's prefix."""
        for part in self.parts:
            span = part.segment.span(prefix)
            if span and (part.live is None or part.live[span.start : span.stop].any()):
                return True
        return False

    def ids(self, prefix: bytes = b"") -> Iterator[Id]:
        """The ids, or those under a folder, in order."""
        return (entry[1] for entry in heapq.merge(*(part.entries(prefix) for part in self.parts)))
