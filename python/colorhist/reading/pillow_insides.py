"""Every use of Pillow beyond its documented interface, each with what it gains.

These may change in a major release of Pillow, which is why pyproject.toml caps its version.
"""

import ctypes
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, Any

import numpy as np
from PIL import Image

from colorhist.reading.arrays import Pixels

_BLOCK = 1 << 20
_MARK = 0xA5
_DECODING_BYTES = 12  # for each pixel


def as_pillow(pixels: Pixels, mode: str) -> Image.Image:
    """A Pillow image that shares the memory of `pixels`, so that decoders write into NumPy.

    Image.frombuffer knows only a few modes and copies on the first write, and going through
    numpy.asarray makes reading 1.3 to 3 times slower.
    """
    size = pixels.shape[1::-1]
    layout = (mode, pixels.strides[0], 1)
    core = Image.core.map_buffer(pixels, size, "raw", 0, layout)  # type: ignore[attr-defined]
    return Image.Image()._new(core)


def copy_into(pixels: Pixels, image: Image.Image) -> None:
    """Copies a loaded image, several times faster than numpy.asarray."""
    as_pillow(pixels, image.mode).im.paste(image.im, (0, 0, *image.size))


def decode_jpeg_into(pixels: Pixels, mode: str, data: bytes, scale: int) -> None:
    """Runs the JPEG decoder alone. For a small photo, the plugin costs a third as much again."""
    stored_as = "CMYK;I" if mode == "CMYK" else mode  # Adobe's CMYK is inverted
    as_pillow(pixels, mode).frombytes(data, "jpeg", (stored_as, "", scale, 0))


def is_pending(image: Any) -> bool:
    """Whether the current frame of an image has yet to be decoded from its file."""
    # These two have no tiles, and let go of their file when they are loaded.
    if image.format in ("AVIF", "WEBP"):
        return getattr(image, "fp", None) is not None
    return bool(getattr(image, "tile", None))


def is_drafted(image: Image.Image) -> bool:
    """Whether the caller has asked for a reduced size, which nothing public tells."""
    return bool(getattr(image, "decoderconfig", None) or getattr(image, "_reduce", 0))


def decode_tiles(image: Any, memory: Pixels | None = None, fill: int | None = None) -> bool:
    """`image.load()`, into `memory` if given. False if the data may have ended too soon.

    Pillow's own loop hides errors once anyone has set LOAD_TRUNCATED_IMAGES, and cannot tell
    which pixels it got. Those that the data does not reach keep the value `fill`.
    """
    if memory is not None:
        image.im = as_pillow(memory, image.mode).im
    image.load_prepare()
    box = image.tile[0][1] or (0, 0, *image.size)
    if fill is not None:
        image.im.paste((fill,) * image.im.bands, box)
    # The PNG decoder takes an early end of its stream for success, so the last pixels get a mark
    # that it should overwrite. Interlacing can leave the row before the last one unwritten.
    is_png = image.format == "PNG" and fill is None and not image.tell()
    rows = range(box[1], box[3])[-2:] if is_png else ()
    corners = [(box[2] - 1, row) for row in rows]
    for corner in corners:
        image.im.putpixel(corner, (_MARK,) * image.im.bands)
    marks = [image.im.getpixel(corner) for corner in corners]
    whole = all(_decode_tile(image, *tile) for tile in image.tile)
    whole &= all(image.im.getpixel(at) != mark for at, mark in zip(corners, marks, strict=True))
    image.tile, image.readonly = [], 0
    image.load_end()
    Image.Image.load(image)  # attaches the palette
    return whole


def _decode_tile(image: Any, codec: str, box: Any, offset: int, arguments: Any) -> bool:
    getattr(image, "load_seek", image.fp.seek)(offset)
    read = image.load_read if image.format == "PNG" else image.fp.read
    decoder = Image._getdecoder(image.mode, codec, arguments, image.decoderconfig)
    try:
        decoder.setimage(image.im, box or (0, 0, *image.size))
        used, status, unused = 0, 0, b""
        if decoder.pulls_fd:
            decoder.setfd(image.fp)
            used, status = -1, decoder.decode(b"")[1]
        while used >= 0:
            try:
                more = read(_BLOCK)
            except (IndexError, struct.error):  # a PNG that ends inside the header of a chunk
                more = b""
            if not more:
                return False
            unused = unused[used:] + more
            used, status = decoder.decode(unused)
    finally:
        decoder.cleanup()
    if status < 0:
        raise OSError(Image.core.getcodecstatus(status))  # type: ignore[attr-defined]
    return True


