"""HEIC, through pillow-heif, which is used directly and never registered with Pillow."""

from contextlib import suppress
from typing import IO, Any

import numpy as np

from colorhist.errors import ImageError
from colorhist.reading.failures import import_extra
from colorhist.reading.formats.items import Primary
from colorhist.reading.memory import check_size
from colorhist.reading.pillow import declared_profile
from colorhist.reading.profiles.convert import needs_16_bits
from colorhist.reading.raster import Raster, Request, can_stand_in, from_samples

_OVERSAMPLING = 2
_OTHER_CODINGS = {b"jpeg": "JPEG", b"j2k1": "JPEG 2000", b"avc1": "H.264", b"vvc1": "H.266"}


def decode(file: IO[bytes], request: Request) -> Raster:
    """The primary picture, which libheif turns upright. With a gain map, that is the SDR one."""
    data = file.read()
    primary = Primary(data)
    if coding := _OTHER_CODINGS.get(primary.coding()):
        raise ImageError(f"HEIF coded as {coding} is not supported; export it as JPEG or HEIC")
    pillow_heif = import_extra("pillow_heif", "HEIF")
    primary.check_whole()
    profile = primary.profile()
    container = pillow_heif.open_heif(data, not needs_16_bits(profile), remove_stride=False)
    picture = container[container.primary_index]
    raster = _thumbnail(picture) if request.previews else None
    raster = raster or _raster(picture, request.at_least)
    raster.profile = raster.profile or profile or declared_profile(picture.info)
    return raster


def _thumbnail(picture: Any) -> Raster | None:
    sides = picture.info["thumbnails"]
    for number in sorted(range(len(sides)), key=sides.__getitem__, reverse=True):
        with suppress(ValueError, EOFError, SyntaxError, RuntimeError):  # the picture may be sound
            thumbnail = picture.get_thumbnail(number)
            keeps_alpha = len(thumbnail.mode.partition(";")[0]) >= 3 + picture.has_alpha
            if keeps_alpha and can_stand_in(thumbnail.size, picture.size):
                raster = _raster(thumbnail)
                raster.full_size, raster.is_preview = picture.size, True
                # Its own nclx box may only repeat what the codec needs.
                if "icc_profile" in thumbnail.info or "icc_profile" not in picture.info:
                    raster.profile = declared_profile(thumbnail.info)
                return raster
    return None


def _raster(picture: Any, at_least: int | None = None) -> Raster:
    check_size(*picture.size)
    data, (width, height) = picture.data, picture.size
    bands, _, depth = picture.mode.partition(";")
    size = 2 if depth else 1
    strides = picture.stride, size * len(bands), size
    samples = np.ndarray((height, width, len(bands)), f"<u{size}", data, 0, strides)
    # The memory is libheif's, and lasts only as long as `picture`.
    samples = np.asarray(_Kept(samples, picture))
    # A sample of the pixels spares converting them all. An odd step meets both halves of a fine
    # pattern. This decides stored bytes.
    step = max(min(width, height) // (_OVERSAMPLING * at_least) - 1, 0) | 1 if at_least else 1
    mode = "RGB" if len(bands) > 2 else "L"
    raster = from_samples(samples[::step, ::step], mode, premultiplied=bands[-1] == "a")
    raster.full_size = width, height
    return raster


class _Kept:
    """Gives NumPy an array whose memory `owner` holds."""

    def __init__(self, array: Any, owner: object) -> None:
        self.__array_interface__, self._owners = array.__array_interface__, (array, owner)
