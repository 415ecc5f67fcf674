"""Sends each kind of image to the code that reads it."""

import io
import os
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from colorhist.errors import ArgumentError, ImageError
from colorhist.reading.arrays import Pixels, array_pixels

ImageLike: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | Pixels


def load_pixels(
    image: ImageLike, *, channel_order: str = "rgb", at_least: int | None = None
) -> Pixels:
    """Upright sRGB pixels of shape (H, W), (H, W, 3) or (H, W, 4), with any strides."""
    if channel_order not in ("rgb", "bgr"):
        raise ArgumentError(f"channel_order must be 'rgb' or 'bgr', not {channel_order!r}")
    if isinstance(image, np.ndarray):
        return array_pixels(image, channel_order)
    try:
        if isinstance(image, Image.Image):
            return _upright(image)
        with Image.open(io.BytesIO(image) if isinstance(image, bytes) else image) as opened:
            if at_least:
                opened.draft(None, (at_least, at_least))
            return _upright(opened)
    except (OSError, SyntaxError, ValueError) as error:
        raise ImageError(f"cannot read {image!r:.200}: {error}") from error


def _upright(image: Image.Image) -> Pixels:
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return np.asarray(ImageOps.exif_transpose(image).convert(mode))


def read_image(image: ImageLike, *, channel_order: str = "rgb") -> NDArray[np.uint8]:
    """The image as upright sRGB: uint8 of shape (H, W, 3), or (H, W, 4) if it has alpha."""
    pixels = load_pixels(image, channel_order=channel_order)
    if pixels.dtype != np.uint8:
        pixels = np.rint(pixels * (255 if pixels.dtype.kind == "f" else 1 / 257))
    return np.array(pixels if pixels.ndim == 3 else np.dstack([pixels] * 3), np.uint8, order="C")
