"""A segment: one immutable, memory-mapped file of descriptors and their keys, sorted by key.

Because of that order, a folder is a range of rows, and of rows that tie the first ones win.
"""

import mmap
import os
import re
import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._descriptor import Descriptor, wrap_descriptor
from colorhist.errors import IndexFormatError
from colorhist.index.failures import damaged
from colorhist.index.keys import Id, prefix_end, to_id
from colorhist.index.storage.schema import CURRENT, SCHEMAS, Schema

Rows: TypeAlias = NDArray[np.intp]
Columns: TypeAlias = dict[str, NDArray[np.uint8]]
"""Some descriptors, as a contiguous array of rows for each column."""

FILE_NAME = re.compile(r"[0-9a-f]{32}\.segment")

_MAGIC = b"colorhist rows\r\n"
_HEADER = struct.Struct("<16s16sQQ")
_ALIGNMENT = 64
_WORD = np.dtype("<u8")
_SUM = np.dtype("<u4")
_BLOCK = _core.CHECKSUM_BLOCK
_ROW_BITS = np.uint64(2**32 - 1)
_CHECKED_AT_ONCE = 2 << 20


class SegmentInfo(NamedTuple):
    """What the catalog records of a segment."""

    name: str
    rows: int
    key_bytes: int
    schema: Schema = CURRENT

    def layout(self) -> tuple[dict[str, int], int]:
        """Where each section starts, and the size of the file."""
        sizes = {"offsets": 8 * (self.rows + 1), "lookup": 8 * self.rows, "keys": self.key_bytes}
        sizes |= {name: width * self.rows for name, width in self.schema.columns}
        starts, end = {}, _HEADER.size
        for section, size in sizes.items():
            starts[section] = end + -end % _ALIGNMENT
            end = starts[section] + size
        starts["checksums"] = end + -end % _BLOCK
        return starts, starts["checksums"] + starts["checksums"] // _BLOCK * _SUM.itemsize

    def salt(self) -> int:
        """What the checksum of the first block is salted with."""
        return int(self.name[:15], 16)

    def header(self) -> bytes:
        """The file's first bytes, which tell it from any other segment."""
        return _HEADER.pack(
            _MAGIC, bytes.fromhex(self.name[:32]), self.rows, self.schema.version - 1
        )


def new_info(keys: Sequence[bytes]) -> SegmentInfo:
    """A name and a size for a segment that is yet to be written."""
    return SegmentInfo(os.urandom(16).hex() + ".segment", len(keys), sum(map(len, keys)))


def info_from(name: str, data: mmap.mmap) -> SegmentInfo | None:
    """What a catalog would say of a file, if it has the header and the size of a segment."""
    rows = _HEADER.unpack_from(data)[2] if len(data) > _HEADER.size else 0
    if not 0 < rows < len(data):
        return None
    last = SegmentInfo(name, rows, 0).layout()[0]["offsets"] + 8 * rows
    key_bytes = int.from_bytes(data[last : last + 8], "little")
    for schema in SCHEMAS.values():
        info = SegmentInfo(name, rows, key_bytes, schema)
        if data[: _HEADER.size] == info.header() and len(data) == info.layout()[1]:
            return info
    return None


def hash_keys(keys: Sequence[bytes]) -> NDArray[np.uint64]:
    """Each key's hash, in the high half of a word. The lookup table has rows in the low half."""
    return np.fromiter(map(zlib.crc32, keys), np.uint64, len(keys)) << np.uint64(32)


