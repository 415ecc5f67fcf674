"""The time of a file's last change, which NTFS keeps but Python's `stat` leaves out."""

import ctypes
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from ctypes.wintypes import DWORD, HANDLE, INT, LPCWSTR, LPVOID

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_open, _query, _close = (
    _kernel.CreateFileW,
    _kernel.GetFileInformationByHandleEx,
    _kernel.CloseHandle,
)
_open.argtypes, _open.restype = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE), HANDLE
_query.argtypes, _close.argtypes = (HANDLE, INT, LPVOID, DWORD), (HANDLE,)

_LIST_DIRECTORY, _READ_ATTRIBUTES = 1, 0x80
_SHARE_ALL, _OPEN_EXISTING, _BACKUP_SEMANTICS = 7, 3, 0x02000000
_BASIC_INFO, _ID_BOTH_DIRECTORY_INFO = 0, 10
# Of FILE_BASIC_INFO, ChangeTime. Of FILE_ID_BOTH_DIR_INFO, NextEntryOffset, ChangeTime and
# FileNameLength; the name follows.
_BASIC, _ENTRY = struct.Struct("<24xq8x"), struct.Struct("<I28xq20xI40x")
_LISTING_BYTES = 1 << 16
_TICKS_BEFORE_1970 = 116_444_736_000_000_000


def change_time(path: str) -> int:
    """In nanoseconds since 1970, or 0 on a drive that keeps no such time."""
    answers = _answers(path, _READ_ATTRIBUTES, _BASIC_INFO, _BASIC.size)
    return _nanoseconds(*_BASIC.unpack(next(answers, bytes(_BASIC.size))))


def change_times(folder: str) -> dict[str, int]:
    """The same by name, for as much of a folder as can be listed. No file has to be opened."""
    times = {}
    with suppress(OSError):
        for data in _answers(folder, _LIST_DIRECTORY, _ID_BOTH_DIRECTORY_INFO, _LISTING_BYTES):
            start, step = 0, -1
            while step:
                step, ticks, length = _ENTRY.unpack_from(data, start)
                name = data[start + _ENTRY.size : start + _ENTRY.size + length]
                times[name.decode("utf-16-le", "surrogatepass")] = _nanoseconds(ticks)
                start += step
    return times


def _answers(path: str, access: int, kind: int, size: int) -> Iterator[bytes]:
    handle = _open(path, access, _SHARE_ALL, None, _OPEN_EXISTING, _BACKUP_SEMANTICS, None)
    if handle == HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        buffer = ctypes.create_string_buffer(size)
        while _query(handle, kind, buffer, size):
            yield buffer.raw
    finally:
        _close(handle)


def _nanoseconds(ticks: int) -> int:
    return ticks and (ticks - _TICKS_BEFORE_1970) * 100
