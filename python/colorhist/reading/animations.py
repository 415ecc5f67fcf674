"""Chooses the frame that stands for an animation."""

import math
from collections.abc import Iterator

import numpy as np

from colorhist.reading.arrays import Pixels
from colorhist.reading.raster import Raster, Request, to_bytes

# How long we look for a picture.
_MOST_FRAMES, _MOST_PIXELS = 200, 200_000_000
# Lossy formats leave this many levels of noise in a frame of one color.
_NOISE = 6
_GLANCE = 16


def first_picture(frames: Iterator[Raster], request: Request) -> Raster:
    """The first frame that is not one flat color; else the first that is not gray or clear."""
    first = frame = next(frames)
    if not request.skip_blank:
        return first
    colored = None
    for _ in range(min(_MOST_FRAMES, _MOST_PIXELS // math.prod(first.pixels.shape[:2]) + 2)):
        # A glance settles nearly every picture.
        if _flat_color(frame, _GLANCE) is None or (color := _flat_color(frame, 1)) is None:
            return frame
        if colored is None and np.ptp(color) > _NOISE:
            colored = frame
        if (following := next(frames, None)) is None:
            break
        frame = following
    return colored or first


def _flat_color(frame: Raster, step: int) -> Pixels | None:
    """The color of every `step`th pixel if they are all alike, and black if they are all clear."""
    pixels = np.atleast_3d(to_bytes(frame.pixels[::step, ::step]))
    planes = list(np.moveaxis(pixels[..., :3], 2, 0))
    alpha = None if frame.alpha is None else frame.alpha[::step, ::step]
    if frame.mode == "RGBA":
        alpha = pixels[..., 3]
    if alpha is not None:
        if not alpha.any():
            return np.zeros(1)
        planes.append(alpha)
    return None if any(np.ptp(plane) > _NOISE for plane in planes) else pixels[0, 0, :3]
