"""Search for images that have the query somewhere in them."""

from collections.abc import Sequence

from colorhist import _core
from colorhist._api.extract import ChannelOrder
from colorhist._descriptor import Descriptor, SegmentView, describe
from colorhist._support.arguments import flag, thread_count
from colorhist.index.search.matches import Allowed, Matches, limits, native_segments
from colorhist.reading import ImageLike


def search_region(
    segments: Sequence[SegmentView],
    query: ImageLike | Descriptor,
    *,
    k: int = 10,
    min_score: float | None = None,
    allowed: Allowed = None,
    exact: bool = False,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> Matches:
    """The rows with a box whose colors are most like the query's, and those boxes."""
    options = (*limits(k, min_score), flag(exact, "exact"), thread_count(threads))
    rows = native_segments(segments, allowed)
    example = describe(query, channel_order=channel_order, threads=threads)
    return Matches(*_core.search_region(rows, example._described, *options))
