"""Decoded pixels, and the bridge that lets Pillow write them straight into NumPy's memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from colorhist.reading.arrays import Pixels
from colorhist.reading.profiles.spaces import Profile

_ONE_CHANNEL = {
    "L": "u1",
    "I;16": "<u2",
    "I;16L": "<u2",
    "I;16B": ">u2",
    "I;16N": "=u2",
    "I": "=i4",
    "F": "=f4",
}
SHARED_MODES = frozenset((*_ONE_CHANNEL, "RGB", "RGBA", "CMYK", "LAB"))

# glibc keeps freed memory for reuse only up to twice the largest block it has seen freed. Until
# then it returns each photo's pages to the system and faults them in again, which costs a small
# JPEG as much as decoding it. This block is never touched, and is freed at once.
np.empty(16 << 20, np.uint8)


class Request(NamedTuple):
    """How far a decoder may fall short of the whole picture."""

    at_least: int | None = None
    """A smaller picture will do, if its shorter side is still this long."""
    previews: bool = False
    """So will a preview that the file holds beside the picture."""


@dataclass(slots=True)
class Raster:
    """Pixels as the file stores them, in writable memory that nobody else sees.

    `pixels` is (H, W) in mode "L". In "RGB", "RGBA", "CMYK" and "LAB" it is (H, W, 4) and
    contiguous; the fourth channel is padding where the mode has three.
    """

    pixels: Pixels
    mode: str
    profile: Profile | None = None
    orientation: int | None = None
    full_size: tuple[int, int] | None = None
    """The picture's width and height before `orientation`, if `pixels` stand in for more."""
    is_preview: bool = False


def allocate(mode: str, size: tuple[int, int], *, zeroed: bool = False) -> Pixels:
    """An array laid out as Pillow lays out one of SHARED_MODES."""
    width, height = size
    make = np.zeros if zeroed else np.empty
    if mode in _ONE_CHANNEL:
        return make((height, width), _ONE_CHANNEL[mode])
    return make((height, width, 4), np.uint8)


def as_pillow(pixels: Pixels, mode: str) -> Image.Image:
    """A Pillow image that shares the memory of `pixels`, for reading and for writing."""
    # Image.frombuffer does this too, but only for a few modes, and it copies on the first write.
    size = pixels.shape[1::-1]
    layout = (mode, pixels.strides[0], 1)
    core = Image.core.map_buffer(pixels, size, "raw", 0, layout)  # type: ignore[attr-defined]
    return Image.Image()._new(core)


def copy_pixels(image: Image.Image) -> Pixels:
    """The pixels of a loaded image, several times faster than through `numpy.asarray`."""
    pixels = allocate(image.mode, image.size)
    as_pillow(pixels, image.mode).im.paste(image.im, (0, 0, *image.size))
    return pixels


def strips(pixels: Pixels) -> Iterator[slice]:
    """Ranges of rows small enough that NumPy's temporary arrays stay in the cache."""
    height, width = pixels.shape[:2]
    rows = max(1, 32768 // width)
    return (slice(top, top + rows) for top in range(0, height, rows))
