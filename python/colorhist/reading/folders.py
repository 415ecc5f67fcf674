"""Finds the image files under a folder."""

import os
from collections.abc import Callable, Iterator
from operator import attrgetter

from colorhist.errors import ImageError

# Kinds we cannot read (camera RAW, JPEG XL) are listed too, so that people are told why a photo
# is missing from their results.
_SUFFIXES = frozenset(
    [
        "jpg",
        "jpeg",
        "jpe",
        "jfif",
        "jif",
        "pjpeg",
        "mpo",
        "png",
        "apng",
        "gif",
        "webp",
        "avif",
        "heic",
        "heif",
        "hif",
        "tif",
        "tiff",
        "bmp",
        "ico",
        "jp2",
        "j2k",
        "jpx",
        "jpf",
        "ppm",
        "pgm",
        "pbm",
        "pnm",
        "qoi",
        "psd",
        "jxl",
        "exr",
        "hdr",
        "3fr",
        "arw",
        "cr2",
        "cr3",
        "crw",
        "dng",
        "erf",
        "iiq",
        "mrw",
        "nef",
        "nrw",
        "orf",
        "pef",
        "raf",
        "rw2",
        "rwl",
        "sr2",
        "srw",
        "x3f",
    ]
)
# Thumbnail caches and trash that Windows and network drives keep among photos.
_SYSTEM_FOLDERS = frozenset(("@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information"))


def find_images(
    folder: str | os.PathLike[str],
    *,
    on_error: Callable[[str, ImageError], object] | None = None,
) -> Iterator[os.DirEntry[str]]:
    """The image files under `folder`: each folder's files by name, then its subfolders by name.

    An unreadable subfolder goes to `on_error(path, error)`, or raises if there is none. An
    unreadable `folder` always raises.
    """
    root = os.fspath(folder)
    pending, links = [root], []
    visited = set()
    while pending or links:
        # Links wait for the real folders, so that a photo is listed under its real path.
        path = pending.pop() if pending else links.pop(0)
        try:
            status = os.stat(path)
            if (identity := (status.st_dev, status.st_ino or os.path.realpath(path))) in visited:
                continue
            visited.add(identity)
            with os.scandir(path) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as cause:
            error = ImageError(f"cannot read {path!r}: {cause.strerror}")
            if on_error is None or path == root:
                raise error from cause
            on_error(path, error)
            continue
        subfolders: list[str] = []
        for entry in entries:
            name = entry.name
            if name[0] == ".":
                continue
            try:
                is_file, is_folder = entry.is_file(), entry.is_dir()
            except OSError:
                continue
            if is_file and name.rpartition(".")[2].lower() in _SUFFIXES:
                yield entry
            elif is_folder and name not in _SYSTEM_FOLDERS:
                (links if entry.is_symlink() else subfolders).append(entry.path)
        pending.extend(reversed(subfolders))
