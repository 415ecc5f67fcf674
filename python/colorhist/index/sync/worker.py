"""Reads one file for `update`. This runs on worker threads, and on other machines."""

import hashlib
from typing import NamedTuple

from colorhist._descriptor import Descriptor, describe_file
from colorhist.errors import Error
from colorhist.index.sync.changes import reason
from colorhist.index.sync.stamps import stamp
from colorhist.reading.failures import FileAccessError, failure, is_file_at_fault

_BLOCK = 1 << 20
# A library may hold terabytes of camera RAW files, which are refused at a glance.
_MAX_BAD_FILE_DIGESTED = 4 << 20


class Reading(NamedTuple):
    """What a file turned out to hold: an image's descriptor, or else why it has none."""

    digest: bytes | None
    descriptor: Descriptor | None
    failure: str | None


def read_file(path: str, previews: bool) -> Reading:
    """Raises a colorhist.Error only for trouble that may pass without the file being changed."""
    descriptor = why = digest = None
    try:
        before = stamp(path)
        try:
            descriptor = describe_file(path, previews=previews)
        except Error as error:
            if not is_file_at_fault(error):
                raise
            why = reason(error)
        if why is None or before[0] <= _MAX_BAD_FILE_DIGESTED:
            digest = file_digest(path)
        steady = stamp(path) == before
    except Error:
        raise
    except OSError as cause:
        raise failure(repr(path), cause) from cause
    if not steady:
        raise FileAccessError("it changed while it was being read")
    return Reading(digest, descriptor, why)


def file_digest(path: str) -> bytes:
    """What tells a file's contents from any other."""
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(_BLOCK):
            digest.update(block)
    return digest.digest()[:16]
