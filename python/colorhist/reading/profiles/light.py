"""Takes linear light to sRGB, and HDR to what an SDR screen can show."""

from collections.abc import Callable
from functools import cache

import numpy as np

from colorhist.reading.arrays import Pixels
from colorhist.reading.profiles.spaces import PQ, SRGB, HdrSpace, encode_srgb, to_xyz
from colorhist.reading.raster import strips, to_bytes

# The constants are those of ITU-R BT.2100, and the white that of BT.2408.
_WHITE_NITS = 203
_HLG_PEAK_NITS, _HLG_GAMMA = 1000, 1.2
_LUMINANCE = np.array((0.2627, 0.6780, 0.0593), np.float32)
_STEPS = 65535


def from_light(
    pixels: Pixels, light: Callable[[Pixels], Pixels], matrix: Pixels, *, keep_hues: bool
) -> Pixels:
    """(H, W, 4) uint8 sRGB. `light` gives the (3, H, W) planes of some rows, with white at 1.

    With `keep_hues`, a color too bright to show is dimmed as a whole. Else each channel is clipped.
    """
    result = np.empty((*pixels.shape[:2], 4), np.uint8)
    weights = matrix.astype(np.float32)[..., None, None]
    for rows in strips(pixels):
        red, green, blue = light(pixels[rows]).astype(np.float32, copy=False)
        planes = weights[:, 0] * red + weights[:, 1] * green + weights[:, 2] * blue
        if keep_hues:
            planes /= np.maximum(planes.max(axis=0), 1)
        steps = (planes.clip(0, 1) * _STEPS + 0.5).astype(np.uint16)
        for channel, plane in enumerate(steps):
            result[rows, :, channel] = _srgb_levels().take(plane)
    result[..., 3] = to_bytes(pixels[..., 3]) if pixels.shape[2] == 4 else 255
    return result


def from_hdr(pixels: Pixels, space: HdrSpace) -> Pixels:
    """Maps PQ or HLG to sRGB. Whatever SDR can show is kept as it is."""

    def light(strip: Pixels) -> Pixels:
        codes = np.moveaxis(strip[..., :3], 2, 0)
        if codes.dtype.kind == "f":
            codes = (codes.clip(0, 1) * _STEPS + 0.5).astype(np.uint16)
        planes = _decoded(space.transfer, np.iinfo(codes.dtype).max).take(codes)
        if space.transfer != PQ:  # HLG records the scene, to which a display adds contrast
            luminance = (_LUMINANCE[:, None, None] * planes).sum(axis=0)
            planes *= luminance ** (_HLG_GAMMA - 1) * (_HLG_PEAK_NITS / _WHITE_NITS)
        return planes

    return from_light(pixels, light, np.linalg.solve(to_xyz(SRGB), to_xyz(space)), keep_hues=True)


@cache
def _decoded(transfer: int, top: int) -> Pixels:
    code = np.linspace(0, 1, top + 1)
    if transfer == PQ:
        root = code ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        light = 10000 / _WHITE_NITS * ratio ** (8192 / 1305)
    else:
        bright = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(code > 0.5, bright, code**2 / 3)
    return light.astype(np.float32)


@cache
def _srgb_levels() -> Pixels:
    return np.rint(encode_srgb(np.linspace(0, 1, _STEPS + 1))).astype(np.uint8)
