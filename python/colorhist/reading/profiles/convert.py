"""Applies a raster's profile. Each transform is built once and kept, by the profile's bytes.

As in viewers, a profile for another color model is ignored. A damaged one is refused, since it
decides the colors, unless it is clearly sRGB.
"""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import TypeAlias

import numpy as np

from colorhist.errors import ImageError
from colorhist.reading import memory
from colorhist.reading.arrays import Pixels
from colorhist.reading.pillow_insides import as_pillow
from colorhist.reading.profiles import icc
from colorhist.reading.profiles.default_cmyk import press_profile
from colorhist.reading.profiles.light import from_hdr
from colorhist.reading.profiles.matrix_profile import ShaperTransform
from colorhist.reading.profiles.spaces import SRGB, HdrSpace, Profile, Space, encode_srgb, to_xyz
from colorhist.reading.raster import Raster, allocate, padded, strips, to_bytes

Transform: TypeAlias = Callable[[Pixels], Pixels]

_MODELS = {"L": "GRAY", "RGB": "RGB", "RGBA": "RGB", "CMYK": "CMYK"}


def to_srgb(raster: Raster) -> Pixels:
    """The raster's pixels in sRGB: gray, RGBA, or RGB and any padding. The raster is used up."""
    pixels, mode, profile = raster.pixels, raster.mode, raster.profile
    if mode == "LAB":
        return _cms_transform(None, "LAB")(pixels)
    if isinstance(profile, bytes):
        model = icc.color_model(profile)
        # Gray with alpha may reach us as RGBA. On a picture in color, the profile is a leftover.
        if model == "GRAY" and mode in ("RGB", "RGBA") and _is_gray(pixels):
            gray = _convert_gray(pixels[..., 0], profile)
            pixels = padded(pixels)
            pixels[..., :3] = to_bytes(gray)[..., None]
            return pixels
        if model not in (_MODELS[mode], "?"):
            profile = None
    if pixels.dtype.kind == "f":
        _check_floats(pixels, profile)
    if mode == "CMYK":
        press = profile if isinstance(profile, bytes) else press_profile()
        return _cms_transform(press, mode)(pixels)
    if profile is None:
        return pixels
    if mode == "L" and not isinstance(profile, HdrSpace):
        return _convert_gray(pixels, profile)
    if mode == "L":
        pixels = np.broadcast_to(pixels[..., None], (*pixels.shape, 3))
    transform = _rgb_transform(profile)
    is_srgb = isinstance(transform, ShaperTransform) and transform.is_identity
    return pixels if is_srgb and pixels.dtype.kind != "f" else transform(pixels)


def needs_16_bits(profile: Profile | None) -> bool:
    """Whether dropping the low bytes of 16-bit color before `profile` applies would show."""
    if profile is None or (isinstance(profile, bytes) and icc.color_model(profile) != "RGB"):
        return False
    transform = _rgb_transform(profile)
    if isinstance(transform, ShaperTransform):
        return transform.needs_16_bits
    return isinstance(transform, partial)  # HDR


def _is_gray(pixels: Pixels) -> bool:
    return bool((pixels[..., 1:3] == pixels[..., :1]).all())


def _check_floats(pixels: Pixels, profile: Profile | None) -> None:
    least, most = pixels.min(), pixels.max()
    if not (np.isfinite(least) and np.isfinite(most)):
        raise ImageError("some of its floating-point pixels are not numbers, or are infinite")
    if profile is None and (least < 0 or most > 1):
        raise ImageError(
            "its floating-point pixels go beyond 0 to 1, and no profile says what white is; "
            "scale them first"
        )


@lru_cache(maxsize=32)
def _rgb_transform(profile: Profile) -> Transform:
    hdr = icc.hdr_space(profile) if isinstance(profile, bytes) else profile
    if isinstance(hdr, HdrSpace):
        return partial(from_hdr, space=hdr)
    with suppress(ValueError), np.errstate(all="ignore"):
        if isinstance(profile, Space):
            return ShaperTransform(icc.Shaper((profile.curve.decode,) * 3, to_xyz(profile)))
        if isinstance(profile, bytes) and (shaper := icc.read_shaper(profile)):
            return ShaperTransform(shaper)
    return _cms_transform(profile, "RGBA") if isinstance(profile, bytes) else _rgb_transform(SRGB)


def _convert_gray(pixels: Pixels, profile: bytes | Space) -> Pixels:
    table = _gray_table(profile, 256 if pixels.dtype == np.uint8 else 65536)
    if table is None:
        return pixels.clip(0, 1) if pixels.dtype.kind == "f" else pixels
    result = np.empty(pixels.shape, np.uint8)
    for rows in strips(pixels):
        strip = pixels[rows]
        if strip.dtype.kind == "f":
            strip = np.rint(strip.clip(0, 1) * 65535).astype(np.uint16)
        table.take(strip, out=result[rows], mode="clip")
    return result


@lru_cache(maxsize=32)
def _gray_table(profile: bytes | Space, levels: int) -> Pixels | None:
    """The sRGB value of each gray level; None if there is nothing to do."""
    if isinstance(profile, Space):
        if profile.curve == SRGB.curve:
            return None
        light = profile.curve.decode(np.linspace(0, 1, levels))
        return np.rint(encode_srgb(light)).astype(np.uint8)
    mode, dtype = ("L", "u1") if levels == 256 else ("I;16", "<u2")
    converted = _cms_transform(profile, mode)(np.arange(levels, dtype=dtype)[None])
    return converted[0, :, 1].copy() if converted.ndim == 3 else None


@lru_cache(maxsize=16)
def _cms_transform(profile: bytes | None, mode: str) -> Transform:
    """ImageCms's conversion from `profile`, or from CIELAB."""
    from PIL import ImageCms

    # The one-pixel cache is not safe to share between threads. The optimizer's coarse tables
    # spoil grays and CIELAB.
    flags = ImageCms.Flags.NOCACHE
    if mode not in ("RGBA", "CMYK"):
        flags |= ImageCms.Flags.NOOPTIMIZE
    source = ImageCms.createProfile("LAB") if profile is None else io.BytesIO(profile)
    try:
        cms = ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGBA", flags=flags
        )
    except ImageCms.PyCMSError:
        if memory.is_short():
            raise MemoryError from None
        if profile and mode != "CMYK" and icc.is_clearly_srgb(profile):
            return lambda pixels: pixels.clip(0, 1) if pixels.dtype.kind == "f" else pixels
        raise ImageError("its color profile is damaged, so its colors are unknown") from None

    def transform(pixels: Pixels) -> Pixels:
        if pixels.ndim == 3:
            pixels = result = padded(pixels)
        else:
            result = allocate("RGBA", (pixels.shape[1], len(pixels)))
        cms.apply(as_pillow(pixels, mode), as_pillow(result, "RGBA"))
        return result

    return transform
