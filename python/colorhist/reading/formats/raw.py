"""Camera RAW, through rawpy: the camera's own preview, or else a plain develop."""

import io
from contextlib import suppress
from typing import IO, Any

from colorhist.errors import ImageError
from colorhist.reading.failures import import_extra
from colorhist.reading.formats import jpeg
from colorhist.reading.formats.directories import Directory
from colorhist.reading.formats.exif import COLOR_SPACE, EXIF_DIRECTORY, SIDEWAYS, marks_adobe_rgb
from colorhist.reading.memory import check_size
from colorhist.reading.profiles.spaces import ADOBE_RGB, PROPHOTO_RGB, Profile
from colorhist.reading.raster import Raster, Request, from_samples

SUB_DIRECTORIES, DNG_VERSION = 330, 50706

# A preview is tiny if its longer side is under this, and under that of a half-size develop.
_TINY = 512
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # by LibRaw's "flip"
_SRGB_GAMMA = (2.4, 12.92)
_PREVIEW_SPACE, _PREVIEW_SPACES = 50970, {3: ADOBE_RGB, 4: PROPHOTO_RGB}
_MAKER_NOTE, _NIKON_SPACE = 0x927C, 0x1E
_NOT_SRGB = (2, 0xFFFF)
_TAGS_WITHIN = 1 << 20  # cameras write them at the start


def decode(file: IO[bytes], request: Request) -> Raster:
    """The picture as the camera showed it."""
    rawpy = import_extra("rawpy", "RAW")
    try:
        with rawpy.RawPy() as raw:
            # By name, LibRaw reads only the parts it needs. It takes names in UTF-8.
            path = getattr(file, "name", None)
            if isinstance(path, str) and path.isascii():
                raw.open_file(path)
            else:
                file.seek(0)
                raw.open_buffer(file)
            sizes = raw.sizes
            raster = None
            # Without a sound preview, there is still the sensor's data.
            with suppress(rawpy.LibRawNonFatalError, rawpy.LibRawIOError, ImageError, ValueError):
                raster = _preview(raw.extract_thumb().data, sizes, request)
            if raster is None:
                return _develop(raw)
    except rawpy.LibRawFileUnsupportedError:
        raise ImageError("it is truncated, or not camera RAW that LibRaw knows") from None
    except rawpy.LibRawIOError:
        file.seek(0)
        file.read()  # raises if the disk is at fault
        raise ImageError("the camera RAW is truncated or damaged") from None
    except rawpy.LibRawUnsufficientMemoryError:
        raise MemoryError from None
    raster.profile = raster.profile or _camera_space(file)
    return raster


def _preview(data: Any, sizes: Any, request: Request) -> Raster | None:
    if isinstance(data, bytes):
        raster = jpeg.decode_bytes(data, Request(request.at_least))
    else:
        raster = from_samples(data, "RGB" if data.shape[2] == 3 else "L")
    width, height = raster.full_size or raster.pixels.shape[1::-1]
    if max(width, height) < min(_TINY, max(sizes.width, sizes.height) // 2):
        return None
    raster.full_size = sizes.width, sizes.height
    if sizes.flip:
        raster.orientation = _ORIENTATIONS[sizes.flip & 7]
    if (width - height) * (sizes.width - sizes.height) < 0 and raster.orientation in SIDEWAYS:
        # This preview is stored upright already.
        raster.orientation, raster.full_size = None, (sizes.height, sizes.width)
    return raster


def _develop(raw: Any) -> Raster:
    sizes = raw.sizes
    check_size(sizes.raw_width, sizes.raw_height)
    pixels = raw.postprocess(half_size=True, use_camera_wb=True, gamma=_SRGB_GAMMA, user_flip=0)
    raster = from_samples(pixels, "RGB" if pixels.shape[2] == 3 else "L")
    raster.orientation, raster.full_size = (
        _ORIENTATIONS[sizes.flip & 7],
        (sizes.width, sizes.height),
    )
    return raster


def _camera_space(file: IO[bytes]) -> Profile | None:
    """The space that the camera was set to. Most previews are in it, and do not say so."""
    main = Directory.first(file)
    if DNG_VERSION in main:
        previews = (main, *map(main.at, main.numbers(SUB_DIRECTORIES)[:8]))
        return _PREVIEW_SPACES.get(max(preview.number(_PREVIEW_SPACE) for preview in previews))
    details = main.child(EXIF_DIRECTORY)
    if not main:  # Canon's CR3 keeps that directory in a box
        details = Directory.first(io.BytesIO(main.read(0, _TAGS_WITHIN).partition(b"CMT2")[2]))
    note = details.data(_MAKER_NOTE)
    nikon = Directory.first(io.BytesIO(note[10:] if note.startswith(b"Nikon\0") else b""))
    is_wide = details.number(COLOR_SPACE) in _NOT_SRGB or nikon.number(_NIKON_SPACE) == 2
    return ADOBE_RGB if is_wide or marks_adobe_rgb(details) else None
