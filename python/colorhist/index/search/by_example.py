"""Search by example and by color mix, over segments of descriptors."""

from collections.abc import Sequence

from colorhist import _core
from colorhist._api.extract import ChannelOrder
from colorhist._descriptor import Descriptor, Segment, example
from colorhist._histogram import Histogram, unwrap
from colorhist._support.arguments import flag, thread_count
from colorhist.errors import ArgumentError
from colorhist.index.search.matches import Allowed, Matches, limits, native_segments
from colorhist.reading import ImageLike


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
