"""One folder has many paths: through links, and on many drives in any case or Unicode form."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress

_JUNCTION = 0xA0000003  # stat has a name for it only on Windows


def plain(path: str) -> str:
    r"""A path without the \\?\ that lifts Windows' limit on its length."""
    if not path.startswith("\\\\?\\"):
        return path
    return re.sub(r"^\\\\\?\\(?:(?=.:)|(?:UNC(\\)))", r"\1\1", path)


def extended(path: str) -> str:
    """The inverse of `plain`, for an absolute path on Windows."""
    return "\\\\?\\" + re.sub(r"^\\\\", r"UNC\\", path)


def folded(path: str) -> str:
    """What is the same for all the spellings that any drive takes for one path."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", plain(path)).casefold())


def is_link(status: os.stat_result) -> bool:
    """Whether `lstat` found a symbolic link or a junction."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def listed_name(folder: str, name: str, listdir: Callable[[str], Collection[str]]) -> str:
    """`name` as its folder lists it."""
    others = {name.swapcase(), re.sub("[A-Za-z]", lambda letter: letter[0].swapcase(), name)}
    others |= {unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)}
    # Listing is slow, and needless on a drive that knows the name by no other spelling.
    if any(os.path.lexists(os.path.join(folder, other)) for other in others - {name}):
        with suppress(OSError):
            if name not in (names := listdir(folder)) and os.path.lexists(
                os.path.join(folder, name)
            ):
                wanted = folded(name)
                return next((found for found in names if folded(found) == wanted), name)
    return name


def as_listed(path: str) -> str:
    """An absolute path with each name as its folder lists it."""
    drive, rest = os.path.splitdrive(path)
    result = drive + os.sep
    for name in filter(None, rest.split(os.sep)):
        result = os.path.join(result, listed_name(result, name, os.listdir))
    return result


def true_path(path: str) -> str:
    """The one path of a folder: absolute, without links, and spelled as it is on the drive."""
    return as_listed(os.path.realpath(path))
