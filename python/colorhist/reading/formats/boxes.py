"""Finds the color tags that Pillow hides in AVIF and JPEG 2000, two formats made of boxes."""

import struct
from collections.abc import Iterator

from colorhist.errors import ImageError
from colorhist.reading.profiles.spaces import Profile, coded_space


def avif_profile(data: bytes) -> Profile | None:
    """The primary picture's color space. A gain map or a thumbnail may have another."""
    meta = _child(memoryview(data), b"meta")[4:]
    properties = _child(meta, b"iprp")
    listed = list(_boxes(_child(properties, b"ipco")))
    owned = _associations(_child(properties, b"ipma"))
    primary = int.from_bytes(_child(meta, b"pitm")[4:])
    for item in (primary, _first_tile(_child(meta, b"iref"), primary)):
        boxes = [listed[number - 1] for number in owned.get(item, ()) if number]
        colors = {bytes(body[:4]): body[4:] for name, body in boxes if name == b"colr"}
        if icc := colors.get(b"prof") or colors.get(b"rICC"):
            return bytes(icc)
        if nclx := colors.get(b"nclx"):
            return coded_space(*struct.unpack_from(">HH", nclx))
    return None


def jpeg2000_profile(data: bytes) -> Profile | None:
    """The ICC profile of a JP2 file. Refuses deep color, whose white Pillow turns to black."""
    codestream = _child(memoryview(data), b"jp2c") or data
    channels, depth = struct.unpack_from(">HB", codestream, 40)
    if channels > 1 and depth & 0x7F > 7:
        raise ImageError("color JPEG 2000 with over 8 bits a channel is not supported")
    color = _child(_child(memoryview(data), b"jp2h"), b"colr")
    return bytes(color[3:]) if color and color[0] in (2, 3) else None


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(data) >= 8:
        size, name = struct.unpack_from(">I4s", data)
        start = 8
        if size == 1:
            size, start = int.from_bytes(data[8:16]), 16
        if size < start:  # zero means "to the end"
            size = len(data)
        yield name, data[start:size]
        data = data[size:]


def _child(data: memoryview, name: bytes) -> memoryview:
    return next((body for found, body in _boxes(data) if found == name), data[:0])


def _associations(ipma: memoryview) -> dict[int, list[int]]:
    """Each item's properties, numbered from 1."""
    if not ipma:
        return {}
    entry = struct.Struct(">IB" if ipma[0] else ">HB")
    code, mask = ("H", 0x7FFF) if ipma[3] & 1 else ("B", 0x7F)
    owned, offset = {}, 8
    for _ in range(int.from_bytes(ipma[4:8])):
        item, count = entry.unpack_from(ipma, offset)
        numbers = struct.Struct(f">{count}{code}")
        owned[item] = [n & mask for n in numbers.unpack_from(ipma, offset + entry.size)]
        offset += entry.size + numbers.size
    return owned


def _first_tile(iref: memoryview, grid: int) -> int:
    """The first item that `grid` is made of, or `grid` itself if it is a plain picture."""
    for name, body in _boxes(iref[4:]):
        if name == b"dimg":
            whole, part = struct.unpack_from(">I2xI" if iref[0] else ">H2xH", body)
            if whole == grid:
                return int(part)
    return grid
