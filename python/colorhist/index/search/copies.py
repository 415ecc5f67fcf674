"""Search for the copies of one image, or of all."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._descriptor import Descriptor, SegmentView
from colorhist._support.arguments import flag, real, thread_count
from colorhist.index.keys import Id
from colorhist.index.search.matches import Allowed, Matches, limits, native_segments
from colorhist.index.search.selection import Selection

_PAIRS_AT_ONCE = 1000


class Pair(NamedTuple):
    """Two images that are the same picture."""

    a: Id
    b: Id
    score: float
    """From the threshold up to 1, for exact copies."""
    recolored: bool
    """Whether the colors differ in the part that the two share."""


class Pairs(Sequence[Pair]):
    """Reads like a list, but makes each Pair when it is asked for: there may be millions."""

    def __init__(self, ids: NDArray[np.object_], *columns: NDArray[Any]) -> None:
        self._ids, self._columns = ids, columns

    def __len__(self) -> int:
        return len(self._columns[0])

    @overload
    def __getitem__(self, position: int) -> Pair: ...
    @overload
    def __getitem__(self, position: slice) -> list[Pair]: ...
    def __getitem__(self, position: int | slice) -> Pair | list[Pair]:
        if not isinstance(position, slice):
            start = range(len(self))[position]
            return self[start : start + 1][0]
        a, b, *rest = (column[position] for column in self._columns)
        return list(map(Pair, *(column.tolist() for column in (self._ids[a], self._ids[b], *rest))))

    def __iter__(self) -> Iterator[Pair]:
        for start in range(0, len(self), _PAIRS_AT_ONCE):
            yield from self[start : start + _PAIRS_AT_ONCE]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pairs | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        return repr(self[:]) if len(self) <= _PAIRS_AT_ONCE else f"<{len(self):,} pairs>"


@dataclass(frozen=True, repr=False)
class Duplicates:
    """What `Index.duplicates` found."""

    pairs: Sequence[Pair]
    """Best first. Of more than about 24 linked images, only enough pairs to join them."""
    groups: list[list[Id]]
    """Largest first, and in each the image with most pixels first. All the images of a group are
    copies of one of them, so a pair may lie across two groups, or outside any."""

    def __repr__(self) -> str:
        return f"<Duplicates: {len(self.pairs):,} pairs, {len(self.groups):,} groups>"


def search_copies(
    segments: Sequence[SegmentView],
    query: Descriptor,
    *,
    k: int,
    min_score: float | None = None,
    allowed: Allowed = None,
    exact: bool = False,
    threads: int | None = None,
) -> Matches:
    """The rows that are the same picture as the query."""
    floor = _core.COPY_SCORE if min_score is None else min_score
    options = (*limits(k, floor), flag(exact, "exact"), thread_count(threads))
    rows = native_segments(segments, allowed)
    return Matches(*_core.search_copies(rows, query._described, *options))


def duplicates(
    selection: Selection, other: Selection | None, min_score: float | None, threads: int | None
) -> Duplicates:
    """The copies within a selection, or across two."""
    sides = [selection] if other is None else [selection, other]
    owners = [(side, number) for side in sides for number in range(len(side.segments))]

    def key(segment: int, row: int) -> bytes:
        side, number = owners[segment]
        return side.key(number, row)

    found = _core.duplicates(
        native_segments(selection.segments, selection.allowed),
        None if other is None else native_segments(other.segments, other.allowed),
        _core.COPY_SCORE if min_score is None else real(min_score, "min_score"),
        lambda x, x_row, y, y_row: x_row < y_row if x == y else key(x, x_row) < key(y, y_row),
        thread_count(threads),
    )
    wanted = np.zeros(found["starts"][-1], bool)
    for name in "a", "b", "members":
        wanted[found[name]] = True
    ids, pixels, positions = _by_id(owners, np.split(wanted, found["starts"][1:])[:-1])
    a, b, members = (positions[found.pop(name)] for name in ("a", "b", "members"))
    if other is None:
        a, b = np.minimum(a, b), np.maximum(a, b)
    order = np.lexsort((b, a, -found["scores"]))
    pairs = Pairs(ids, a[order], b[order], found["scores"][order], found["recolored"][order])

    sizes = found["sizes"]
    members = members[np.lexsort((members, ~pixels[members], np.arange(len(sizes)).repeat(sizes)))]
    starts, listed = sizes.cumsum() - sizes, ids[members].tolist()
    order = np.lexsort((members[starts], -sizes))
    spans = zip(starts[order].tolist(), sizes[order].tolist(), strict=True)
    return Duplicates(pairs, [listed[start : start + size] for start, size in spans])


def _by_id(
    owners: list[tuple[Selection, int]], wanted: list[NDArray[np.bool_]]
) -> tuple[NDArray[np.object_], NDArray[np.uint64], NDArray[np.uint32]]:
    """The wanted rows' ids and pixel counts, in order of id; and each row's position in those."""
    keys: list[bytes] = []
    ids: list[Id] = []
    pixels = [np.zeros(0, np.uint64)]
    for (side, number), mask in zip(owners, wanted, strict=True):
        rows = np.flatnonzero(mask)
        keys += (own := side.keys(number, rows))
        ids += (side.id_of(number, key) for key in own)
        facts = _core.gather_facts(native_segments([side.segments[number]], [mask]))
        pixels.append(facts["width"].astype(np.uint64) * facts["height"].astype(np.uint64))
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    chosen = np.concatenate([np.zeros(0, bool), *wanted])
    positions = np.zeros(len(chosen), np.uint32)
    positions[chosen] = order.argsort()
    return np.array(ids, object)[order], np.concatenate(pixels)[order], positions
