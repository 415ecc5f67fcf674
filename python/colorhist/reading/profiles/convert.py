"""Applies a raster's profile. Each transform is built once and kept, by the profile's bytes.

As in viewers, a profile that is damaged, or that is for another color model, is ignored.
"""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from colorhist.reading.arrays import Pixels
from colorhist.reading.profiles.default_cmyk import press_profile
from colorhist.reading.profiles.icc import Shaper, color_model, read_shaper
from colorhist.reading.profiles.matrix_profile import ShaperTransform
from colorhist.reading.profiles.spaces import SRGB, Profile, Space, encode_srgb, to_xyz
from colorhist.reading.raster import Raster, allocate, as_pillow, strips

Transform: TypeAlias = Callable[[Pixels], Pixels]


def to_srgb(raster: Raster) -> Pixels:
    """The raster's pixels in sRGB: gray, RGBA, or RGB and padding. The raster is used up."""
    pixels, mode, profile = raster.pixels, raster.mode, raster.profile
    if mode == "L":
        return pixels if profile is None else _convert_gray(pixels, profile)
    transform = None
    if mode == "CMYK":
        transform = _cmyk_transform(profile)
    elif mode == "LAB":
        transform = _lab_transform()
    elif isinstance(profile, bytes) and color_model(profile) == "GRAY":
        # Gray with alpha reaches us as RGBA. On a picture in color, the profile is a leftover.
        if (pixels[..., 1:3] == pixels[..., :1]).all():
            gray = _convert_gray(pixels[..., 0], profile, pixels.dtype)
            pixels[..., :3] = gray[..., None]
    elif profile is not None:
        transform = _rgb_transform(profile)
    return pixels if transform is None else transform(pixels)


def needs_16_bits(profile: Profile | None) -> bool:
    """Whether dropping a 16-bit file's low bytes before `profile` applies would show."""
    transform = None if profile is None else _rgb_transform(profile)
    return isinstance(transform, ShaperTransform) and transform.needs_16_bits


@lru_cache(maxsize=32)
def _rgb_transform(profile: Profile) -> Transform | None:
    if isinstance(profile, bytes) and color_model(profile) != "RGB":
        return None
    with suppress(ValueError), np.errstate(all="ignore"):
        if isinstance(profile, Space):
            shaper: Shaper | None = Shaper((profile.curve.decode,) * 3, to_xyz(profile))
        else:
            shaper = read_shaper(profile)
        if shaper is not None:
            transform = ShaperTransform(shaper)
            return None if transform.is_identity else transform
    return _cms_transform(profile, "RGBA") if isinstance(profile, bytes) else None


@lru_cache(maxsize=8)
def _cmyk_transform(profile: Profile | None) -> Transform | None:
    own = _cms_transform(profile, "CMYK") if isinstance(profile, bytes) else None
    return own or _cms_transform(press_profile(), "CMYK")


@lru_cache(maxsize=1)
def _lab_transform() -> Transform | None:
    return _cms_transform(None, "LAB")


def _convert_gray(pixels: Pixels, profile: Profile, dtype: np.typing.DTypeLike = "u1") -> Pixels:
    table = _gray_table(profile, 256 if pixels.dtype == np.uint8 else 65536)
    if table is None:
        return pixels
    if np.dtype(dtype) == np.uint16:
        table = table * np.uint16(257)
    result = np.empty(pixels.shape, dtype)
    for rows in strips(pixels):
        strip = pixels[rows]
        levels = np.rint(strip * 65535).astype(np.uint16) if strip.dtype.kind == "f" else strip
        table.take(levels, out=result[rows], mode="clip")
    return result


@lru_cache(maxsize=32)
def _gray_table(profile: Profile, levels: int) -> Pixels | None:
    """The sRGB value of each gray level; None if there is nothing to do."""
    if isinstance(profile, Space):
        if profile.curve == SRGB.curve:
            return None
        return np.rint(encode_srgb(profile.curve.decode(np.linspace(0, 1, levels)))).astype(
            np.uint8
        )
    mode, dtype = ("L", "u1") if levels == 256 else ("I;16", "<u2")
    transform = _cms_transform(profile, mode)
    return transform and transform(np.arange(levels, dtype=dtype)[None])[0, :, 1].copy()


def _cms_transform(profile: bytes | None, mode: str) -> Transform | None:
    """ImageCms's conversion from `profile`, or from CIELAB; None if it cannot be built."""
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
        return None

    def transform(pixels: Pixels) -> Pixels:
        if pixels.ndim == 3 and pixels.dtype == np.uint16:
            pixels = (pixels >> 8).astype(np.uint8)
        result = pixels if pixels.ndim == 3 else allocate("RGBA", (pixels.shape[1], len(pixels)))
        cms.apply(as_pillow(pixels, mode), as_pillow(result, "RGBA"))
        return result

    return transform
