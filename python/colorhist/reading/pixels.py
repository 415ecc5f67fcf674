"""Sends each kind of image to the code that reads it.

Whatever an untagged JPEG does not need is imported on first use, to keep the start-up short.
"""

import io
import os
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from colorhist import _core
from colorhist.errors import ArgumentError, ArgumentTypeError
from colorhist.reading.arrays import Pixels, array_pixels
from colorhist.reading.failures import failure
from colorhist.reading.files import decode_file, decode_path
from colorhist.reading.formats.exif import SIDEWAYS, upright
from colorhist.reading.memory import forget_size
from colorhist.reading.raster import Raster, Request, padded

ImageLike: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | Pixels

_PATHS = (str, os.PathLike)
_BYTES = (bytes, bytearray, memoryview)
_NOT_ARRAYS = (str, *_BYTES, Image.Image, os.PathLike)


class Picture(NamedTuple):
    """Pixels, and the size of the upright image that they stand for."""

    pixels: Pixels
    width: int
    height: int
    is_preview: bool


def load_pixels(
    image: ImageLike, *, channel_order: str = "rgb", at_least: int | None = None
) -> Pixels:
    """Upright sRGB pixels of shape (H, W), (H, W, 3) or (H, W, 4), with any strides.

    The type is uint8, uint16, float32 or float64. An array usually comes back as a view of
    itself, so do not write to the result. `channel_order` applies to arrays only. With
    `at_least`, a JPEG or HEIC may come at a reduced size whose shorter side is still that long.
    """
    return load_picture(image, channel_order=channel_order, at_least=at_least).pixels


def load_picture(
    image: ImageLike,
    *,
    channel_order: str = "rgb",
    at_least: int | None = None,
    previews: bool = False,
) -> Picture:
    """`load_pixels`, with the true size. With `previews`, an embedded thumbnail may stand in."""
    if channel_order not in ("rgb", "bgr"):
        raise ArgumentError(f"channel_order must be 'rgb' or 'bgr', not {channel_order!r}")
    is_array = type(image) is np.ndarray
    if is_array or not (isinstance(image, _NOT_ARRAYS) or hasattr(image, "read")):
        pixels = array_pixels(_as_array(image), channel_order)
        return Picture(pixels, pixels.shape[1], len(pixels), False)
    if isinstance(image, Image.Image) and 0 in image.size:
        raise ArgumentError(f"image has no pixels: its size is {image.size}")
    forget_size()
    try:
        raster = _decode(image, Request(at_least, previews))
        pixels = upright(_in_srgb(raster), raster.orientation)
    except Exception as cause:  # decoders report bad data with exceptions of any type
        raise failure(_name(image), cause) from cause
    width, height = raster.full_size or raster.pixels.shape[1::-1]
    if raster.orientation in SIDEWAYS:
        width, height = height, width
    return Picture(pixels, width, height, raster.is_preview)


def read_image(image: ImageLike, *, channel_order: str = "rgb") -> NDArray[np.uint8]:
    """Reads an image as a color-managed viewer shows it: upright, in sRGB, first frame.

    `image` is a path, a file's bytes, a binary file, a PIL image or an array. Pass
    `channel_order="bgr"` for OpenCV's arrays. Returns a new contiguous uint8 array of shape
    (H, W, 3), or (H, W, 4) if the image has alpha.
    """
    return _core.to_uint8(load_pixels(image, channel_order=channel_order))


def _decode(image: Any, request: Request) -> Raster:
    if isinstance(image, _PATHS):
        return decode_path(os.fsdecode(image), request)
    if isinstance(image, _BYTES):
        return decode_file(io.BytesIO(image), request)
    from colorhist.reading.open_inputs import decode_image, decode_stream

    if isinstance(image, Image.Image):
        return decode_image(image)
    return decode_stream(image, request)


def _in_srgb(raster: Raster) -> Pixels:
    pixels = raster.pixels
    if raster.profile is not None or raster.mode in ("CMYK", "LAB") or pixels.dtype.kind == "f":
        from colorhist.reading.profiles.convert import to_srgb

        pixels = to_srgb(raster)
    if pixels.ndim == 3 and raster.mode != "RGBA":
        pixels = pixels[..., :3]
    if raster.alpha is None:
        return pixels
    pixels = padded(_core.to_uint8(pixels))
    if raster.mode == "RGBA":
        np.minimum(pixels[..., 3], raster.alpha, out=pixels[..., 3])
    else:
        pixels[..., 3] = raster.alpha
    return pixels


def _as_array(image: object) -> Pixels:
    """An array from a subclass of one, or from another library's tensor."""
    if type(image) is np.ndarray:
        return image
    if isinstance(image, np.ndarray) and hasattr(image, "mask"):
        raise ArgumentTypeError("image is a masked array; pass image.data, and a mask= of its own")
    if hasattr(image, "__array__") or hasattr(image, "__array_interface__"):
        try:
            return np.asarray(image)
        except (TypeError, ValueError, RuntimeError) as error:
            raise ArgumentTypeError(f"image cannot be made an array: {error}") from error
    message = "image must be a path, bytes, a binary file, a PIL image or an array, not "
    if image is None:
        raise ArgumentTypeError(message + "None (which cv2.imread returns when it fails)")
    raise ArgumentTypeError(message + type(image).__name__)


def _name(image: object) -> str:
    """What to call an image in a message. `repr` keeps control characters out of terminals."""
    if isinstance(image, _PATHS):
        return repr(os.fsdecode(image))
    name = getattr(image, "filename", None) or getattr(image, "name", None)
    return repr(name) if isinstance(name, str) else "the image"
