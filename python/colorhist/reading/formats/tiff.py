"""TIFF: which page to read, and what its samples mean."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from colorhist.errors import ImageError
from colorhist.reading.formats import raw
from colorhist.reading.formats.directories import Directory
from colorhist.reading.formats.exif import (
    EXIF_DIRECTORY,
    ORIENTATION,
    marks_adobe_rgb,
    xmp_orientation,
)
from colorhist.reading.formats.tiff_blocks import (
    BITS,
    BYTEWISE,
    COMPRESSION,
    DECODABLE,
    EXTRA_SAMPLES,
    PHOTOMETRIC,
    SAMPLE_FORMAT,
    SAMPLES,
    WIDTH,
    Blocks,
)
from colorhist.reading.pillow import copy_raster
from colorhist.reading.profiles.convert import needs_16_bits
from colorhist.reading.profiles.spaces import ADOBE_RGB, Profile
from colorhist.reading.raster import CHANNELS, Raster, Request, from_samples, to_bytes

_SUBFILE_TYPE, _MAKE, _COLOR_MAP, _XMP, _PROFILE = 254, 271, 320, 700, 34675
_WHITE_IS_ZERO, _PALETTE, _SIGNED_LAB = 0, 3, 8
_MODES = {
    _WHITE_IS_ZERO: "L",
    1: "L",
    2: "RGB",
    _PALETTE: "L",
    5: "CMYK",
    _SIGNED_LAB: "LAB",
    9: "LAB",
}
_SENSOR_DATA = (32803, 34892)
_UNSIGNED, _SIGNED, _FLOAT = 1, 2, 3
_TYPES = {
    (_UNSIGNED, 8): "u1",
    (_UNSIGNED, 16): "u2",
    **{(_FLOAT, 8 * n): f"f{n}" for n in (2, 4, 8)},
}
_UNSPECIFIED, _PREMULTIPLIED = 0, 1
_MOST_SAMPLES = 6  # that Pillow takes without logging an error
_MOST_PAGES = 16  # looked at, to find one that is not a thumbnail


def decode(file: IO[bytes], request: Request) -> Raster:
    """The first page that is not a thumbnail, or the picture of a camera RAW file."""
    first = page = Directory.first(file)
    for _ in range(_MOST_PAGES):
        if not page.number(_SUBFILE_TYPE) & 1:
            break
        page = page.following()
    if _is_raw(first, page):
        return raw.decode(file, request)
    return decode_page(page or first)


def decode_page(page: Directory) -> Raster:
    """One page."""
    blocks = Blocks(page)
    bits, number_kind = page.number(BITS, 1), page.number(SAMPLE_FORMAT, _UNSIGNED)
    if number_kind == _SIGNED or (number_kind == _UNSIGNED and bits > 16):
        what = "signed" if number_kind == _SIGNED else f"{bits}-bit integer"
        raise ImageError(f"{what} pixels do not say what white is; convert them to unsigned 16-bit")
    profile: Profile | None = page.data(_PROFILE) or None
    if profile is None and marks_adobe_rgb(page.child(EXIF_DIRECTORY)):
        profile = ADOBE_RGB
    kind = _TYPES.get((number_kind, bits)) if len(set(page.numbers(BITS))) == 1 else None
    if kind and page.number(COMPRESSION, 1) in BYTEWISE and _photometric(page) in _MODES:
        raster = _from_samples(page, blocks, np.dtype(kind), profile)
    else:
        raster = _from_pillow(page, blocks)
    missing = np.arange(blocks.height)[:, None] >= blocks.rows
    if missing.any():
        raster.hide(np.broadcast_to(missing, raster.pixels.shape[:2]))
    raster.profile = profile
    raster.orientation = page.number(ORIENTATION) or xmp_orientation(page.data(_XMP))
    return raster


def fix_gray_levels(raster: Raster, tags: Mapping[int, Any]) -> None:
    """Stretches 12-bit grays from Pillow, and inverts the deep ones where zero is white."""
    pixels = raster.pixels
    if raster.mode != "L" or pixels.dtype == np.uint8:
        return
    if tags[BITS][0] == 12:
        pixels[...] = pixels << 4 | pixels >> 8
    if tags.get(PHOTOMETRIC) == _WHITE_IS_ZERO:
        np.subtract(1 if pixels.dtype.kind == "f" else 65535, pixels, out=pixels)


def _is_raw(first: Directory, full: Directory) -> bool:
    """Whether the file comes from a sensor, so that its first page is at best a thumbnail."""
    parts = [first.at(offset) for offset in first.numbers(raw.SUB_DIRECTORIES)[:_MOST_PAGES]]
    return bool(
        raw.DNG_VERSION in first
        or any(page.number(PHOTOMETRIC) in _SENSOR_DATA for page in (first, full, *parts))
        or any(part.number(WIDTH) > first.number(WIDTH) for part in parts)
        or (not full and (parts or _MAKE in first))
        or (WIDTH not in first and _MAKE in first)
        or first.read(8, 4) in (b"IIII", b"MMMM")  # Phase One
    )


def _photometric(page: Directory) -> int:
    return page.number(PHOTOMETRIC, 2 if page.number(SAMPLES) >= 3 else 1)


def _from_samples(
    page: Directory, blocks: Blocks, dtype: np.dtype[Any], profile: Profile | None
) -> Raster:
    photometric, stored = _photometric(page), page.number(SAMPLES, 1)
    mode = "L" if stored < 3 and _MODES[photometric] == "LAB" else _MODES[photometric]
    colors = CHANNELS[mode]
    if stored < colors:
        raise ImageError(f"it is damaged: it has {stored} channels, too few for {mode}")
    # A fourth channel that nothing explains is alpha, as in viewers.
    extras = page.numbers(EXTRA_SAMPLES)[: stored - colors] or (2,) * (
        mode == "RGB" and stored == 4
    )
    alpha = next((at for at, kind in enumerate(extras) if kind != _UNSPECIFIED), None)
    premultiplied = alpha is not None and extras[alpha] == _PREMULTIPLIED
    is_deep = mode == "L" or premultiplied or needs_16_bits(profile)
    count = colors if alpha is None else colors + alpha + 1
    samples = blocks.samples(dtype, count, shallow=dtype == np.uint16 and not is_deep)
    if alpha:
        samples = samples[..., [*range(colors), -1]]
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            samples = samples.astype(np.float32, copy=False)
    if photometric == _SIGNED_LAB:
        samples = to_bytes(samples)
        samples[..., 1:colors] ^= 128
    raster = from_samples(samples, mode, premultiplied=premultiplied and photometric != _PALETTE)
    if photometric == _WHITE_IS_ZERO:
        raster.pixels = 1 - raster.pixels if dtype.kind == "f" else ~raster.pixels
    elif photometric == _PALETTE:
        table: Any = np.array(page.numbers(_COLOR_MAP), np.uint16).reshape(3, -1).T
        table = table >> 8 if table.max() > 255 else table  # some writers use 8 bits
        raster.pixels, raster.mode = table.astype(np.uint8)[raster.pixels], "RGB"
    return raster


def _from_pillow(page: Directory, blocks: Blocks) -> Raster:
    try:
        is_odd = page.number(SAMPLE_FORMAT) == _FLOAT or page.number(SAMPLES) > _MOST_SAMPLES
        if is_odd or page.number(COMPRESSION, 1) not in DECODABLE:
            raise SyntaxError("not for Pillow")
        image = blocks.image()
    except SyntaxError as error:
        raise ImageError(
            f"this layout of TIFF is not supported ({page.number(SAMPLES, 1)} channels of "
            f"{page.number(BITS, 1)} bits, photometric {_photometric(page)}, "
            f"compression {page.number(COMPRESSION, 1)})"
        ) from error
    raster = copy_raster(image)
    fix_gray_levels(raster, {BITS: page.numbers(BITS), PHOTOMETRIC: _photometric(page)})
    if blocks.rows < blocks.height:
        below = [(0, blocks.height - blocks.rows)] + [(0, 0)] * (raster.pixels.ndim - 1)
        raster.pixels = np.pad(raster.pixels, below)
    return raster
