"""The rows that one search may find, and the way back from its matches to ids."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist._support.arguments import listed
from colorhist.index.hits import Hit, Hits
from colorhist.index.keys import Id, IdLike, to_keys
from colorhist.index.paths import locate
from colorhist.index.search.by_example import Matches
from colorhist.index.storage.segment import Segment
from colorhist.index.storage.snapshot import Part, Snapshot

Among: TypeAlias = Iterable[IdLike] | Callable[[Any], object] | None
Mask: TypeAlias = NDArray[np.bool_]


class _Remembered(NamedTuple):
    state: bytes
    ids: object
    masks: dict[int, Mask]


class Filter:
    """Turns `among` into masks. Comparing ids with the last ones beats looking them up."""

    def __init__(self) -> None:
        self._last: _Remembered | None = None

    def masks(self, snapshot: Snapshot, among: Among, prefix: bytes) -> dict[int, Mask | None]:
        """For each part that has any allowed rows, by its number, which they are. None is all."""
        if among is None:
            return {number: part.live for number, part in enumerate(snapshot.parts)}
        if callable(among):
            return {n: _ask(part, among, prefix) for n, part in enumerate(snapshot.parts)}
        return dict(self._look_up(snapshot, among))

    def _look_up(self, snapshot: Snapshot, among: Iterable[IdLike]) -> dict[int, Mask]:
        given: Any = among
        if isinstance(given, np.ndarray):
            given = given.tolist()
        if type(given) not in (list, tuple, set, frozenset, range):
            given = listed(given, "among", "ids")
        last = self._last
        if last and last.state == snapshot.state and (last.ids is given or last.ids == given):
            return last.masks
        own = given.copy() if isinstance(given, list | set) else given
        places, respelled = locate(snapshot, to_keys(own, "among"))
        masks = {}
        for number, rows in places.by_part():
            masks[number] = np.zeros(snapshot.parts[number].segment.info.rows, bool)
            masks[number][rows] = True
        if not respelled:  # what a relative path means may change
            self._last = _Remembered(snapshot.state, own, masks)
        return masks


def _ask(part: Part, allows: Callable[[Id], object], prefix: bytes) -> Mask:
    mask = np.zeros(part.segment.info.rows, bool)
    mask[part.rows(prefix)] = [bool(allows(id)) for _, id in part.entries(prefix)]
    return mask


class Scope:
    """The rows of a snapshot that are under a folder and in a mask, as the core takes them."""

    def __init__(self, parts: Sequence[Part], masks: dict[int, Mask | None], prefix: bytes) -> None:
        self.columns: list[dict[str, Any]] = []
        self.allowed: list[Mask | None] = []
        self._origins: list[tuple[Segment, int]] = []
        for number, mask in masks.items():
            segment = parts[number].segment
            span, columns = segment.span(prefix), segment.columns
            if not span:
                continue
            if len(span) < segment.info.rows:
                rows = slice(span.start, span.stop)
                columns = {name: column[rows] for name, column in columns.items()}
                mask = None if mask is None else mask[rows]
            self.columns.append({**columns, "blocks": segment.blocks})
            self.allowed.append(mask)
            self._origins.append((segment, span.start))

    def hits(self, matches: Matches, k: int) -> Hits:
        """The best `k` matches. Those with equal scores must be in order of segment and row."""
        chosen = self._contenders(matches, k)
        ranked = []
        for position, number, row, score in zip(
            chosen.tolist(),
            matches.segments[chosen].tolist(),
            matches.rows[chosen].tolist(),
            matches.scores[chosen].tolist(),
            strict=True,
        ):
            segment, start = self._origins[number]
            ranked.append((-score, segment.key(start + row), position, segment))
        ranked.sort()
        boxes = matches.boxes
        return Hits(
            Hit(segment.id_of(key), -score, None if boxes is None else tuple(boxes[at].tolist()))
            for score, key, at, segment in ranked[:k]
        )

    def _contenders(self, matches: Matches, k: int) -> NDArray[np.intp]:
        """Rows are in order of id, so of the ties for last place only a segment's first can win."""
        scores = matches.scores
        if len(scores) <= k:
            return np.arange(len(scores))
        sure = int(np.count_nonzero(scores[:k] > scores[k - 1]))
        starts = sure + matches.segments[sure:].searchsorted(np.arange(len(self._origins) + 1))
        ends = np.minimum(starts[:-1] + (k - sure), starts[1:])
        return np.concatenate([np.arange(sure), *map(np.arange, starts[:-1], ends)])
