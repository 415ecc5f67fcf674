"""Search by example and by color mix, over segments of descriptors."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._api.extract import ChannelOrder
from colorhist._descriptor import Descriptor, Segment, example
from colorhist._histogram import Histogram, unwrap
from colorhist._support.arguments import flag, integer, real, thread_count
from colorhist.errors import ArgumentError
from colorhist.reading import ImageLike

Allowed: TypeAlias = Sequence[NDArray[np.bool_] | None] | None
"""For each segment, which rows may be found. None allows all."""


class Matches(NamedTuple):
    """The best k rows, best first, and each segment's first k of those that tie with the last."""

    segments: NDArray[np.intp]
    rows: NDArray[np.intp]
    scores: NDArray[np.float64]
    boxes: NDArray[np.float64] | None = None


def native_segments(segments: Sequence[Segment], allowed: Allowed) -> _core.Segments:
    """The core's checked view of the segments."""
    masks = [None] * len(segments) if allowed is None else list(allowed)
    return _core.Segments([dict(segment) for segment in segments], masks)


def limits(k: int, min_score: float | None) -> tuple[int, float]:
    """The arguments `k` and `min_score` as the core takes them."""
    floor = 0.0 if min_score is None else real(min_score, "min_score")
    if math.isnan(floor):
        raise ArgumentError("min_score must be a number, not NaN")
    return integer(k, "k", low=1, high=sys.maxsize), floor


def search(
    segments: Sequence[Segment],
    query: ImageLike | Descriptor | Histogram,
    *,
    k: int = 10,
    min_score: float | None = None,
    allowed: Allowed = None,
    exact: bool = False,
    expand: bool = False,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> Matches:
    """The rows that look most like an image or Descriptor, or have a Histogram's mix of colors."""
    workers = thread_count(threads)
    options = (*limits(k, min_score), flag(exact, "exact"), workers)
    expanded = flag(expand, "expand")
    rows = native_segments(segments, allowed)
    if isinstance(query, Histogram):
        if expanded:
            raise ArgumentError("expand needs an image or a Descriptor as query, not a Histogram")
        return Matches(*_core.search_mix(rows, unwrap(query, "query"), *options))
    find = _core.search_expanded if expanded else _core.search_like
    return Matches(*find(rows, example(query, channel_order, workers), *options))
