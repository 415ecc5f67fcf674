"""Converts to sRGB from a space made of curves and a matrix: Display P3, Adobe RGB, ProPhoto."""

from functools import cached_property

import numpy as np

from colorhist import _core
from colorhist.reading.arrays import Pixels
from colorhist.reading.profiles.icc import Shaper
from colorhist.reading.profiles.light import from_light
from colorhist.reading.profiles.spaces import SRGB, Floats, encode_srgb, to_xyz
from colorhist.reading.raster import padded

_BRIGHTEST = 1e9  # in multiples of white; more could overflow


class ShaperTransform:
    """The conversion from one such space. Colors beyond sRGB are clipped, as ImageCms does."""

    def __init__(self, shaper: Shaper) -> None:
        """Raises ValueError if the space is too odd for this method."""
        self._curves = shaper.curves
        linear = self._sample(256)
        matrix = np.linalg.solve(to_xyz(SRGB), shaper.to_xyz)
        white = matrix.sum(axis=1, keepdims=True)
        black_to_white = np.allclose(linear[:, ::255], (0, 1), atol=0.001, rtol=0.01)
        if not (black_to_white and np.allclose(white, 1, atol=0.01)):
            raise ValueError("not an ordinary RGB space")
        # A profile's numbers are rounded. Taking that out keeps white white and grays gray.
        self._matrix = matrix / white
        self._native = _core.SrgbTransform(linear.tolist(), self._matrix.tolist())

        levels = encode_srgb(linear)
        #: Whether this is one of the many spellings of sRGB, so that there is nothing to do.
        self.is_identity = bool(
            abs(levels - np.arange(256)).max() < 1 and abs(self._matrix - np.eye(3)).max() < 0.002
        )
        #: Whether eight bits are too coarse for its shadows, as in linear light.
        self.needs_16_bits = bool(np.diff(levels).max() > 3)

    def __call__(self, pixels: Pixels) -> Pixels:
        """Converts color to (H, W, 4) uint8, in place if it is that already."""
        if pixels.dtype.kind == "f":
            return from_light(pixels, self._light, self._matrix, keep_hues=pixels.max() > 1)
        if pixels.dtype == np.uint16 and self.needs_16_bits:
            return from_light(pixels, self._light, self._matrix, keep_hues=False)
        pixels = padded(pixels)
        self._native.apply(pixels)
        return pixels

    def _light(self, strip: Pixels) -> Pixels:
        if strip.dtype.kind == "f":
            with np.errstate(all="ignore"):
                planes = [curve(strip[..., i]) for i, curve in enumerate(self._curves)]
            return np.nan_to_num(np.stack(planes)).clip(-_BRIGHTEST, _BRIGHTEST)
        return np.stack([table.take(strip[..., i]) for i, table in enumerate(self._linear_16)])

    @cached_property
    def _linear_16(self) -> Floats:
        return self._sample(65536)

    def _sample(self, levels: int) -> Floats:
        values = np.linspace(0, 1, levels)
        with np.errstate(all="ignore"):
            return np.nan_to_num([curve(values) for curve in self._curves]).clip(0, 1)