def write_segment(
    file: IO[bytes] | mmap.mmap, info: SegmentInfo, keys: Sequence[bytes], rows: Iterable[Columns]
) -> None:
    """Writes sorted, different keys and their rows, in any number of batches, to a blank file."""
    starts, _ = info.layout()
    ends = {"header": 0, **starts}

    def append(section: str, data: Any) -> None:
        file.seek(ends[section])
        ends[section] += file.write(data)

    offsets = np.zeros(info.rows + 1, _WORD)
    offsets[1:] = np.fromiter(map(len, keys), np.uint64, info.rows).cumsum()
    lookup = np.sort(hash_keys(keys) | np.arange(info.rows, dtype=np.uint64)).astype(_WORD)
    append("header", info.header())
    append("offsets", offsets)
    append("lookup", lookup)
    append("keys", b"".join(keys))
    for batch in rows:
        for name, column in batch.items():
            append(name, column)
    file.seek(starts["checksums"])
    file.write(bytes(_SUM.itemsize))  # so that the last block's padding can be read
    append("checksums", np.concatenate(list(_checksums(file, info))))


def _checksums(file: IO[bytes] | mmap.mmap, info: SegmentInfo) -> Iterator[NDArray[np.uint32]]:
    file.seek(0)
    for piece in pieces(info.layout()[0]["checksums"], _CHECKED_AT_ONCE):
        data = np.frombuffer(file.read(piece.stop - piece.start), np.uint8)
        yield _core.checksums(data, info.salt() + piece.start // _BLOCK)


class Segment:
    """Checked views of a segment's bytes. The mapping lasts as long as any view of it."""

    def __init__(self, info: SegmentInfo, data: mmap.mmap, index_path: str | None) -> None:
        self.info, self._data, self._index_path = info, data, index_path
        starts, self.size = info.layout()
        if len(data) != self.size:
            raise self._damaged(f"has {len(data)} bytes instead of {self.size}")
        self._starts = starts
        self._blocks = self._unchecked_blocks()
        self.is_damaged = False
        """Whether `verify` has failed."""
        self._offsets = np.frombuffer(data, _WORD, info.rows + 1, starts["offsets"])
        # For single values, this is several times faster than the array.
        self._offset_at = self._offsets.data
        self._stored: Columns = {
            name: np.frombuffer(data, np.uint8, info.rows * width, starts[name]).reshape(-1, width)
            for name, width in info.schema.columns
        }

    @property
    def columns(self) -> Columns:
        """All rows, in the columns of today's descriptor."""
        return self._stored

    @property
    def blocks(self) -> _core.CheckedBlocks:
        """Whoever reads `columns` checks the bytes here first."""
        return self._blocks

    def take(self, rows: Rows) -> Columns:
        """A copy of some rows of `columns`, which the caller has checked."""
        taken = {name: column.take(rows, axis=0) for name, column in self._stored.items()}
        self.release()
        return taken

    def _unchecked_blocks(self) -> _core.CheckedBlocks:
        end = self._starts["checksums"]
        blocks, sums = (
            np.frombuffer(self._data, np.uint8, end),
            np.frombuffer(self._data, _SUM, -1, end),
        )
        message = str(self._damaged("has the wrong checksum"))
        return _core.CheckedBlocks(blocks, sums, self.info.salt(), message)

    def _check(self, section: str, start: int, stop: int) -> int:
        """Checks a range of a section's bytes, and returns where the section starts."""
        base = self._starts[section]
        self._blocks.check(base + start, base + stop)
        return base

    @cached_property
    def _lookup(self) -> NDArray[np.uint64]:
        start = self._check("lookup", 0, 8 * self.info.rows)
        return np.frombuffer(self._data, _WORD, self.info.rows, start)

    def _damaged(self, detail: str) -> IndexFormatError:
        return damaged(self._index_path, f"{self.info.name} {detail}")

    def check_header(self) -> None:
        """Refuses a file that is some other segment."""
        if self._data[: _HEADER.size] != self.info.header():
            raise self._damaged("is not the file that the catalog describes")

    def check_size(self) -> None:
        """Reading a mapping whose file has been cut short would kill the process."""
        if self._index_path is not None and self._data.size() != self.size:
            raise self._damaged("has changed size")

    def verify(self) -> None:
        """Reads all of the segment afresh and compares its checksums."""
        blocks = self._unchecked_blocks()
        try:
            for piece in pieces(self._starts["checksums"], _CHECKED_AT_ONCE):
                blocks.check(piece.start, piece.stop)
                self.release()
        except IndexFormatError:
            self.is_damaged = True
            raise
        self._blocks = blocks

    def release(self) -> None:
        """Gives the pages read so far back to the system's cache, to keep this process small."""
        if self._index_path is not None and hasattr(mmap, "MADV_DONTNEED"):
            self._data.madvise(mmap.MADV_DONTNEED)

    def key(self, row: int) -> bytes:
        """The key of one row."""
        self._check("offsets", 8 * row, 8 * (row + 2))
        start, end = self._offset_at[row], self._offset_at[row + 1]
        if not start <= end <= self.info.key_bytes:
            raise self._damaged("has an id out of range")
        base = self._check("keys", start, end)
        return self._data[base + start : base + end]

    def keys(self, rows: Rows) -> list[bytes]:
        """The keys of many rows."""
        if not len(rows):
            return []
        self._check("offsets", 8 * int(rows.min()), 8 * (int(rows.max()) + 2))
        starts, ends = self._offsets[rows], self._offsets[rows + 1]
        if ((starts > ends) | (ends > self.info.key_bytes)).any():
            raise self._damaged("has an id out of range")
        data, base = self._data, self._check("keys", int(starts.min()), int(ends.max()))
        spans = zip((starts + base).tolist(), (ends + base).tolist(), strict=True)
        return [data[start:end] for start, end in spans]

    def check_row(self, row: int) -> None:
        """Compares the checksums of one row's descriptor."""
        for name, width in self.info.schema.columns:
            self._check(name, width * row, width * (row + 1))

    def descriptor(self, row: int) -> Descriptor:
        """The descriptor in one row."""
        self.check_row(row)
        data = b"".join(column[row].tobytes() for column in self._stored.values())
        return wrap_descriptor(_core.Descriptor(self.info.schema.version, data))

    def id_of(self, key: bytes) -> Id:
        """The id for one of this segment's keys."""
        try:
            return to_id(key)
        except ValueError:
            raise self._damaged("has an id that is not text") from None

    def span(self, prefix: bytes) -> range:
        """The rows whose keys start with a folder's prefix, or all for an empty prefix."""
        rows = range(self.info.rows)
        if not prefix:
            return rows
        if self.key(rows[-1]) < prefix or self.key(0) >= prefix_end(prefix):
            return range(0)
        start = bisect_left(rows, prefix, key=self.key)
        return rows[start : bisect_left(rows, prefix_end(prefix), start, key=self.key)]

    def row_of(self, key: bytes) -> int | None:
        """The row with this key, live or not."""
        least, words = zlib.crc32(key) << 32, self._lookup.data
        for place in range(bisect_left(words, least), self.info.rows):
            if (row := words[place] - least) >> 32:
                break
            if row >= self.info.rows:
                raise self._damaged("has a row out of range")
            if self.key(row) == key:
                return row
        return None

    def candidates(self, hashes: NDArray[np.uint64]) -> Iterator[tuple[Rows, Rows]]:
        """Positions in `hashes` and the rows with those hashes; again, for hashes that repeat."""
        places = self._lookup.searchsorted(hashes)
        asked = np.flatnonzero(self._lookup.take(places, mode="clip") ^ hashes <= _ROW_BITS)
        places = places[asked]
        while len(asked):
            words = self._lookup.take(places, mode="clip")
            same = (words ^ hashes[asked] <= _ROW_BITS) & (places < self.info.rows)
            asked, places, rows = asked[same], places[same] + 1, words[same] & _ROW_BITS
            if (rows >= self.info.rows).any():
                raise self._damaged("has a row out of range")
            if len(asked):
                yield asked, rows.astype(np.intp)


def pieces(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover `count` items."""
    return (slice(*ends) for ends in pairwise([*range(0, count, size), count]))
