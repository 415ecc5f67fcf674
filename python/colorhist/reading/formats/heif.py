"""HEIC, through pillow-heif, which is used directly and never registered with Pillow."""

from typing import IO

from PIL import Image

from colorhist.errors import MissingExtraError
from colorhist.reading.memory import check_size
from colorhist.reading.pillow import copy_raster, declared_profile
from colorhist.reading.raster import Raster, allocate, as_pillow


def decode(file: IO[bytes]) -> Raster:
    """The primary picture, which libheif turns upright. With a gain map, that is the SDR one."""
    try:
        import pillow_heif
    except ImportError:
        raise MissingExtraError.for_extra("HEIC", "heif") from None

    container = pillow_heif.open_heif(file, remove_stride=False)
    picture = container[container.primary_index]
    check_size(*picture.size)
    profile = declared_profile(picture.info)
    data, mode = picture.data, picture.mode
    if mode not in ("RGB", "RGBA"):
        raster = copy_raster(Image.frombytes(mode, picture.size, data, "raw", mode, picture.stride))
        return Raster(raster.pixels, raster.mode, profile)
    pixels = allocate(mode, picture.size)
    as_pillow(pixels, mode).frombytes(data, "raw", mode, picture.stride)
    return Raster(pixels, mode, profile)
