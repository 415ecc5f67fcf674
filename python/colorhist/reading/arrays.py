"""Checks an array of pixels and gives it a form that the core reads, uncopied where it can."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist.errors import ArgumentError, ArgumentTypeError
from colorhist.reading.memory import announce

Pixels: TypeAlias = NDArray[Any]

MAX_ARRAY_PIXELS = 1 << 30  # the core's limit

_NATIVE = frozenset(map(np.dtype, (np.uint8, np.uint16, np.float32, np.float64)))


def array_pixels(array: Pixels, channel_order: str) -> Pixels:
    """`array` as (H, W), (H, W, 3) or (H, W, 4) in RGB order, of a type that the core reads."""
    shape = array.shape
    if not array.size:
        raise ArgumentError(f"image has no pixels: its shape is {shape}")
    if len(shape) != 2 and (len(shape) != 3 or shape[2] > 4):
        raise ArgumentError(_shape_advice(shape))
    if shape[0] * shape[1] > MAX_ARRAY_PIXELS:
        raise ArgumentError(f"image has more than 2^30 pixels: its shape is {shape}")
    if array.dtype not in _NATIVE or not array.flags.aligned:
        array = _to_copy(array).astype(_readable_type(array.dtype))
    if len(shape) == 2:
        return array
    if shape[2] == 1:
        return array[..., 0]
    if shape[2] == 2:
        return _to_copy(array).take((0, 0, 0, 1), axis=2)
    if channel_order == "rgb":
        return array
    return array[..., ::-1] if shape[2] == 3 else _swap_red_and_blue(array)


def _to_copy(array: Pixels) -> Pixels:
    announce(array.shape[0] * array.shape[1])
    return array


def _swap_red_and_blue(bgra: Pixels) -> Pixels:
    rgba = _to_copy(bgra).copy(order="K")
    rgba[..., 0], rgba[..., 2] = bgra[..., 2], bgra[..., 0]
    return rgba


def _readable_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if (native := dtype.newbyteorder("=")) in _NATIVE:
        return native
    if dtype.kind in "bf":
        return np.dtype(np.float32)
    raise ArgumentTypeError(
        f"image has type {dtype}, which does not say what white is: pass uint8 (0 to 255), "
        "uint16 (0 to 65535) or float (0 to 1), such as image.astype('uint8')"
    )


def _shape_advice(shape: tuple[int, ...]) -> str:
    message = f"image must have shape (H, W), (H, W, 3) or (H, W, 4), not {shape}"
    if len(shape) == 3 and shape[0] in (1, 3, 4):
        return f"{message}; for channels first, pass numpy.moveaxis(image, 0, -1)"
    if len(shape) == 4:
        return f"{message}; pass one image of the stack, or the stack to histograms()"
    return message
