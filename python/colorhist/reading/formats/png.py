"""PNG. Pillow gets only the chunks that hold pixels, so that no side chunk can stop it."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from colorhist.errors import ImageError
from colorhist.reading.animations import first_picture
from colorhist.reading.formats.table import MOST_METADATA
from colorhist.reading.memory import check_size
from colorhist.reading.pillow import (
    apply_color_key,
    declared_orientation,
    declared_profile,
    load_frames,
)
from colorhist.reading.pillow_insides import keep_low_bytes
from colorhist.reading.profiles.convert import needs_16_bits
from colorhist.reading.profiles.spaces import Profile, coded_space
from colorhist.reading.raster import Raster, Request

_START, _DEPTH, _COLOR_TYPE = 8, 24, 25
_GRAY, _RGB, _PALETTE, _RGBA = 0, 2, 3, 6
_PIXELS = (b"IDAT", b"fdAT")
_ANIMATION = (b"acTL", b"fcTL")
_TEXT_KEYS = {b"XML:com.adobe.xmp": "xmp", b"Raw profile type exif": "Raw profile type exif"}
_RUN = 1 << 20  # small chunks of pixels are joined up to this size, which saves calls


def decode(file: IO[bytes], request: Request) -> Raster:
    """The PNG's first picture."""
    head = file.read(_COLOR_TYPE + 1)
    if b"CgBI" in head:
        raise ImageError("Apple's variant of PNG (CgBI) is not supported; save it as plain PNG")
    width, height, depth, color_type = struct.unpack_from(">IIBB", head, 16)
    check_size(width, height)
    plain, info = _separate(file, color_type)

    def open_image() -> Image.Image:
        plain.seek(0)
        return PngImageFile(plain)

    def open_low_bytes() -> Image.Image:
        keep_low_bytes(image := open_image())
        return image

    profile, key = _profile(info), _color_key(info.get("tRNS", b""), depth, color_type)
    is_deep = depth == 16 and color_type in (_RGB, _RGBA) and (key or needs_16_bits(profile))
    frames = load_frames(open_image)
    raster = first_picture(frames, request) if "acTL" in info and not is_deep else next(frames)
    if is_deep:
        raster.pixels = raster.pixels.astype(np.uint16)
        raster.pixels <<= 8
        raster.pixels |= next(load_frames(open_low_bytes)).pixels
    if key:
        apply_color_key(raster, key)
    if not info.get("cICP", b"\1").endswith(b"\1"):
        raster.pixels = _full_range(raster)
    raster.profile, raster.orientation = profile, declared_orientation(info)
    return raster


def is_beyond_pillow(data: bytes) -> bool:
    """Whether Pillow would lose depth, a gray color key or the cICP chunk."""
    names = {name for name, _ in _chunks(io.BytesIO(data))}
    is_keyed_gray = b"tRNS" in names and data[_COLOR_TYPE] == _GRAY
    return data[_DEPTH] == 16 or is_keyed_gray or b"cICP" in names


