"""Decoded pixels, as a decoder hands them on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from colorhist.errors import ImageError
from colorhist.reading.arrays import Pixels
from colorhist.reading.pillow_insides import as_pillow, copy_into
from colorhist.reading.profiles.spaces import Profile

MOST_MISSING = 0.02
"""A file that lacks up to this share of its pixels is read without them."""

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
CHANNELS = {"L": 1, "RGB": 3, "LAB": 3, "CMYK": 4}

# A preview must be this close to the picture's shape, or it has bars or is cropped.
_SHAPE_TOLERANCE = 0.02
_LEAST_PREVIEW_SIDE = 128

# glibc keeps freed memory for reuse only up to twice the largest block it has seen freed. Until
# then it returns each photo's pages to the system and faults them in again, which costs a small
# JPEG as much as decoding it. This block is never touched, and is freed at once.
np.empty(16 << 20, np.uint8)


class Request(NamedTuple):
    """What a decoder may give in place of the whole of the first frame."""

    at_least: int | None = None
    """A smaller picture will do, if its shorter side is still this long."""
    previews: bool = False
    """So will a preview that the file holds beside the picture."""
    skip_blank: bool = True
    """An animation that opens on a blank frame gives a later one."""


@dataclass(slots=True)
class Raster:
    """Pixels as the file stores them, in memory that nobody else sees.

    `pixels` is (H, W) in mode "L", and (H, W, 4) in "RGBA" and "CMYK". In "RGB" and "LAB" it has
    three channels, and perhaps a fourth as padding. Its type is uint8, uint16 or float32.
    """

    pixels: Pixels
    mode: str
    profile: Profile | None = None
    orientation: int | None = None
    full_size: tuple[int, int] | None = None
    """The picture's width and height before `orientation`, if `pixels` stand in for more."""
    is_preview: bool = False
    alpha: Pixels | None = None
    """A uint8 plane of opacity, apart from any that `pixels` has."""

    def hide(self, hidden: Pixels) -> None:
        """Makes the pixels where `hidden` is true transparent."""
        self.alpha = ~hidden * (np.uint8(255) if self.alpha is None else self.alpha)

    def leave_out(self, missing: Pixels) -> None:
        """Hides the pixels that the file lacks, or refuses it if there are too many."""
        if count := np.count_nonzero(missing):
            check_missing(count / missing.size)
            self.hide(missing)


def check_missing(share: float) -> None:
    """Refuses a file that lacks too large a share of its pixels."""
    if share > MOST_MISSING:
        raise ImageError(f"it is truncated or damaged: {share:.1%} of its pixels are missing")


def can_stand_in(preview: tuple[int, int], picture: tuple[int, int]) -> bool:
    """Whether a preview of this size shows the whole picture, well enough and for less work."""
    stretch = preview[0] * picture[1] / max(preview[1] * picture[0], 1)
    is_worth_it = min(preview) >= _LEAST_PREVIEW_SIDE and 2 * preview[0] <= picture[0]
    return is_worth_it and abs(stretch - 1) <= _SHAPE_TOLERANCE


def from_samples(samples: Pixels, mode: str, *, premultiplied: bool = False) -> Raster:
    """A raster from (H, W, C) samples: the CHANNELS of `mode`, then alpha if there is one more."""
    count = CHANNELS[mode]
    if samples.shape[2] > count and premultiplied:
        samples = _unmultiplied(samples)
    if mode == "RGB" and samples.shape[2] == 4:
        return Raster(samples, "RGBA")
    alpha = to_bytes(samples[..., count]) if samples.shape[2] > count else None
    return Raster(samples[..., 0] if mode == "L" else samples[..., :count], mode, alpha=alpha)


def _unmultiplied(samples: Pixels) -> Pixels:
    result = samples.copy()
    for rows in strips(samples):
        strip = samples[rows].astype(np.float32)
        alpha = strip[..., -1:]
        color = np.divide(strip[..., :-1], alpha, out=strip[..., :-1], where=alpha > 0)
        if samples.dtype.kind != "f":
            color = np.rint(color.clip(0, 1) * np.iinfo(samples.dtype).max)
        result[rows, :, :-1] = color
    return result


def to_bytes(pixels: Pixels) -> Pixels:
    """`pixels` as uint8, uncopied if they are that already."""
    if pixels.dtype == np.uint8:
        return pixels
    result = np.empty(pixels.shape, np.uint8)
    for rows in strips(pixels):
        strip = pixels[rows]
        result[rows] = strip.clip(0, 1) * 255 + 0.5 if strip.dtype.kind == "f" else strip >> 8
    return result


def padded(pixels: Pixels) -> Pixels:
    """Color as writable, contiguous (H, W, 4) uint8, uncopied if it is that already."""
    pixels = to_bytes(pixels)
    if pixels.shape[2] == 4:
        return np.require(pixels, requirements=("C", "W"))
    result = allocate("RGB", (pixels.shape[1], len(pixels)))
    as_pillow(result, "RGB").frombytes(np.ascontiguousarray(pixels).data, "raw", "RGB")
    return result


def allocate(mode: str, size: tuple[int, int]) -> Pixels:
    """An array laid out as Pillow lays out one of SHARED_MODES."""
    width, height = size
    if mode in _ONE_CHANNEL:
        return np.empty((height, width), _ONE_CHANNEL[mode])
    return np.empty((height, width, 4), np.uint8)


def copy_pixels(image: Image.Image) -> Pixels:
    """The pixels of a loaded image in one of SHARED_MODES."""
    pixels = allocate(image.mode, image.size)
    copy_into(pixels, image)
    return pixels


def strips(pixels: Pixels) -> Iterator[slice]:
    """Ranges of rows small enough that NumPy's temporary arrays stay in the cache."""
    height, width = pixels.shape[:2]
    rows = max(1, 32768 // width)
    return (slice(top, top + rows) for top in range(0, height, rows))
