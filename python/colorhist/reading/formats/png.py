"""PNG, with what Pillow misses: the cICP chunk, and color keys at depths other than 8."""

import struct
from typing import IO

from PIL.PngImagePlugin import PngImageFile

from colorhist.errors import ImageError
from colorhist.reading.formats.sixteen_bit import add_low_bytes, is_deep_color
from colorhist.reading.pillow import apply_color_key, load_own
from colorhist.reading.profiles.convert import needs_16_bits
from colorhist.reading.profiles.spaces import Space, coded_space
from colorhist.reading.raster import Raster

_DEPTH_OFFSET = 24


def decode(file: IO[bytes]) -> Raster:
    """The PNG's first frame."""
    space = read_cicp(file)
    file.seek(_DEPTH_OFFSET)
    depth = int.from_bytes(file.read(1))
    image = _open(file)
    deep = is_deep_color(image)
    key = None if image.mode == "P" else image.info.pop("transparency", None)
    raster = load_own(image)
    raster.profile = space or raster.profile
    if deep and (key is not None or needs_16_bits(raster.profile)):
        add_low_bytes(raster, _open(file))
    if key is not None:
        if depth < 8:  # Pillow stretches such grays to 8 bits, but not their key
            white = 2**depth - 1
            key = (key & white) * (255 // white)
        apply_color_key(raster, key)
    return raster


def read_cicp(file: IO[bytes]) -> Space | None:
    """The space named by the cICP chunk, which outranks every other color tag."""
    file.seek(8)
    while len(header := file.read(8)) == 8:
        length, name = struct.unpack(">I4s", header)
        if name == b"IDAT" or not name.isalpha():
            break
        if name == b"cICP":
            primaries, transfer, _, full_range = file.read(4)
            space = coded_space(primaries, transfer)
            if not full_range:
                raise ImageError("PNG with video's narrow range of values is not supported")
            return space
        file.seek(length + 4, 1)
    return None


def _open(file: IO[bytes]) -> PngImageFile:
    file.seek(0)
    return PngImageFile(file)
