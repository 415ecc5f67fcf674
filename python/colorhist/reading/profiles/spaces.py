"""Color spaces that files name or describe without an ICC profile."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist.errors import ImageError

Floats: TypeAlias = NDArray[np.float64]


class Curve(NamedTuple):
    """ICC's parametric curve, from a stored value to linear light, both from 0 to 1."""

    gamma: float
    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 0.0
    e: float = 0.0
    f: float = 0.0

    def decode(self, x: Floats) -> Floats:
        """The linear light of the stored values `x`."""
        power = np.maximum(self.a * x + self.b, 0) ** self.gamma + self.e
        return np.where(x >= self.d, power, self.c * x + self.f)


class Space(NamedTuple):
    """An RGB space: x and y of its white, red, green and blue, and its curve."""

    chromaticities: tuple[float, ...]
    curve: Curve


class HdrSpace(NamedTuple):
    """An RGB space that goes beyond white."""

    chromaticities: tuple[float, ...]
    transfer: int
    """PQ or HLG."""


Profile: TypeAlias = bytes | Space | HdrSpace

_D65 = (0.3127, 0.3290)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_BT601 = (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070)

SRGB = Space(
    (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06),
    Curve(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045),
)
ADOBE_RGB = Space((*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), Curve(563 / 256))
PROPHOTO_RGB = Space((0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001), Curve(1.8))
LINEAR_SRGB = Space(SRGB.chromaticities, Curve(1.0))

# The code points of ITU-T H.273. 0 and 2 say nothing, which means sRGB.
CODED_PRIMARIES = {
    **dict.fromkeys((0, 1, 2), SRGB.chromaticities),
    4: (0.310, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    6: _BT601,
    7: _BT601,
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
    22: (*_D65, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077),
}
# 1, 6, 14 and 15 are video's camera curve. Such pictures are graded on, and shown as, sRGB.
CODED_CURVES = {
    **dict.fromkeys((0, 1, 2, 6, 13, 14, 15), SRGB.curve),
    4: Curve(2.2),
    5: Curve(2.8),
    8: Curve(1.0),
    17: Curve(2.6),
}
PQ, HLG = 16, 18

_D50_XYZ = np.array((0.9642, 1.0, 0.8249))
_BRADFORD = np.array(
    ((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296))
)


def coded_space(primaries: int, transfer: int) -> Space | HdrSpace:
    """The space that a cICP chunk or an nclx box names."""
    if primaries not in CODED_PRIMARIES or transfer not in (*CODED_CURVES, PQ, HLG):
        raise ImageError(
            f"its color space (CICP primaries {primaries}, transfer {transfer}) is not supported"
        )
    if transfer in (PQ, HLG):  # which come with BT.2020 unless the file says otherwise
        return HdrSpace(CODED_PRIMARIES[9 if primaries in (0, 2) else primaries], transfer)
    return Space(CODED_PRIMARIES[primaries], CODED_CURVES[transfer])


def to_xyz(space: Space | HdrSpace) -> Floats:
    """The matrix from linear RGB to XYZ, adapted to D50 as in an ICC profile."""
    x, y = np.reshape(space.chromaticities, (4, 2)).T
    xyz = np.array((x, y, 1 - x - y))
    white, primaries = xyz[:, 0] / y[0], xyz[:, 1:]
    matrix = primaries * np.linalg.solve(primaries, white)
    gains = (_BRADFORD @ _D50_XYZ) / (_BRADFORD @ white)
    return np.asarray(np.linalg.solve(_BRADFORD, gains[:, None] * (_BRADFORD @ matrix)), float)


def encode_srgb(linear: Floats) -> Floats:
    """Linear light as sRGB values from 0 to 255, clipped and not rounded."""
    linear = linear.clip(0, 1)
    return 255 * np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
