"""The colors of the thing that an image shows."""

from collections.abc import Mapping
from typing import Literal, TypeAlias, get_args

from numpy.typing import ArrayLike

from colorhist import _core
from colorhist._api.extract import ChannelOrder, mask_array
from colorhist._support.arguments import choice, thread_count
from colorhist.reading import ImageLike, load_pixels

Names: TypeAlias = Literal["basic", "fine"]


class SubjectColors(dict[str, float]):
    """A dict from names to shares, largest first, that also knows whether a backdrop was found.

    Attributes:
        backdrop_found: False if the image has neither a plain nor a transparent backdrop. The
            shares are then a guess from the colors that are in the middle and not on the rim.
    """

    def __init__(self, shares: Mapping[str, float], backdrop_found: bool = False) -> None:
        super().__init__(shares)
        self.backdrop_found = backdrop_found


def subject_colors(
    image: ImageLike,
    *,
    names: Names = "basic",
    mask: ArrayLike | None = None,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> SubjectColors:
    """The words for an image's subject, likeliest first, such as {"blue": 0.8, "white": 0.2}.

    The backdrop is left out, and the subject's middle counts most. The shares add up to 1.

    Args:
        image: As for `histogram`.
        names: "basic" for the eleven basic words, or "fine" for about forty, such as "navy".
        mask, channel_order, threads: As for `histogram`.
    """
    choice(names, "names", get_args(Names))
    plane, workers = mask_array(mask), thread_count(threads)
    side = _core.LEAST_DECODED_SIDE if plane is None else None
    pixels = load_pixels(image, channel_order=channel_order, at_least=side)
    return SubjectColors(*_core.subject_colors(pixels, _core.Names[names], plane, workers))