def keep_low_bytes(image: Any) -> None:
    """Makes a 16-bit color PNG give its low bytes. Pillow has no mode that holds both."""
    (tile,) = image.tile
    layout, *rest = [tile.args] if isinstance(tile.args, str) else tile.args
    image.tile = [tile._replace(args=(layout.replace(";16B", ";16L"), *rest))]


def webp_frames(data: bytes) -> tuple[dict[str, bytes | None], Iterator[tuple[Any, ...]]]:
    """A WebP's `info`, and each frame's bytes with their size and mode, RGBA or RGBX.

    The plugin copies each frame twice more, and applies Pillow's limit on size.
    """
    from PIL import _webp

    decoder = _webp.WebPAnimDecoder(data)
    size, _, _, count, mode = decoder.get_info()
    chunks = {"icc_profile": "ICCP", "exif": "EXIF", "xmp": "XMP "}
    info = {key: decoder.get_chunk(name) for key, name in chunks.items()}

    def frame(_: int) -> tuple[Any, ...]:
        _try_allocating(size)
        return decoder.get_next()[0], size, mode

    return info, map(frame, range(count))


def avif_frames(data: bytes) -> tuple[dict[str, Any], Iterator[bytes]]:
    """An AVIF's size, mode, profile and orientation, and each frame's bytes.

    The plugin copies each frame twice more, fails or warns on damaged EXIF, and from Pillow 13.1
    stops at 45 megapixels, less than a phone's.
    """
    from PIL import AvifImagePlugin, _avif

    decoder = _avif.AvifDecoder(data, "auto", AvifImagePlugin._get_default_max_threads())
    size, count, mode, profile, _, orientation, _ = decoder.get_info()

    def frame(number: int) -> Any:
        _try_allocating(size)
        try:
            return decoder.get_frame(number, 0)[0]
        except TypeError:  # before there was a limit to lift
            return decoder.get_frame(number)[0]

    info = {"size": size, "mode": mode, "profile": profile, "orientation": orientation}
    return info, map(frame, range(count))


def _try_allocating(size: tuple[int, int]) -> None:
    """Raises MemoryError where Pillow 11's WebP and AVIF decoders would crash for lack of it."""
    np.empty((*size, _DECODING_BYTES), np.uint8)


def load_tiff(file: IO[bytes]) -> Image.Image:
    """Decodes a TIFF without Pillow's limit on size, and without libtiff writing to stderr."""
    image: Image.Image = _unlimited_tiff()(file)
    with _quiet_libtiff():
        image.load()
    return image


@cache
def _unlimited_tiff() -> type:
    from PIL.TiffImagePlugin import TiffImageFile

    class Tiff(TiffImageFile):
        """Hides `_tile_size`, by which the limit goes, whenever Pillow checks it."""

        _hiding_size = False

        @property
        def _tile_size(self) -> tuple[int, int]:
            return (0, 0) if self._hiding_size else self._stored_size

        @_tile_size.setter
        def _tile_size(self, size: tuple[int, int]) -> None:
            self._stored_size = size

        def _setup(self) -> None:
            self._hiding_size = True
            super()._setup()
            self._hiding_size = False

        def load_prepare(self) -> None:
            self.im = Image.new(self.mode, self._stored_size).im
            super().load_prepare()

    return Tiff


_libtiff_lock = threading.Lock()
_libtiff_users: list[int | None] = []  # for each decode under way, the handler to put back


@contextmanager
def _quiet_libtiff() -> Iterator[None]:
    """libtiff prints each error that it also returns, through a handler that Pillow leaves on."""
    swap = _libtiff_handler_swap()
    with _libtiff_lock:
        _libtiff_users.append(_libtiff_users[0] if _libtiff_users else swap(None))
    try:
        yield
    finally:
        with _libtiff_lock:
            handler = _libtiff_users.pop()
            if not _libtiff_users:
                swap(handler)


@cache
def _libtiff_handler_swap() -> Any:
    library = ctypes.CDLL(Image.core.__file__)  # type: ignore[attr-defined]
    if not hasattr(library, "TIFFSetErrorHandler"):  # linked statically, as on Windows
        return lambda _: None
    return ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(("TIFFSetErrorHandler", library))
