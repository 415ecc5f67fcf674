"""Ids as they are stored: keys, which are bytes that sort in the order of their ids."""

import os
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np

from colorhist._support.arguments import integer, wrong_type

Id: TypeAlias = str | int
IdLike: TypeAlias = str | int | os.PathLike[str]

_INTEGER = b"\xff"  # never part of UTF-8
_BIAS = 2**63


def text_key(text: str) -> bytes:
    """The key of any string, even one that stands for a file name that is not valid UTF-8."""
    return text.encode("utf-8", "surrogatepass")


def key_text(key: bytes) -> str:
    """The inverse of `text_key`."""
    return key.decode("utf-8", "surrogatepass")


def to_keys(ids: Collection[Any], name: str) -> list[bytes]:
    """The keys of a caller's ids. `name` is the argument that they came in."""
    try:
        return list(map(str.encode, ids))  # the usual case, at a third of the cost
    except (TypeError, UnicodeEncodeError):
        return [_to_key(item, name) for item in ids]


def _to_key(item: object, name: str) -> bytes:
    if isinstance(item, str):
        return text_key(item)
    if isinstance(item, int | np.integer):
        number = integer(item, f"each of {name}", low=-_BIAS, high=_BIAS - 1)
        return _INTEGER + (number + _BIAS).to_bytes(8)
    if isinstance(item, os.PathLike):
        return text_key(os.fsdecode(item))
    raise wrong_type(f"each of {name}", "a string, an integer or a path", item)


def to_id(key: bytes) -> Id:
    """The id that a key stands for. Raises ValueError if there is none."""
    if len(key) == 9 and key.startswith(_INTEGER):
        return int.from_bytes(key[1:]) - _BIAS
    return key_text(key)


def folder_prefix(folder: str) -> bytes:
    """What the keys of the files under `folder` start with. It ends with a separator."""
    return text_key(os.path.join(folder, ""))


def prefix_end(prefix: bytes) -> bytes:
    """The least key above all that start with a folder's prefix."""
    return prefix[:-1] + bytes([prefix[-1] + 1])


def split_key(key: bytes) -> tuple[bytes, bytes]:
    """A file's key as its folder's prefix and its name."""
    cut = key.rfind(os.sep.encode()) + 1
    return key[:cut], key[cut:]
