"""A few colors that stand for an image."""

import math
from collections.abc import Sequence
from typing import Literal, TypedDict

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
        image: An image, or a Histogram such as the `merge` of many.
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


class ColorRecord(TypedDict):
    """One color of a palette, ready for JSON."""

    hex: str
    rgb: list[int]
    name: str
    share: float
    oklch: list[float]
    accent: bool
    text: str
    contrast: float


def color_records(colors: Histogram, names: Sequence[str] | None = None) -> list[ColorRecord]:
    """A record for each color, largest share first. `names` replace the color words."""
    accent, words = colors.accent, names or colors.names
    codes, rgb, shares = colors.hex, colors.rgb.tolist(), colors.shares.tolist()
    # Five places lead back to the same 8-bit color.
    oklch = colors.oklch.round(5).tolist()
    texts, contrasts = colors.text_colors, colors.text_contrast
    return [
        ColorRecord(
            hex=codes[i],
            rgb=rgb[i],
            name=words[i],
            share=shares[i],
            oklch=oklch[i],
            accent=i == accent,
            text=texts[i],
            contrast=math.floor(100 * contrasts[i]) / 100,  # WCAG allows no rounding up.
        )
        for i in sorted(range(len(colors)), key=lambda i: -shares[i])
    ]


def background_mask(
    image: ImageLike, *, channel_order: ChannelOrder = "rgb", threads: int | None = None
) -> NDArray[np.bool_]:
    """False where a plain or softly shaded backdrop joins the border, and True elsewhere.

    An image with no such backdrop, or nothing else, is all True. Pass the result as any `mask`.
    """
    pixels = load_pixels(image, channel_order=channel_order)
    return _core.background_mask(pixels, thread_count(threads))
