"""Recovers 16-bit color, of which Pillow keeps only the high bytes."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from colorhist.reading.pillow import load_own
from colorhist.reading.raster import Raster

_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def is_deep_color(image: Image.Image) -> bool:
    """Whether an image that is not loaded yet is RGB or RGBA with 16 bits a channel."""
    layouts = ("RGB;16", "RGBX;16", "RGBA;16", "R;16")
    tiles = image.tile if isinstance(image, ImageFile.ImageFile) else []
    return any(_arguments(tile.args)[0].startswith(layouts) for tile in tiles[:1])


def add_low_bytes(
    raster: Raster, again: ImageFile.ImageFile, stored_size: tuple[int, int] | None = None
) -> None:
    """Widens `raster` to uint16 by decoding its file `again`, with the byte order reversed."""
    change_layout(again, lambda layout: layout[:-1] + _OTHER_ORDER[layout[-1]])
    again.info.pop("transparency", None)
    pixels = raster.pixels.astype(np.uint16)
    pixels <<= 8
    pixels |= load_own(again, stored_size).pixels
    raster.pixels = pixels


def change_layout(image: ImageFile.ImageFile, change: Callable[[str], str]) -> None:
    """Changes how an image that is not loaded yet will unpack its bytes (Pillow's raw mode)."""
    for number, tile in enumerate(image.tile):
        layout, *rest = _arguments(tile.args)
        image.tile[number] = tile._replace(args=(change(layout), *rest))


def _arguments(arguments: tuple[Any, ...] | str | None) -> tuple[Any, ...]:
    return arguments if isinstance(arguments, tuple) else (arguments,)