def _chunks(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each chunk's name and data, for as far as the file is sound."""
    size = file.seek(0, io.SEEK_END)
    file.seek(_START)
    header = file.read(8)
    while len(header) == 8 and (name := header[4:]).isalpha() and name != b"IEND":
        data = file.read(min(int.from_bytes(header[:4]), size))
        checksum, header = file.read(4), file.read(8)
        # Pixels are checked only where the file breaks off, as when a download ends in zeros.
        is_last = not header[4:].isalpha()
        is_checked = name in (b"IHDR", b"PLTE") or (name in _PIXELS and is_last)
        if is_checked and checksum != _checksum(name, data):
            if name not in _PIXELS or any(checksum[3:]):
                raise ImageError(f"it is damaged: its {name.decode()} chunk fails its checksum")
            data = data.rstrip(b"\0")
        yield name, data


def _checksum(name: bytes, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(name)).to_bytes(4)


def _separate(file: IO[bytes], color_type: int) -> tuple[IO[bytes], dict[str, Any]]:
    """A PNG of the pixels alone, and what the other chunks say."""
    plain, run = io.BytesIO(), bytearray()
    info: dict[str, Any] = {}

    def write(name: bytes, data: Any) -> None:
        # Pillow does not look at the checksums of pixels.
        checksum = bytes(4) if name in _PIXELS else _checksum(name, data)
        plain.writelines((len(data).to_bytes(4), name, data, checksum))

    plain.write(b"\x89PNG\r\n\x1a\n")
    for name, data in _chunks(file):
        if run and (name != b"IDAT" or len(run) > _RUN):
            write(b"IDAT", run)
            run.clear()
        if name == b"IDAT":
            run += data
        elif name == b"acTL" and ("acTL" in info or not 0 < int.from_bytes(data[:4]) < 1 << 31):
            pass  # only the first count of frames holds, and an impossible one leaves a still
        elif name in (b"IHDR", b"fdAT", *_ANIMATION) or (
            name in (b"PLTE", b"tRNS") and color_type == _PALETTE
        ):
            write(name, data)
        with suppress(ValueError, IndexError, struct.error, zlib.error):
            _note(info, name, data)
    if run:
        write(b"IDAT", run)
    write(b"IEND", b"")
    return plain, info


def _note(info: dict[str, Any], name: bytes, data: bytes) -> None:
    """Adds what a chunk says to `info`, under Pillow's name for it where there is one."""
    if name == b"iCCP":
        title, _, packed = data.partition(b"\0")
        profile, is_whole = _inflate(packed[1:])
        info["icc_profile" if is_whole else "damaged_profile"] = profile if is_whole else title
    elif name == b"gAMA":
        info["gamma"] = struct.unpack(">I", data)[0] / 100_000
    elif name == b"cHRM":
        info["chromaticity"] = [value / 100_000 for value in struct.unpack(">8I", data)]
    elif name in (b"sRGB", b"eXIf"):
        info[name.decode().lower()] = data
    elif name in (b"tRNS", b"acTL") or (name == b"cICP" and len(data) == 4):
        info[name.decode()] = data
    elif name in (b"tEXt", b"zTXt", b"iTXt"):
        keyword, _, text = data.partition(b"\0")
        if keyword in _TEXT_KEYS:
            is_packed = name == b"zTXt" or (name == b"iTXt" and text[0])
            if name != b"tEXt":
                text = text[1:] if name == b"zTXt" else text[2:].split(b"\0", 2)[2]
            info[_TEXT_KEYS[keyword]] = (_inflate(text)[0] if is_packed else text).decode("latin-1")


def _inflate(packed: bytes) -> tuple[bytes, bool]:
    """Up to MOST_METADATA bytes, and whether those are all there is."""
    stream = zlib.decompressobj()
    try:
        return stream.decompress(packed, MOST_METADATA), stream.eof
    except zlib.error:
        return b"", False


def _profile(info: dict[str, Any]) -> Profile | None:
    if cicp := info.get("cICP"):
        return coded_space(cicp[0], cicp[1])
    title = info.get("damaged_profile")
    if title is not None and "srgb" not in info and b"sRGB" not in title:
        raise ImageError("its color profile is damaged, so its colors are unknown")
    return declared_profile(info)


def _color_key(trns: bytes, depth: int, color_type: int) -> tuple[int, ...]:
    """The transparent color, on the scale of the decoded pixels; empty if there is none."""
    count = {_GRAY: 1, _RGB: 3}.get(color_type, 0)
    if len(trns) < 2 * count:
        return ()
    white = 2**depth - 1
    stretch = 255 // white if depth < 8 else 1
    return tuple((value & white) * stretch for value in struct.unpack_from(f">{count}H", trns))


def _full_range(raster: Raster) -> Any:
    """Stretches video's narrow range, in which black is 16 and white 235."""
    top = np.iinfo(raster.pixels.dtype).max
    levels = (np.arange(top + 1) * (256 / (top + 1)) - 16) / (235 - 16)
    stretched = np.rint(levels.clip(0, 1) * top).astype(raster.pixels.dtype)[raster.pixels]
    if raster.mode == "RGBA":
        stretched[..., 3] = raster.pixels[..., 3]
    return stretched
