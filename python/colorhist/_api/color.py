"""Single colors and arrays of them: reading typed colors, Lab, and their differences."""

import re
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from colorhist import _core
from colorhist._support.arguments import choice, number_array, thread_count
from colorhist.errors import ArgumentError

ColorLike: TypeAlias = str | Sequence[int] | NDArray[np.integer[Any]]
Formula: TypeAlias = Literal["cie94", "ciede2000"]

_BARE_HEX = re.compile(r"[0-9a-f]{3}|[0-9a-f]{6}")
_SPACED_RGB = re.compile(r"(?<=[\d%])\s+(?=\d)")


def parse_color(color: ColorLike) -> tuple[int, int, int]:
    """Reads `#c00`, `CC0000`, `rgb(204, 0, 0)`, a CSS name, or three integers from 0 to 255."""
    from PIL import ImageColor

    channels: tuple[Any, ...] = ()
    if isinstance(color, str):
        text = color.strip().lower()
        # CSS allows spaces in place of the commas.
        text = "".join((_SPACED_RGB.sub(",", text) if "(" in text else text).split())
        try:
            channels = ImageColor.getrgb("#" + text if _BARE_HEX.fullmatch(text) else text)
        except ValueError:
            channels = ()
    elif isinstance(color, Sequence | np.ndarray) and np.iterable(color):
        channels = tuple(color)
    valid = all(isinstance(value, int | np.integer) and 0 <= value <= 255 for value in channels)
    if not valid or not (len(channels) == 3 or channels[3:] == (255,)):
        raise ArgumentError(
            f"color {color!r} is not understood; use an opaque color such as '#c00', "
            "'rgb(204, 0, 0)', a CSS name, or three integers from 0 to 255"
        )
    return int(channels[0]), int(channels[1]), int(channels[2])


def _colors(values: ArrayLike, name: str) -> NDArray[Any]:
    array = number_array(values, name)
    if array.shape[-1:] != (3,):
        raise ArgumentError(f"{name} must have shape (..., 3), not {array.shape}")
    return array


def to_lab(rgb: ArrayLike, *, threads: int | None = None) -> NDArray[np.float32]:
    """Converts sRGB colors of shape (..., 3) to CIELAB (D65).

    The type sets the range: uint8, uint16, or floats from 0 to 1. Plain Python integers run from 0
    to 255.
    """
    array = _colors(rgb, "rgb")
    if not isinstance(rgb, np.ndarray) and array.dtype.kind == "i":
        if not ((array >= 0) & (array <= 255)).all():
            raise ArgumentError("rgb must hold integers from 0 to 255")
        array = array.astype(np.uint8)
    elif array.dtype == np.float16:
        array = array.astype(np.float32)
    if array.size == 0:
        return np.empty(array.shape, np.float32)
    image = array if array.ndim == 3 else array.reshape(1, -1, 3)
    try:
        return _core.to_lab(image, thread_count(threads)).reshape(array.shape)
    except ArgumentError as error:
        raise type(error)(re.sub("^image", "rgb", str(error))) from None


def delta_e(
    lab1: ArrayLike, lab2: ArrayLike, *, metric: Formula = "cie94"
) -> NDArray[np.floating[Any]]:
    """The difference between Lab colors of shape (..., 3), which broadcast.

    "cie94", in its symmetric form, is the unit of every radius and tolerance here. "ciede2000" has
    kL = kC = kH = 1. The result is float32 if both arguments are, and float64 otherwise.
    """
    choice(metric, "metric", get_args(Formula))
    first, second = _colors(lab1, "lab1"), _colors(lab2, "lab2")
    single = first.dtype == second.dtype == np.float32
    measure = _core.delta_e_float32 if single else _core.delta_e_float64
    if metric == "ciede2000":
        measure = _core.ciede2000
    try:
        first, second = np.broadcast_arrays(first, second)
    except ValueError:
        raise ArgumentError(
            f"lab1 and lab2 have shapes {first.shape} and {second.shape}, which do not broadcast"
        ) from None
    flat: Any = measure(first, second).astype(np.float32 if single else np.float64, copy=False)
    distances: NDArray[np.floating[Any]] = flat.reshape(first.shape[:-1])[()]
    return distances
