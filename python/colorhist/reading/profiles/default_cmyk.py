"""The profile we assume for CMYK that has none: a model of a web offset press on coated paper.

Viewers assume such a press (SWOP) too. The textbook 255 − ink is far brighter than any print.
"""

import struct
from functools import cache

import numpy as np

from colorhist.reading.profiles.spaces import SRGB, Floats, to_xyz

# How solid inks and their overprints look in sRGB, indexed by cyan, magenta, yellow and black.
# Negative values stand for inks beyond sRGB's gamut, so that their tints come out right.
_OVERPRINTS = np.reshape(
    [
        [(255, 255, 255), (35, 31, 32)],  # paper
        [(255, 242, 0), (28, 25, -5)],  # yellow
        [(236, 0, 140), (35, -4, 0)],  # magenta
        [(237, 28, 36), (34, -9, -6)],  # red
        [(-66, 174, 239), (-33, 20, 30)],  # cyan
        [(0, 166, 81), (-33, 17, -22)],  # green
        [(46, 49, 146), (-24, -46, 1)],  # blue
        [(54, 54, 57), (0, -20, -10)],  # all three
    ],
    (2, 2, 2, 2, 3),
)
# How far from paper to solid each ink's 50% tint lies, in red, green and blue.
_MIDTONES = ((0.46, 0.6, 0.68), (0.7, 0.43, 0.58), (0.5, 0.75, 0.45), (0.48, 0.45, 0.45))
_GRID = 9


@cache
def press_profile() -> bytes:
    """An ICC profile with one table, from CMYK to CIELAB."""
    ink = np.linspace(0, 1, _GRID)[:, None]
    covered = [ink + 4 * (np.array(middle) - 0.5) * ink * (1 - ink) for middle in _MIDTONES]
    areas = [np.stack((1 - area, area)) for area in covered]
    rgb = np.einsum("aiv,bjv,ckv,dlv,abcdv->ijklv", *areas, _OVERPRINTS / 255, optimize=True)
    lab = _to_lab(SRGB.curve.decode(rgb.clip(0, 1)))

    identity = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat)
    line = struct.pack(">2H", 0, 65535)
    codes = (lab + np.array((0, 128, 128))) * (652.8, 256, 256)
    grid: bytes = np.rint(codes).astype(">u2").tobytes()
    table = b"mft2" + struct.pack(">4x3Bx36s2H", 4, 3, _GRID, identity, 2, 2)
    table += 4 * line + grid + 3 * line
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 0x02400000, b"scnrCMYKLab ", b"acsp")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


def _to_lab(linear: Floats) -> Floats:
    """CIELAB under D50, as ICC profiles hold it."""
    matrix = to_xyz(SRGB)
    xyz = linear @ matrix.T / matrix.sum(axis=1)
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack((116 * y - 16, 500 * (x - y), 200 * (y - z)), axis=-1)
