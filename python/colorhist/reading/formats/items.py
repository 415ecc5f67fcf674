"""What the container of AVIF and HEIC says about its primary picture, and their decoders hide."""

import struct
from collections.abc import Iterator

from colorhist.errors import ImageError
from colorhist.reading.formats.boxes import boxes, child
from colorhist.reading.formats.codec_headers import av1_colors, hevc_colors
from colorhist.reading.profiles.spaces import HLG, PQ, Profile, coded_space

# AV1 and HEVC both close their data with a set bit, so sound data never ends in so many zeros.
_ZEROS = bytes(8)
_ALPHA = (b"auxiliary:alpha", b"hevc:2015:auxid:1")


class Primary:
    """A file's primary picture. A gain map or a thumbnail may have other properties."""

    def __init__(self, data: bytes) -> None:
        self._data = memoryview(data)
        self._meta = child(self._data, b"meta")[4:]
        properties = child(self._meta, b"iprp")
        self._listed = list(boxes(child(properties, b"ipco")))
        self._owned = _associations(child(properties, b"ipma"))
        self._links = list(_links(child(self._meta, b"iref")))
        self._item = int.from_bytes(child(self._meta, b"pitm")[4:])
        self._tiles = self._tiles_of(self._item)

    def coding(self) -> bytes:
        """The type of its coded items, such as b"hvc1" or b"jpeg"."""
        listing = child(self._meta, b"iinf")
        for _, entry in boxes(listing[8 if any(listing[:1]) else 6 :]):
            item, kind = struct.unpack_from(">4xI2x4s" if entry[0] > 2 else ">4xH2x4s", entry)
            if item == self._tiles[0]:
                return bytes(kind)
        return b""

    def profile(self) -> Profile | None:
        """Its color space: from a box, or else from the codec's own header."""
        for item in (self._item, self._tiles[0]):
            colors = {bytes(body[:4]): body[4:] for body in self._properties(item, b"colr")}
            codes = struct.unpack_from(">HH", colors[b"nclx"]) if b"nclx" in colors else None
            icc = colors.get(b"prof") or colors.get(b"rICC")
            if icc and not (codes and codes[1] in (PQ, HLG)):
                return bytes(icc)
            if codes:
                return coded_space(*codes)
        tile = self._tiles[0]
        for record in self._properties(tile, b"hvcC"):
            codes = hevc_colors(bytes(record))
        if self._properties(tile, b"av1C"):
            codes = av1_colors(bytes(next(iter(self._extents().get(tile, ())), b"")[:512]))
        return coded_space(*codes) if codes else None

    def crop(self, width: int, height: int) -> tuple[slice, slice]:
        """The rows and columns of the stored picture that are meant to be shown."""
        for box in self._properties(self._item, b"clap"):
            numbers = struct.unpack_from(">4IiIiI", box)
            if all(numbers[1::2]):
                wide, high, x, y = (a / b for a, b in zip(numbers[::2], numbers[1::2], strict=True))
                left, top = int(x + (width - wide) / 2), int(y + (height - high) / 2)
                right, bottom = left + round(wide), top + round(high)
                if 0 <= left < right <= width and 0 <= top < bottom <= height:
                    return slice(top, bottom), slice(left, right)
        return slice(None), slice(None)

    def check_whole(self) -> None:
        """Refuses data that is cut or ends in zeros, which decoders turn into a smear."""
        items = list(self._tiles)
        for kind, source, targets in self._links:
            if kind == b"auxl" and self._item in targets and self._is_alpha(source):
                items += self._tiles_of(source)
        extents = self._extents()
        for item in set(items):
            if any(
                not part or part[-len(_ZEROS) :] == _ZEROS for part in extents.get(item, [])[-1:]
            ):
                raise ImageError(
                    "it is truncated: its pixels stop or end in zeros, as in an unfinished download"
                )

    def _is_alpha(self, item: int) -> bool:
        return any(name in bytes(box) for box in self._properties(item, b"auxC") for name in _ALPHA)

    def _tiles_of(self, item: int) -> tuple[int, ...]:
        """The items that a grid is made of, or a plain picture's own."""
        grids = (parts for kind, whole, parts in self._links if kind == b"dimg" and whole == item)
        return next(grids, ()) or (item,)

    def _properties(self, item: int, name: bytes) -> list[memoryview]:
        numbers = (
            number for number in self._owned.get(item, ()) if 0 < number <= len(self._listed)
        )
        return [body for found, body in (self._listed[n - 1] for n in numbers) if found == name]

    def _extents(self) -> dict[int, list[memoryview]]:
        """The parts of each item that is stored in the file's body. One that is cut is empty."""
        box = child(self._meta, b"iloc")
        if not box:
            return {}
        version, position = box[0], 6

        def take(size: int) -> int:
            nonlocal position
            position += size
            if position > len(box):
                raise EOFError("the list of items ends too soon")
            return int.from_bytes(box[position - size : position])

        offset_size, length_size, base_size = box[4] >> 4, box[4] & 15, box[5] >> 4
        index_size, id_size = box[5] & 15 if version else 0, 4 if version > 1 else 2
        extents = {}
        for _ in range(take(id_size)):
            item, method, _, base = (
                take(id_size),
                take(2 if version else 0),
                take(2),
                take(base_size),
            )
            parts, count = [], take(2)
            for _ in range(count if index_size + offset_size + length_size else 1):
                _, start, length = take(index_size), base + take(offset_size), take(length_size)
                part = self._data[start : start + length if length else None]
                parts.append(part if len(part) >= length else part[:0])
            if not method & 15:
                extents[item] = parts
        return extents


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


def _links(iref: memoryview) -> Iterator[tuple[bytes, int, tuple[int, ...]]]:
    """Each reference's kind, the item that it is from, and those that it is to."""
    for name, body in boxes(iref[4:]):
        code = "I" if iref[0] else "H"
        source, count = struct.unpack_from(f">{code}H", body)
        yield name, source, struct.unpack_from(f">{count}{code}", body, 6 if iref[0] else 4)
