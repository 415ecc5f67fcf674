"""Where the command keeps the indexes that it makes unasked."""

import hashlib
import json
import os
import re
from pathlib import Path

import colorhist as ch
from colorhist._support.spelling import plain, true_path
from colorhist.errors import StorageError


def _root() -> Path:
    import platformdirs

    base = os.environ.get("COLORHIST_CACHE") or platformdirs.user_cache_dir("colorhist", False)
    return Path(base, "indexes")


def own_index(folder: str) -> Path:
    """The place for an index of just this folder."""
    return _place(_true_path(folder))


def _true_path(folder: str) -> Path:
    return Path(plain(true_path(folder)))


def _place(folder: Path) -> Path:
    from colorhist.index.storage.schema import FIRST

    # The first release put its settings in the name. They stay, so that its indexes are found.
    named = json.dumps([str(folder), json.loads(FIRST.settings)], sort_keys=True)
    key = hashlib.sha256(named.encode()).hexdigest()
    return _root() / "-".join([*re.findall("[A-Za-z0-9]+", folder.name[:40]), key[:16]])


def find_index(folder: str) -> Path | None:
    """The cached index of `folder`, or else that of the nearest folder around it."""
    real = _true_path(folder)
    return next(filter(os.path.isdir, map(_place, (real, *real.parents))), None)


def place_index(folder: str) -> Path:
    """The index to update for `folder`, which may not exist yet. Only this user can reach it."""
    root = _root()
    try:
        root.mkdir(0o700, parents=True, exist_ok=True)
        root.chmod(0o700)
    except OSError as cause:
        raise StorageError(
            f"cannot use the cache folder {str(root)!r}: {cause.strerror}; "
            "set COLORHIST_CACHE to another"
        ) from cause
    return find_index(folder) or own_index(folder)


def heal(place: str | Path) -> None:
    """Repairs a cached index, or deletes it if that cannot be done."""
    import shutil

    try:
        ch.Index.repair(place)
    except (ch.IndexFormatError, ch.IndexNotFoundError):
        shutil.rmtree(place, ignore_errors=True)
