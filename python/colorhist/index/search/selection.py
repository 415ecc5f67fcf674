"""The rows that one question is about, and the way back from its matches to ids."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from colorhist._support.arguments import listed
from colorhist.index.hits import Hit, Hits
from colorhist.index.keys import Id, IdLike, to_keys
from colorhist.index.paths import locate
from colorhist.index.search.matches import Mask, Matches, Prepared
from colorhist.index.storage.segment import Rows, Segment
from colorhist.index.storage.snapshot import Snapshot

Among: TypeAlias = Iterable[IdLike] | Callable[[Any], object] | None


# Most questions are about all rows, and checking every column takes longer than a small search.
_WHOLE: WeakKeyDictionary[Snapshot, Selection] = WeakKeyDictionary()


class Span(NamedTuple):
    """A run of the rows of one of a snapshot's parts."""

    part: int
    segment: Segment
    rows: range


class Selection:
    """Some rows of a snapshot, as the core takes them: a run of each segment, and a mask on that.

    A folder gives the runs. Everything else that limits a question gives masks, which intersect.
    """

    def __init__(self, spans: list[Span], segments: Prepared, allowed: list[Mask | None]) -> None:
        self.spans, self.segments, self.allowed = spans, segments, allowed

    @classmethod
    def under(cls, snapshot: Snapshot, prefix: bytes) -> Selection:
        """The live rows under a folder, or all of them for an empty prefix."""
        if not prefix and (known := _WHOLE.get(snapshot)) is not None:
            return known
        spans, segments, allowed = [], [], []
        for number, part in enumerate(snapshot.parts):
            if span := part.segment.span(prefix):
                rows = slice(span.start, span.stop)
                columns = {name: column[rows] for name, column in part.segment.columns.items()}
                spans.append(Span(number, part.segment, span))
                segments.append({**columns, "blocks": part.segment.blocks})
                allowed.append(None if part.live is None else part.live[rows])
        selection = cls(spans, Prepared(segments), allowed)
        return selection if prefix else _WHOLE.setdefault(snapshot, selection)

    def __len__(self) -> int:
        return sum(
            len(span.rows) if mask is None else int(np.count_nonzero(mask))
            for span, mask in zip(self.spans, self.allowed, strict=True)
        )

    def where(self, masks: Iterable[Mask]) -> Selection:
        """The rows that are also in `masks`, one for each of `segments`."""
        both = [
            new if old is None else old & new for old, new in zip(self.allowed, masks, strict=True)
        ]
        return self.narrowed(both)

    def narrowed(self, allowed: Sequence[Mask | None]) -> Selection:
        """The same runs with masks that were made from `allowed`, and so need no intersecting."""
        return Selection(self.spans, self.segments, list(allowed))

    def among(self, masks: Sequence[Mask]) -> Selection:
        """The same, with a mask for each whole part of the snapshot."""
        return self.where(masks[part][rows.start : rows.stop] for part, _, rows in self.spans)

    def accepted_by(self, accepts: Callable[[Id], object]) -> Selection:
        """The rows whose ids a function accepts."""
        verdicts = (bool(accepts(id)) for _, id in self.entries())
        masks = [np.zeros(len(span.rows), bool) for span in self.spans]
        for number, mask in enumerate(masks):
            rows = self.rows(number)
            mask[rows] = np.fromiter(verdicts, bool, len(rows))
        return self.narrowed(masks)

    def rows(self, number: int) -> Rows:
        """The selected rows of one of `segments`."""
        mask = self.allowed[number]
        return np.arange(len(self.spans[number].rows)) if mask is None else np.flatnonzero(mask)

    def entries(self) -> Iterator[tuple[bytes, Id]]:
        """The key and id of each selected row, segment by segment."""
        for number, span in enumerate(self.spans):
            for key in self.keys(number, self.rows(number)):
                yield key, span.segment.id_of(key)

    def keys(self, number: int, rows: Rows) -> list[bytes]:
        """The keys of some rows of one of `segments`."""
        span = self.spans[number]
        return span.segment.keys(rows + span.rows.start)

    def key(self, number: int, row: int) -> bytes:
        """The key of one row."""
        span = self.spans[number]
        return span.segment.key(span.rows.start + row)

    def id_of(self, number: int, key: bytes) -> Id:
        """The id for a key of one of `segments`."""
        return self.spans[number].segment.id_of(key)

    def best(self, matches: Matches, k: int) -> NDArray[np.intp]:
        """The positions of the best `k` matches, where the lower id wins a tie for last place."""
        scores = matches.scores
        if len(scores) <= k:
            return np.arange(len(scores))
        sure = int(np.count_nonzero(scores[:k] > scores[k - 1]))
        tied = sure + np.flatnonzero(scores[sure:] == scores[k - 1])
        numbers = matches.segments[tied]
        keys: list[tuple[bytes, int]] = []
        for number in np.unique(numbers).tolist():
            # Rows are in order of id, so only a segment's first can win.
            first = tied[numbers == number][: k - sure]
            keys += zip(self.keys(number, matches.rows[first]), first.tolist(), strict=True)
        return np.array([*range(sure), *(at for _, at in sorted(keys)[: k - sure])], np.intp)

    def hits(self, matches: Matches, chosen: NDArray[np.intp]) -> Hits:
        """The matches at these positions, best first, with equal scores in order of id."""
        columns = (of[chosen].tolist() for of in (matches.segments, matches.rows, matches.scores))
        ranked = sorted(
            (-score, self.key(number, row), number, at)
            for at, number, row, score in zip(chosen.tolist(), *columns, strict=True)
        )
        boxes, shares = matches.boxes, matches.shares
        return Hits(
            Hit(
                self.id_of(number, key),
                -score,
                None if boxes is None else tuple(boxes[at].tolist()),
                None if shares is None else {name: float(of[at]) for name, of in shares.items()},
            )
            for score, key, number, at in ranked
        )


class _Remembered(NamedTuple):
    state: bytes
    ids: object
    masks: list[Mask]


class IdMasks:
    """Turns ids into a mask for each part. Comparing ids with the last beats looking them up."""

    def __init__(self) -> None:
        self._last: _Remembered | None = None

    def __call__(self, snapshot: Snapshot, among: Iterable[IdLike]) -> list[Mask]:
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
        masks = [np.zeros(part.segment.info.rows, bool) for part in snapshot.parts]
        for number, rows in places.by_part():
            masks[number][rows] = True
        if not respelled:  # what a relative path means may change
            self._last = _Remembered(snapshot.state, own, masks)
        return masks
