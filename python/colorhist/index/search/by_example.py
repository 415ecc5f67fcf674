"""Search by example and by color mix, over segments of descriptors."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeAlias, cast

from colorhist import _core
from colorhist._api.extract import ChannelOrder
from colorhist._descriptor import Descriptor, SegmentView
from colorhist._histogram import Histogram, unwrap
from colorhist._support.arguments import flag, thread_count
from colorhist._support.batch import map_images
from colorhist.errors import ArgumentError
from colorhist.index.search.matches import Allowed, Matches, limits, native_segments
from colorhist.reading import ImageLike, load_pixels

Marked: TypeAlias = Iterable[ImageLike | Descriptor] | None


def _look(image: ImageLike | Descriptor, channel_order: ChannelOrder, threads: int) -> _core.Look:
    """As much of `describe` as search by example needs."""
    if isinstance(image, Descriptor):
        return _core.Look(image._described)
    pixels = load_pixels(image, channel_order=channel_order, at_least=_core.LEAST_DECODED_SIDE)
    return _core.describe_query(pixels, threads)


def _looks(
    images: Marked, name: str, channel_order: ChannelOrder, threads: int
) -> list[_core.Look]:
    if images is None or (isinstance(images, list | tuple) and not images):
        return []
    work = partial(_look, channel_order=channel_order, threads=1)
    try:
        return cast("list[_core.Look]", list(map_images(work, images, threads=threads)))
    except ArgumentError as error:
        raise type(error)(f"{name}: {error}") from None


def search(
    segments: Sequence[SegmentView],
    query: ImageLike | Descriptor | Histogram,
    *,
    k: int = 10,
    min_score: float | None = None,
    allowed: Allowed = None,
    like: Marked = None,
    unlike: Marked = None,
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
    wanted = _looks(like, "like", channel_order, workers)
    unwanted = _looks(unlike, "unlike", channel_order, workers)
    if isinstance(query, Histogram):
        for name, given in (("expand", expanded), ("like", wanted), ("unlike", unwanted)):
            if given:
                raise ArgumentError(
                    f"{name} needs an image or Descriptor as query, not a Histogram"
                )
        return Matches(*_core.search_mix(rows, unwrap(query, "query"), *options))
    look = _look(query, channel_order, workers)
    if wanted or unwanted:
        look = _core.refine(look, wanted, unwanted, workers)
    find = _core.search_expanded if expanded else _core.search_like
    return Matches(*find(rows, look, *options))
