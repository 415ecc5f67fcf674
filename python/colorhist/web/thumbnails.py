"""A private folder of thumbnails, from which those unused for longest are dropped."""

import hashlib
import os
import shutil
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 512 << 20
# The folder is listed each time this part of the limit has been written, to make room for as much.
_SLACK = 0.1
# No walk takes such a file for a photo, should the cache lie in a folder that is indexed.
_SUFFIX = ".thumbnail"


class Thumbnails:
    """Bytes by name. A cache that cannot be read or written only makes things slower."""

    def __init__(self, folder: str | os.PathLike[str] | None, limit: int = MOST_BYTES) -> None:
        if folder is None:
            folder = tempfile.mkdtemp(prefix="colorhist-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._folder, self._limit = Path(folder).absolute(), limit
        self._room = 0.0
        self._writing = threading.Lock()

    def get(self, name: object) -> bytes | None:
        """What was put under this name, if it is still there."""
        try:
            os.utime(path := self._path(name))
            return path.read_bytes() or None  # a power cut may leave an empty file
        except OSError:
            return None

    def put(self, name: object, data: bytes) -> None:
        """Keeps `data`, in a file that only this user can read."""
        with self._writing, suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            if len(data) > self._room:
                self._trim()
            if len(data) <= self._room:
                self._room -= len(data)
                descriptor, unfinished = tempfile.mkstemp(_SUFFIX, dir=self._folder)
                with open(descriptor, "wb") as file:
                    file.write(data)
                os.replace(unfinished, self._path(name))

    def _path(self, name: object) -> Path:
        return self._folder / (hashlib.sha256(ascii(name).encode()).hexdigest()[:32] + _SUFFIX)

    def _trim(self) -> None:
        found = []
        for path in self._folder.glob(f"*{_SUFFIX}"):
            with suppress(FileNotFoundError):  # another server shares the folder
                status = path.stat()
                found.append((status.st_mtime_ns, status.st_size, path))
        kept = 0
        for _, size, path in sorted(found, reverse=True):
            if (kept := kept + size) > self._limit * (1 - _SLACK):
                path.unlink(missing_ok=True)
        self._room = self._limit * _SLACK
