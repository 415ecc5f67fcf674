"""Where the command keeps the indexes that it makes unasked."""

import hashlib
import json
import os
import re
from pathlib import Path

from colorhist._descriptor import SETTINGS
from colorhist.errors import StorageError


def _root() -> Path:
    import platformdirs

    base = os.environ.get("COLORHIST_CACHE") or platformdirs.user_cache_dir("colorhist", False)
    return Path(base, "indexes")


def own_index(folder: str) -> Path:
    """The place for an index of just this folder."""
    real = Path(os.path.realpath(folder))
    # With the settings in the name, a release that changes them starts afresh instead of failing.
    key = hashlib.sha256(json.dumps([str(real), SETTINGS], sort_keys=True).encode()).hexdigest()
    return _root() / "-".join([*re.findall("[A-Za-z0-9]+", real.name[:40]), key[:16]])


def find_index(folder: str) -> Path | None:
    """The cached index of `folder`, or else that of the nearest folder around it."""
    real = Path(os.path.realpath(folder))
    places = (own_index(str(outer)) for outer in (real, *real.parents))
    return next(filter(os.path.isdir, places), None)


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
