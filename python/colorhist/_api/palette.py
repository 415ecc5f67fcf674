"""A few colors that stand for an image."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from colorhist import _core
from colorhist._api.extract import ChannelOrder, mask_array
from colorhist._histogram import Histogram, unwrap, wrap
from colorhist._support.arguments import choice, integer, thread_count
from colorhist.errors import ArgumentError
from colorhist.reading import ImageLike, load_pixels


def palette(
    image: ImageLike | Histogram,
    *,
    n: int | None = None,
    background: Literal["auto"] | None = None,
    mask: ArrayLike | None = None,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> Histogram:
    """The main colors of an image, largest share first. Every pixel counts.

    Flat colors come back exactly, small vivid accents are kept, and the blends along antialiased
    edges are not.

    Args:
        image: An image, or a Histogram such as the `mean` of many.
        n: Exactly this many colors (1 to 1024), or all there are if fewer. By default, those that
            are clearly different: at most 8, or 12 if that many are flat.
        background: "auto" leaves out the backdrop that `background_mask` finds, if any.
        mask, channel_order, threads: As for `histogram`.
    """
    colors = 0 if n is None else integer(n, "n", low=1, high=_core.MAX_PALETTE_COLORS)
    drop = bool(choice(background, "background", (None, "auto")))
    kept, workers = mask_array(mask), thread_count(threads)
    if not isinstance(image, Histogram):
        pixels = load_pixels(image, channel_order=channel_order)
        return wrap(_core.palette(pixels, colors, drop, kept, workers))
    if drop or kept is not None:
        raise ArgumentError("background and mask need an image, not a Histogram")
    return wrap(_core.palette_of_histogram(unwrap(image, "image"), colors))


def background_mask(
    image: ImageLike, *, channel_order: ChannelOrder = "rgb", threads: int | None = None
) -> NDArray[np.bool_]:
    """False where a plain or softly shaded backdrop joins the border, and True elsewhere.

    An image with no such backdrop, or nothing else, is all True. Pass the result as any `mask`.
    """
    pixels = load_pixels(image, channel_order=channel_order)
    return _core.background_mask(pixels, thread_count(threads))
