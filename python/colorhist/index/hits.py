"""What a search returns."""

from __future__ import annotations

from typing import Any, NamedTuple, SupportsIndex, TypeAlias, overload

from colorhist.index.keys import Id

Box: TypeAlias = tuple[float, float, float, float]


class _Scored(NamedTuple):
    id: Id
    score: float


class Hit(_Scored):
    """An image that a search found. It unpacks as `(id, score)`; a higher score is better."""

    box: Box | None = None
    """From `search_region`: left, top, right and bottom, from 0 to 1, in the upright image."""

    shares: dict[Any, float] | None = None
    """From a search by colors: the share of the image, from 0 to 1, in each color asked for."""

    def __new__(
        cls, id: Id, score: float, box: Box | None = None, shares: dict[Any, float] | None = None
    ) -> Hit:
        hit = super().__new__(cls, id, score)
        if box is not None:
            hit.box = box
        if shares is not None:
            hit.shares = shares
        return hit

    def __repr__(self) -> str:
        more = "".join(f", {name}={value!r}" for name, value in vars(self).items())
        return f"Hit(id={self.id!r}, score={self.score!r}{more})"

    def _repr_html_(self) -> str:
        return Hits([self])._repr_html_()


class Hits(list[Hit]):
    """A list of hits, best first, with equal scores in the order of their ids."""

    @overload
    def __getitem__(self, position: SupportsIndex) -> Hit: ...
    @overload
    def __getitem__(self, position: slice) -> Hits: ...
    def __getitem__(self, position: SupportsIndex | slice) -> Hit | Hits:
        found = super().__getitem__(position)
        return Hits(found) if isinstance(found, list) else found

    def _repr_html_(self) -> str:
        from colorhist.display.notebook import hits_html

        return hits_html(self)
