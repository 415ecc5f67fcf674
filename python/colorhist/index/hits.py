"""What a search returns."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from colorhist.index.keys import Id

Box: TypeAlias = tuple[float, float, float, float]


class _Scored(NamedTuple):
    id: Id
    score: float


class Hit(_Scored):
    """An image that a search found. It unpacks as `(id, score)`; a higher score is better."""

    box: Box | None = None
    """From `search_region`: left, top, right and bottom, from 0 to 1, in the upright image."""

    def __new__(cls, id: Id, score: float, box: Box | None = None) -> Hit:
        hit = super().__new__(cls, id, score)
        if box is not None:
            hit.box = box
        return hit

    def __repr__(self) -> str:
        box = "" if self.box is None else f", box={self.box!r}"
        return f"Hit(id={self.id!r}, score={self.score!r}{box})"


class Hits(list[Hit]):
    """A list of hits, best first, with equal scores in the order of their ids."""
