"""JPEG XL, through imagecodecs, which gives upright pixels but not what colors they are."""

import ctypes
from collections.abc import Iterator
from itertools import count
from typing import IO, Any

import numpy as np

from colorhist.errors import ImageError
from colorhist.reading.animations import first_picture
from colorhist.reading.failures import import_extra
from colorhist.reading.formats.jxl_header import Header, read_header
from colorhist.reading.memory import check_size
from colorhist.reading.raster import Raster, Request, from_samples

_COLOR_EVENT, _OF_THE_PIXELS = 0x100, 1  # from libjxl's decode.h


def decode(file: IO[bytes], request: Request) -> Raster:
    """The first picture."""
    codec = import_extra("imagecodecs._jpegxl", "JXL")
    data = file.read()
    header = read_header(data)
    check_size(header.width, header.height)
    profile = header.space or _embedded_profile(codec, data)
    raster = first_picture(_frames(codec, data, header), request)
    raster.profile = profile
    return raster


def _frames(codec: Any, data: bytes, header: Header) -> Iterator[Raster]:
    frame = None
    for number in count() if header.is_animated else [0]:
        # Past the last frame, imagecodecs writes nothing and raises nothing.
        blank = None if frame is None else np.zeros_like(frame)
        samples = frame = codec.jpegxl_decode(data, number, numthreads=1, out=blank)
        if header.is_gray and header.extra_channels and not header.has_alpha:
            samples = samples[0]  # these come as planes
        samples = np.atleast_3d(samples)
        if samples.dtype.kind == "f":
            samples = samples.astype(np.float32, copy=False)
        elif header.bits % 8:
            stretch = np.float32(np.iinfo(samples.dtype).max / (2**header.bits - 1))
            samples = np.rint(samples * stretch).astype(samples.dtype)
        mode = "L" if header.is_gray else "RGB"
        yield from_samples(samples, mode, premultiplied=header.is_premultiplied)


def _embedded_profile(codec: Any, data: bytes) -> bytes:
    """Only libjxl can unpack the profile, so we call the copy that `codec` has loaded."""
    library = ctypes.CDLL(codec.__file__)
    if not hasattr(library, "JxlDecoderGetColorAsICCProfile"):  # linked statically, as on Windows
        raise ImageError(
            "imagecodecs cannot give the ICC profile of this JPEG XL here; convert it to PNG"
        )
    library.JxlDecoderCreate.restype = ctypes.c_void_p
    decoder, size = ctypes.c_void_p(library.JxlDecoderCreate(None)), ctypes.c_size_t()
    if not decoder:
        raise MemoryError
    try:
        library.JxlDecoderSubscribeEvents(decoder, _COLOR_EVENT)
        library.JxlDecoderSetInput(decoder, data, ctypes.c_size_t(len(data)))
        if library.JxlDecoderProcessInput(decoder) == _COLOR_EVENT:
            library.JxlDecoderGetICCProfileSize(decoder, _OF_THE_PIXELS, ctypes.byref(size))
        profile = ctypes.create_string_buffer(size.value)
        if not size or library.JxlDecoderGetColorAsICCProfile(
            decoder, _OF_THE_PIXELS, profile, size
        ):
            raise ValueError("its color profile cannot be decoded")
    finally:
        library.JxlDecoderDestroy(decoder)
    return profile.raw
