"""Makes a Raster from a Pillow image: a caller's, or one that a plugin has opened for us."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np
from PIL import Image

from colorhist.errors import ImageError
from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.exif import Exif, text_exif, xmp_orientation
from colorhist.reading.memory import check_size
from colorhist.reading.pillow_insides import decode_tiles
from colorhist.reading.profiles.spaces import ADOBE_RGB, SRGB, Curve, Profile, Space, coded_space
from colorhist.reading.raster import SHARED_MODES, Raster, allocate, copy_pixels


def load_frames(open_image: Callable[[], Image.Image]) -> Iterator[Raster]:
    """Decodes each frame of a file in turn. `open_image` opens it afresh."""
    image = open_image()
    check_size(*image.size)
    # The plugins of GIF and TGA swap in memory of their own, and APNG's draws over the last frame.
    can_share = image.format not in ("GIF", "TGA") and not getattr(image, "is_animated", False)
    memory = allocate(image.mode, image.size) if can_share and image.mode in SHARED_MODES else None
    whole = decode_tiles(image, memory)
    raster = copy_raster(image) if memory is None else _raster(image, memory, image.mode)
    if not whole:
        raster.leave_out(_never_written(open_image))
    yield raster
    for number in count(1):
        try:
            image.seek(number)
        except EOFError:
            return
        check_size(*image.size)
        if not decode_tiles(image):
            raise ImageError("it is truncated before its first picture ends")
        yield copy_raster(image)


def _never_written(open_image: Callable[[], Image.Image]) -> Pixels:
    """The pixels that come out differently when they are decoded over black and over white."""
    versions = []
    for fill in (0, 255):
        decode_tiles(image := open_image(), fill=fill)
        versions.append(np.atleast_3d(np.asarray(image))[..., 0])
    return np.asarray(versions[0] != versions[1])


def copy_raster(image: Image.Image) -> Raster:
    """Copies the current frame of a loaded image."""
    plain = image
    if image.mode == "La":
        plain = plain.convert("LA")
    if image.mode == "1":
        plain = plain.convert("L")
    elif image.mode not in SHARED_MODES:
        plain = plain.convert("RGBA" if image.has_transparency_data else "RGB")
    return _raster(image, copy_pixels(plain), plain.mode)


def declared_profile(info: dict[Any, Any]) -> Profile | None:
    """The color space that an image's `info` declares, by the strongest tag that it has."""
    if icc := info.get("icc_profile"):
        return icc if isinstance(icc, bytes) else None
    if nclx := info.get("nclx_profile"):
        return coded_space(nclx["color_primaries"], nclx["transfer_characteristics"])
    if "srgb" in info:
        return None
    if "gamma" in info or "chromaticity" in info:
        # Writers that mean sRGB say 1/2.2.
        gamma = info.get("gamma")
        curve = Curve(1 / gamma) if gamma and abs(gamma * 2.2 - 1) > 0.02 else SRGB.curve
        chromaticities = tuple(info.get("chromaticity", ()))
        usable = len(chromaticities) == 8 and all(chromaticities[1::2])
        return Space(chromaticities if usable else SRGB.chromaticities, curve)
    return ADOBE_RGB if _exif(info).says_adobe_rgb() else None


def declared_orientation(info: dict[Any, Any]) -> int | None:
    """The orientation that an image's `info` declares: in EXIF, or else in XMP."""
    orientation = _exif(info).orientation()
    if orientation is None and (xmp := info.get("xmp")):
        return xmp_orientation(xmp)
    return orientation


def apply_color_key(raster: Raster, key: int | tuple[int, ...]) -> None:
    """Makes the pixels of one color transparent, in a gray or RGB raster."""
    pixels = raster.pixels
    if raster.mode == "L":
        raster.hide(pixels == key)
    else:
        red, green, blue = np.broadcast_to(key, 3).tolist()
        raster.hide((pixels[..., 0] == red) & (pixels[..., 1] == green) & (pixels[..., 2] == blue))


def _raster(image: Image.Image, pixels: Pixels, mode: str) -> Raster:
    if pixels.ndim == 2:
        pixels, mode = _gray_levels(image, pixels), "L"
    raster = Raster(pixels, mode, declared_profile(image.info), _orientation(image))
    key = image.info.get("transparency")
    if mode in ("L", "RGB") and isinstance(key, int | tuple) and pixels.dtype.kind == "u":
        apply_color_key(raster, key)
    return raster


def _gray_levels(image: Image.Image, pixels: Pixels) -> Pixels:
    """One channel in a type whose range runs from black to white."""
    if image.mode == "I":
        if image.format != "PPM":
            raise ImageError(
                "signed and 32-bit integer pixels do not say what white is; "
                "convert them to 8 or 16 bits, unsigned"
            )
        return pixels.astype(np.uint16)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _exif(info: dict[Any, Any]) -> Exif:
    block = info.get("exif")
    if not isinstance(block, bytes):
        block = text_exif(info.get("Raw profile type exif", ""))
    return Exif(block)


def _orientation(image: Image.Image) -> int | None:
    if image.format in ("TIFF", "HEIF"):  # their plugins turn the pixels
        return None
    if image.format == "AVIF":  # its plugin puts the container's orientation in EXIF
        return _exif(image.info).orientation()
    if image.format is None and not {"exif", "Raw profile type exif"} & image.info.keys():
        return image.getexif().get(0x0112)
    return declared_orientation(image.info)
