"""AVIF, with the color tag and the crop that Pillow drops."""

from typing import IO

import numpy as np

from colorhist.reading.animations import first_picture
from colorhist.reading.formats.items import Primary
from colorhist.reading.memory import check_size
from colorhist.reading.pillow_insides import avif_frames
from colorhist.reading.raster import Raster, Request, from_samples


def decode(file: IO[bytes], request: Request) -> Raster:
    """The AVIF's first picture."""
    data = file.read()
    primary = Primary(data)
    primary.check_whole()
    info, frames = avif_frames(data)
    width, height = info["size"]
    check_size(width, height)
    shown, mode = primary.crop(width, height), info["mode"].removesuffix("A")
    rasters = (
        from_samples(np.frombuffer(frame, np.uint8).reshape(height, width, -1)[shown], mode)
        for frame in frames
    )
    raster = first_picture(rasters, request)
    raster.profile, raster.orientation = primary.profile() or info["profile"], info["orientation"]
    return raster
