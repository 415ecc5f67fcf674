"""TIFF, with the layouts that Pillow gets wrong put right or refused."""

from typing import IO

import numpy as np
from PIL import Image
from PIL import TiffImagePlugin as tags
from PIL.TiffImagePlugin import TiffImageFile

from colorhist.errors import ImageError
from colorhist.reading.formats.sixteen_bit import add_low_bytes, change_layout, is_deep_color
from colorhist.reading.formats.table import FORMATS
from colorhist.reading.memory import check_size
from colorhist.reading.pillow import load_own
from colorhist.reading.profiles.convert import needs_16_bits
from colorhist.reading.raster import Raster

_SUBFILE_TYPE, _DNG_VERSION = 254, 50706
_WHITE_IS_ZERO, _SIGNED, _PLANAR = 0, 2, 2


class _Tiff(TiffImageFile):
    """Applies our size limit in place of Pillow's, which goes by `_tile_size`."""

    _hiding_size = False

    @property
    def _tile_size(self) -> tuple[int, int]:
        return (0, 0) if self._hiding_size else self._stored_size

    @_tile_size.setter
    def _tile_size(self, size: tuple[int, int]) -> None:
        check_size(*size)
        self._stored_size = size

    def _setup(self) -> None:
        self._hiding_size = True
        super()._setup()
        self._hiding_size = False

    def load_prepare(self) -> None:
        if self._im is None:
            self.im = Image.new(self.mode, self._stored_size).im
        super().load_prepare()


def decode(file: IO[bytes]) -> Raster:
    """The TIFF's first page."""
    image = _open(file)
    stored_size = image.tag_v2[tags.IMAGEWIDTH], image.tag_v2[tags.IMAGELENGTH]
    deep = is_deep_color(image)
    raster = load_own(image, stored_size)
    if deep and needs_16_bits(raster.profile):
        add_low_bytes(raster, _open(file), stored_size)
    fix_gray_levels(raster, image)
    return raster


def fix_gray_levels(raster: Raster, image: TiffImageFile) -> None:
    """Stretches 12-bit grays, and inverts the deep ones where zero is white."""
    pixels = raster.pixels
    if raster.mode != "L" or pixels.dtype == np.uint8:
        return
    if image.tag_v2[tags.BITSPERSAMPLE][0] == 12:
        pixels[...] = pixels << 4 | pixels >> 8
    if image.tag_v2.get(tags.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO:
        np.subtract(1 if pixels.dtype.kind == "f" else 65535, pixels, out=pixels)


def _open(file: IO[bytes]) -> TiffImageFile:
    file.seek(0)
    try:
        image = _Tiff(file)
    except SyntaxError as error:
        if "pixel mode" not in str(error):
            raise
        raise ImageError(
            "this kind of TIFF (floating-point color, camera RAW or unusual channels) is not "
            "supported; export it with 8 or 16 bits a channel"
        ) from error
    page = image.tag_v2
    is_preview = page.get(_SUBFILE_TYPE, 0) & 1
    if _DNG_VERSION in page or (is_preview and tags.SUBIFD in page):
        raise ImageError(FORMATS["RAW"].refusal)
    if _SIGNED in page.get(tags.SAMPLEFORMAT, ()):
        raise ImageError("signed pixels do not say what white is; convert them to unsigned")
    if page.get(tags.PLANAR_CONFIGURATION) == _PLANAR:
        if image.mode == "LAB":  # Pillow would take the signed a and b as unsigned
            raise ImageError("planar CIELAB TIFF is not supported; save it interleaved")
        if not image.use_load_libtiff:
            _fix_planes(image)
    if image.mode == "F" and image.use_load_libtiff:
        # libtiff has put the bytes in this machine's order; Pillow would swap them again.
        change_layout(image, lambda _: "F;32NF")
    return image


def _fix_planes(image: TiffImageFile) -> None:
    """Pillow 12 reads each uncompressed plane as plain 8-bit values, whatever it holds."""
    page = image.tag_v2
    bits = page.get(tags.BITSPERSAMPLE, (1,))[0]
    inverted = page.get(tags.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
    if bits == 16 and image.mode in ("RGB", "RGBA"):
        depth = ";16L" if page.prefix == b"II" else ";16B"
        change_layout(image, lambda band: band[0] + depth)
    elif inverted or bits != (1 if image.mode == "1" else 8):
        raise ImageError(
            f"uncompressed planar TIFF of this kind ({image.mode}, {bits} bits) is not supported; "
            "save it interleaved"
        )
