"""Search for the copies of one image, or of all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._descriptor import Descriptor, Segment
from colorhist._support.arguments import flag, real, thread_count
from colorhist.index.keys import Id
from colorhist.index.search.matches import Allowed, Matches, limits, native_segments
from colorhist.index.search.selection import Selection


class Pair(NamedTuple):
    """Two images that are the same picture."""

    a: Id
    b: Id
    score: float
    """From the threshold up to 1, for exact copies."""
    recolored: bool
    """Whether the colors differ in the part that the two share."""


@dataclass(frozen=True, repr=False)
class Duplicates:
    """What `Index.duplicates` found."""

    pairs: list[Pair]
    """Best first. A group of more than about 24 has enough pairs to join it, and not all."""
    groups: list[list[Id]]
    """Largest first, and in each the image with most pixels first. All the images of a group are
    copies of one of them, so a pair may lie across two groups, or outside any."""

    def __repr__(self) -> str:
        return f"<Duplicates: {len(self.pairs):,} pairs, {len(self.groups):,} groups>"


def search_copies(
    segments: Sequence[Segment],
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
    ids, pixels, (a, b, members) = _by_id(owners, [found[name] for name in ("a", "b", "members")])
    if other is None:
        a, b = np.minimum(a, b), np.maximum(a, b)
    order = np.lexsort((b, a, -found["scores"]))
    columns = ids[a], ids[b], found["scores"], found["recolored"].view(bool)
    pairs = list(map(Pair, *(column[order].tolist() for column in columns)))

    sizes = found["sizes"]
    members = members[np.lexsort((members, ~pixels[members], np.arange(len(sizes)).repeat(sizes)))]
    starts, listed = sizes.cumsum() - sizes, ids[members].tolist()
    order = np.lexsort((members[starts], -sizes))
    spans = zip(starts[order].tolist(), sizes[order].tolist(), strict=True)
    return Duplicates(pairs, [listed[start : start + size] for start, size in spans])


def _by_id(
    owners: list[tuple[Selection, int]], locations: list[NDArray[np.intp]]
) -> tuple[NDArray[np.object_], NDArray[np.uint64], list[NDArray[np.intp]]]:
    """The ids and pixel counts of the rows at some locations, in order, and each one's position."""
    codes = [places[:, 0] << 32 | places[:, 1] for places in locations]
    distinct = np.unique(np.concatenate(codes))
    keys: list[bytes] = []
    ids: list[Id] = []
    pixels = np.zeros(len(distinct), np.uint64)
    for segment, (side, number) in enumerate(owners):
        rows = distinct[distinct >> 32 == segment] & 0xFFFFFFFF
        sizes = side.segments[number]["facts"][rows, :8].view("<u4")
        pixels[len(keys) : len(keys) + len(rows)] = sizes.prod(axis=1, dtype=np.uint64)
        own = side.keys(number, rows)
        keys += own
        ids += (side.id_of(number, key) for key in own)
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    positions = order.argsort()
    placed = [positions[distinct.searchsorted(some)] for some in codes]
    return np.array(ids, object)[order], pixels[order], placed
