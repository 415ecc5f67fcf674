"""What every search hands to the core, and gets back."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._descriptor import SegmentView
from colorhist._support.arguments import integer, real
from colorhist.errors import ArgumentError

Mask: TypeAlias = NDArray[np.bool_]
Allowed: TypeAlias = Sequence[Mask | None] | None
"""For each segment, which rows may be found. None allows all."""


class Matches(NamedTuple):
    """The best k rows, best first, and each segment's first k of those that tie with the last."""

    segments: NDArray[np.intp]
    rows: NDArray[np.intp]
    scores: NDArray[np.float64]
    boxes: NDArray[np.float64] | None = None
    shares: Mapping[Any, NDArray[np.float64]] | None = None
    """For each wanted color, as it was given, how much of it each row has."""


class Prepared(list[SegmentView]):
    """Segments that the core has checked once, for many searches."""

    def __init__(self, segments: Iterable[SegmentView]) -> None:
        super().__init__(segments)
        self.native = _core.Segments([dict(segment) for segment in self])


def native_segments(segments: Sequence[SegmentView], allowed: Allowed) -> _core.Segments:
    """The core's checked view of the segments."""
    native = (segments if isinstance(segments, Prepared) else Prepared(segments)).native
    return native if allowed is None else native.where(list(allowed))


def limits(k: int, min_score: float | None) -> tuple[int, float]:
    """The arguments `k` and `min_score` as the core takes them."""
    floor = 0.0 if min_score is None else real(min_score, "min_score")
    if math.isnan(floor):
        raise ArgumentError("min_score must be a number, not NaN")
    return integer(k, "k", low=1, high=sys.maxsize), floor
