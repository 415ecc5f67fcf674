"""Index.export. cpp/tests/collection.cpp reads such files; this checks what goes into them."""

import struct

import pytest

import colorhist as ch
from index_support import described
from internals import COLUMNS, pack


@pytest.fixture
def index():
    index = ch.Index()
    index.add([7, "é", "gone"], map(described, [0, 1, 2]))
    index.add([-1, "a"], map(described, [3, 4]))
    index.remove(["gone"])
    return index


def sections(data, sizes, start=40):
    for size in sizes:
        start += -start % 64
        yield data[start : start + size]
        start += size


def test_the_file_has_the_documented_layout(index, tmp_path):
    index.export(tmp_path / "file")
    data = (tmp_path / "file").read_bytes()
    assert struct.unpack_from("<16sIIQQ", data) == (b"colorhist file\r\n", 1, 2, 4, 23)
    offsets, keys, *columns = sections(data, [40, 23, *(4 * n for n in COLUMNS.values())])
    assert struct.unpack("<5Q", offsets) == (0, 2, 5, 14, 23)
    assert keys == "\0a\0é".encode() + b"".join(b"\1" + (2**63 + n).to_bytes(8) for n in (-1, 7))
    assert columns == [column.tobytes() for column in pack(map(described, [4, 1, 3, 0])).values()]


def test_it_replaces_only_an_earlier_export(index, tmp_path):
    index.export(tmp_path / "file")
    size = (tmp_path / "file").stat().st_size
    index.export(tmp_path / "file", among=[7])
    assert (tmp_path / "file").stat().st_size < size
    (tmp_path / "photo.jpg").write_bytes(b"mine")
    with pytest.raises(ch.ArgumentError, match="not a saved collection"):
        index.export(tmp_path / "photo.jpg")
    with pytest.raises(ch.StorageError, match="No such file"):
        index.export(tmp_path / "no" / "file")
    assert (tmp_path / "photo.jpg").read_bytes() == b"mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "photo.jpg"]
