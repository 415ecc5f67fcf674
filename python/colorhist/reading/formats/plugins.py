"""The formats that Pillow's plugins read with little help from us."""

import io
import struct
from collections.abc import Callable
from importlib import import_module
from typing import IO

from PIL import Image

from colorhist.errors import ImageError
from colorhist.reading.animations import first_picture
from colorhist.reading.memory import announce
from colorhist.reading.pillow import copy_raster, load_frames
from colorhist.reading.raster import Raster, Request

_TGA_DEPTH, _ALPHA_BITS = 16, 15


def opener(plugin: str, file: IO[bytes]) -> Callable[[], Image.Image]:
    """Opens `file` with one plugin. Image.open would apply Pillow's limit and try every format."""
    kind = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")

    def open_image() -> Image.Image:
        file.seek(0)
        return kind(file)  # type: ignore[no-any-return]

    return open_image


def load_still(plugin: str, file: IO[bytes]) -> Raster:
    """The first frame, as the plugin of this name decodes it."""
    return next(load_frames(opener(plugin, file)))


def drop_unused_alpha(raster: Raster) -> Raster:
    """For formats whose writers leave alpha at zero to mean that there is none."""
    if raster.mode == "RGBA" and not raster.pixels[..., 3].any():
        raster.mode = "RGB"
    return raster


def _plain(plugin: str) -> Callable[[IO[bytes], Request], Raster]:
    return lambda file, _: load_still(plugin, file)


dds, pcx, ppm, sgi = map(_plain, ("Dds", "Pcx", "Ppm", "Sgi"))


def gif(file: IO[bytes], request: Request) -> Raster:
    """The GIF's first picture."""
    return first_picture(load_frames(opener("Gif", file)), request)


def qoi(file: IO[bytes], _: Request) -> Raster:
    """The picture. Zeros are valid data, so only the end marker shows an unfinished download."""
    data = file.read()
    return load_still("Qoi", io.BytesIO(data.rstrip(b"\0") if data.endswith(bytes(8)) else data))


def tga(file: IO[bytes], _: Request) -> Raster:
    """The picture, without the spare bit of 16-bit color unless the header calls it alpha."""
    depth, flags = file.read(18)[_TGA_DEPTH:]
    raster = load_still("Tga", file)
    is_gray = opener("Tga", file)().mode == "LA"
    if depth == 16 and not is_gray and not flags & _ALPHA_BITS:
        raster.mode = "RGB"
    return drop_unused_alpha(raster)


def ico(file: IO[bytes], request: Request) -> Raster:
    """The largest icon."""
    data = file.read()
    entries = struct.iter_unpack("<BB4xHII", data[6 : 6 + 16 * data[4]])
    area, _, size, offset = max(((w or 256) * (h or 256), *rest) for w, h, *rest in entries)
    if data.startswith(b"\x89PNG", offset):
        from colorhist.reading.formats import png

        return png.decode(io.BytesIO(data[offset : offset + size]), request)
    if offset + size > len(data):
        raise ImageError("it is truncated")
    announce(area)
    image = opener("Ico", file)()
    image.load()
    return copy_raster(image)
