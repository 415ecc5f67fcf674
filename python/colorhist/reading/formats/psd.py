"""The composite of a Photoshop document. Pillow reads only 8 bits, and misreads their alpha."""

import os
import struct
import zlib
from typing import IO

import numpy as np
from PIL import Image

from colorhist.errors import ImageError
from colorhist.reading.arrays import Pixels
from colorhist.reading.formats.table import MOST_METADATA
from colorhist.reading.memory import check_size
from colorhist.reading.profiles.spaces import LINEAR_SRGB
from colorhist.reading.raster import CHANNELS, Raster, Request, from_samples, strips, to_bytes

_BITMAP, _INDEXED, _DUOTONE = 0, 2, 8
_MODES = {_BITMAP: "L", 1: "L", _INDEXED: "L", 3: "RGB", 4: "CMYK", _DUOTONE: "L", 9: "LAB"}
_TYPES = {1: "u1", 8: "u1", 16: ">u2", 32: ">f4"}
_PROFILE, _CLEAR_INDEX, _VERSION_INFO = 1039, 1047, 1057
_PLAIN, _RUNS, _ZIP = 0, 1, 2
_DEEP_LAYERS, _MERGED_ALPHA = (b"Lr16", b"Lr32", b"Layr"), (b"Mtrn", b"Mt16", b"Mt32")
# The blocks whose length takes eight bytes in a large document (PSB).
_LARGE_BLOCKS = (
    *_DEEP_LAYERS,
    *_MERGED_ALPHA,
    b"LMsk",
    b"Alph",
    b"FMsk",
    b"lnk2",
    b"FEid",
    b"FXid",
)


def decode(file: IO[bytes], _: Request) -> Raster:
    """The picture that Photoshop saves beside the layers."""
    version, channels, height, width, depth, kind = struct.unpack(">4xH6xHIIHH", file.read(26))
    if kind not in _MODES or depth not in _TYPES:
        raise ImageError("a multichannel PSD has no composite in known colors; export it as TIFF")
    check_size(width, height)
    palette = file.read(min(_number(file, 4), MOST_METADATA))
    resources = _resources(file)
    if resources.get(_VERSION_INFO, b"")[4:5] == b"\0":
        raise ImageError('this PSD has no composite; save it with "Maximize Compatibility" on')
    mode = _MODES[kind]
    has_alpha = _skip_layers(file, 4 * version) and channels > CHANNELS[mode]
    row_size = (width * depth + 7) // 8
    planes = _planes(file, (CHANNELS[mode] + has_alpha, height, row_size), channels, 2 * version)
    if kind == _BITMAP:
        planes = np.unpackbits(~planes, axis=2, count=width) * np.uint8(255)
    stored = np.moveaxis(planes.view(_TYPES[depth]), 0, 2)
    samples = stored.astype(stored.dtype.newbyteorder("="), order="C")
    if has_alpha:
        _take_off_white(samples, mode)
    if mode == "CMYK":
        samples[..., :4] = ~samples[..., :4]
    raster = from_samples(samples, mode)
    if kind == _INDEXED:
        indexes = to_bytes(raster.pixels)
        raster = Raster(np.frombuffer(palette, np.uint8, 768).reshape(3, 256).T[indexes], "RGB")
        if _CLEAR_INDEX in resources:
            raster.hide(indexes == int.from_bytes(resources[_CLEAR_INDEX]))
    raster.profile = resources.get(_PROFILE) or (LINEAR_SRGB if depth == 32 else None)
    return raster


def _number(file: IO[bytes], size: int, *, signed: bool = False) -> int:
    if len(data := file.read(size)) < size:
        raise ImageError("it is truncated before its composite")
    return int.from_bytes(data, signed=signed)


def _resources(file: IO[bytes]) -> dict[int, bytes]:
    end = _number(file, 4) + file.tell()
    found = {}
    while file.tell() + 12 <= end:
        key = _number(file, 6) & 0xFFFF
        file.seek(_number(file, 1) | 1, os.SEEK_CUR)  # the name, padded
        size = _number(file, 4)
        following = file.tell() + size + size % 2
        if key in (_PROFILE, _CLEAR_INDEX, _VERSION_INFO):
            found[key] = file.read(min(size, MOST_METADATA))
        file.seek(following)
    file.seek(end)
    return found


def _skip_layers(file: IO[bytes], word: int) -> bool:
    """Whether the first spare channel is the composite's alpha, and not a saved selection."""
    end = _number(file, word) + file.tell()
    has_alpha = False
    if file.tell() < end and _number(file, word):
        has_alpha = _number(file, 2, signed=True) < 0  # the count of layers
    elif file.tell() + 4 <= end:  # deep documents keep their layers in a later block
        file.seek(_number(file, 4), os.SEEK_CUR)
        while file.tell() + 12 <= end and file.read(4) in (b"8BIM", b"8B64"):
            key = file.read(4)
            size = _number(file, word if key in _LARGE_BLOCKS else 4)
            following = file.tell() + size + -size % 4
            has_layers = key in _DEEP_LAYERS and size >= 2
            has_alpha |= key in _MERGED_ALPHA or (has_layers and _number(file, 2, signed=True) < 0)
            file.seek(min(following, end))
    file.seek(end)
    return has_alpha


def _planes(file: IO[bytes], shape: tuple[int, int, int], channels: int, count_size: int) -> Pixels:
    """The bytes of the first channels, as (channel, row, byte)."""
    coding = _number(file, 2)
    rows, row_size = shape[0] * shape[1], shape[2]
    if coding == _RUNS:
        file.seek(channels * shape[1] * count_size, os.SEEK_CUR)  # the length of each row
        data = Image.frombytes("L", (row_size, rows), file.read(), "packbits", "L").tobytes()
    elif coding == _ZIP:
        data = zlib.decompressobj().decompress(file.read(), rows * row_size)
    elif coding == _PLAIN:
        data = file.read(rows * row_size)
    else:
        raise ImageError(f"PSD with compression {coding} is not supported")
    if len(data) < rows * row_size:
        raise ImageError("it is truncated inside its composite")
    return np.frombuffer(data, np.uint8).reshape(shape)


def _take_off_white(samples: Pixels, mode: str) -> None:
    """Photoshop lays the composite over white, for readers that know nothing of alpha."""
    top = 1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max
    white = np.array((top, (top + 1) / 2, (top + 1) / 2) if mode == "LAB" else top, np.float32)
    for rows in strips(samples):
        color, alpha = samples[rows, :, :-1], samples[rows, :, -1:] / np.float32(top)
        pure = white + (color - white) / np.maximum(alpha, 1e-6)
        color[...] = pure.clip(0) if top == 1 else np.rint(pure.clip(0, top))
