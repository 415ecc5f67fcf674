"""Makes a Raster from a Pillow image: a caller's, or one that a plugin has opened for us."""

from typing import Any

import numpy as np
from PIL import Image, ImageFile

from colorhist.errors import ImageError
from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.exif import Exif, xmp_orientation
from colorhist.reading.memory import check_size
from colorhist.reading.profiles.spaces import ADOBE_RGB, SRGB, Curve, Profile, Space, coded_space
from colorhist.reading.raster import SHARED_MODES, Raster, allocate, as_pillow, copy_pixels


def load_own(image: ImageFile.ImageFile, stored_size: tuple[int, int] | None = None) -> Raster:
    """Decodes an image that we opened, into NumPy's memory if its plugin goes along with that."""
    check_size(*image.size)
    # A plugin with no tiles decodes in its own way, and may take memory in place as work done.
    if image.mode not in SHARED_MODES or not image.tile or image.format in ("GIF", "ICO"):
        return copy_raster(image)
    pixels = allocate(image.mode, stored_size or image.size, zeroed=True)
    image.im = memory = as_pillow(pixels, image.mode).im
    image.load()
    return _raster(image, pixels if image.im is memory else copy_pixels(image), image.mode)


def copy_raster(image: Image.Image) -> Raster:
    """Copies an image's current frame."""
    check_size(*image.size)
    image.load()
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


def apply_color_key(raster: Raster, key: int | tuple[int, ...]) -> None:
    """Makes the pixels of one color transparent, in a gray or RGB raster."""
    pixels = raster.pixels
    if raster.mode == "L":
        opaque = pixels != key
        pixels = np.stack((pixels,) * 4, axis=-1)
    else:
        red, green, blue = np.broadcast_to(key, 3).tolist()
        opaque = (pixels[..., 0] != red) | (pixels[..., 1] != green) | (pixels[..., 2] != blue)
    pixels[..., 3] = opaque * pixels.dtype.type(np.iinfo(pixels.dtype).max)
    raster.pixels, raster.mode = pixels, "RGBA"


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
    if image.mode == "F" and not (pixels.min() >= 0 and pixels.max() <= 1):
        raise ImageError(
            "its floating-point pixels go beyond 0 to 1 (HDR or measured data); scale them first"
        )
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _exif(info: dict[Any, Any]) -> Exif:
    block = info.get("exif")
    return Exif(block if isinstance(block, bytes) else b"")


def _orientation(image: Image.Image) -> int | None:
    if image.format in ("TIFF", "HEIF"):  # their plugins turn the pixels
        return None
    info = image.info
    if "exif" not in info and (image.format is None or "Raw profile type exif" in info):
        return image.getexif().get(0x0112)
    orientation = _exif(info).orientation()
    if orientation is None and image.format != "AVIF" and (xmp := info.get("xmp")):
        return xmp_orientation(xmp)
    return orientation
