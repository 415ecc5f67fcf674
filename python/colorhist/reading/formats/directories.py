"""TIFF's directories of tags, which EXIF, MPF and most camera RAW formats use too.

Pillow's parser costs more, warns about damaged tags, and may not know big-endian BigTIFF.
"""

import os
import struct
from collections.abc import Mapping, Sequence
from typing import IO

# By type of tag: how one value is packed. A fraction is two.
_CODES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 7: "B", 9: "i", 13: "I", 16: "Q", 18: "Q"}
_FRACTION, _BYTES, _LONG = 5, 7, 4
_MOST_TAGS = 4096


class Directory:
    """One directory in a file. Whatever is missing or damaged reads as absent."""

    def __init__(self, file: IO[bytes], order: str, word: str, offset: int) -> None:
        self._file, self.order, self._word = file, order, word
        self._file_size = file.seek(0, os.SEEK_END)
        self._tags: dict[int, tuple[int, int, bytes]] = {}
        self._end = 0
        if offset > 0:
            start = offset + (2 if word == "I" else 8)
            count = min(self._integer(self.read(offset, start - offset)), _MOST_TAGS)
            entry = struct.Struct(f"{order}HH{word}{struct.calcsize(word)}s")
            table = self.read(start, count * entry.size)
            entries = entry.iter_unpack(table[: len(table) // entry.size * entry.size])
            self._tags = {tag: (kind, length, value) for tag, kind, length, value in entries}
            self._end = start + len(table)

    @classmethod
    def first(cls, file: IO[bytes]) -> "Directory":
        """The first directory of a file that starts with a TIFF header."""
        file.seek(0)
        head = file.read(16)
        little = head.startswith(b"II")
        word, offset = ("Q", head[8:]) if head[2:4] in (b"+\0", b"\0+") else ("I", head[4:8])
        is_tiff = little or head.startswith(b"MM")
        start = int.from_bytes(offset, "little" if little else "big") if is_tiff else 0
        return cls(file, "<" if little else ">", word, start)

    def at(self, offset: int) -> "Directory":
        """Another directory of the same file."""
        return Directory(self._file, self.order, self._word, offset)

    def child(self, tag: int) -> "Directory":
        """The directory that `tag` points to."""
        return self.at(self.number(tag))

    def following(self) -> "Directory":
        """The next directory in the chain."""
        pointer = self.read(self._end, struct.calcsize(self._word)) if self._tags else b""
        return self.at(self._integer(pointer))

    def __bool__(self) -> bool:
        return bool(self._tags)

    def __contains__(self, tag: int) -> bool:
        return tag in self._tags

    def data(self, tag: int) -> bytes:
        """The bytes of a tag's values."""
        kind, count, value = self._tags.get(tag, (0, 0, b""))
        size = count * struct.calcsize("=" + _CODES.get(kind, ""))
        return value[:size] if size <= len(value) else self.read(self._integer(value), size)

    def numbers(self, tag: int) -> tuple[int, ...]:
        """A tag's values. A fraction gives its numerator, then its denominator."""
        if not (data := self.data(tag)):
            return ()
        code = _CODES[self._tags[tag][0]][0]
        return struct.unpack_from(f"{self.order}{len(data) // struct.calcsize(code)}{code}", data)

    def number(self, tag: int, default: int = 0) -> int:
        """A tag's first value."""
        return next(iter(self.numbers(tag)), default)

    def read(self, offset: int, size: int) -> bytes:
        """As much of a part of the file as there is."""
        if size := self.available(offset, size):
            self._file.seek(offset)
        return self._file.read(size)

    def available(self, offset: int, size: int) -> int:
        """How many bytes of a part of the file there are."""
        return max(min(size, self._file_size - offset), 0) if offset >= 0 else 0

    def _integer(self, data: bytes) -> int:
        return int.from_bytes(data, "little" if self.order == "<" else "big")


def write_tiff(
    order: str, body: bytes, tags: Mapping[int, Sequence[int]], fractions: Sequence[int] = ()
) -> bytes:
    """A TIFF with `body` at offset 8 and one directory. `fractions` lists the tags of that type."""
    table, values, start = [], b"", 8 + len(body)
    for tag, numbers in sorted(tags.items()):
        kind, count = (_FRACTION, len(numbers) // 2) if tag in fractions else (_LONG, len(numbers))
        if isinstance(numbers, bytes):
            kind, data = _BYTES, numbers
        else:
            data = struct.pack(f"{order}{len(numbers)}I", *numbers)
        if len(data) > 4:
            data, values = struct.pack(order + "I", start + len(values)), values + data
        table.append(struct.pack(order + "HHI4s", tag, kind, count, data))
    header = struct.pack(order + "2sHI", b"II" if order == "<" else b"MM", 42, start + len(values))
    return b"".join((header, body, values, struct.pack(order + "H", len(table)), *table, bytes(4)))
