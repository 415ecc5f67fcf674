"""Gets the sound rows out of segments, of which some may be damaged or not listed."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import compress

import numpy as np

from colorhist.errors import IndexFormatError
from colorhist.index.storage.catalog import Listing
from colorhist.index.storage.segment import FILE_NAME, SegmentInfo, info_from, pieces
from colorhist.index.storage.snapshot import Part, Snapshot
from colorhist.index.storage.store import as_segment, map_file, write_file

_COPIED_AT_ONCE = 1024


def scan(path: str, on_unknown: Callable[[], object]) -> Listing:
    """The segments in a folder, by what they say of themselves. The newest comes first."""
    names = filter(FILE_NAME.fullmatch, os.listdir(path))
    listing = []
    for name in sorted(names, key=lambda name: -os.stat(os.path.join(path, name)).st_mtime_ns):
        info = None
        with suppress(IndexFormatError):
            info = info_from(name, map_file(path, name))
        if info is None:
            on_unknown()
        else:
            listing.append((info, None))
    return listing


def sound_parts(
    path: str, listing: Listing, *, may_overlap: bool
) -> tuple[list[Part], set[bytes], int]:
    """Parts with all sound rows, the keys of other rows where known, and how many those rows are.

    The sound rows of a damaged segment are written to a new one. Of rows with the same key, which
    there are only if the segments `may_overlap`, the first wins.
    """
    parts: list[Part] = []
    lost: set[bytes] = set()
    lost_rows = 0
    for info, removed in listing:
        part = _sound_part(path, info, removed, lost)
        lost_rows += info.rows - int.from_bytes(removed or b"").bit_count()
        if part is not None:
            lost_rows -= part.count
            if may_overlap:
                rows = part.rows()
                earlier = Snapshot(parts, b"", has_files=False).find(part.segment.keys(rows))
                part = part.without(rows[earlier.found()])
            parts += [part] if part.count else []
    if may_overlap:
        keys = list(lost)
        lost -= set(compress(keys, Snapshot(parts, b"", has_files=False).find(keys).found()))
    return parts, lost, lost_rows


def _sound_part(
    path: str, info: SegmentInfo, removed: bytes | None, lost: set[bytes]
) -> Part | None:
    try:
        part = Part(segment := as_segment(info, map_file(path, info.name), path), removed)
    except IndexFormatError:
        return None  # a file of the wrong size has lost its checksums
    with suppress(IndexFormatError):
        segment.verify()
        return part
    sound: dict[bytes, int] = {}
    for row in part.rows().tolist():
        with suppress(IndexFormatError):
            lost.add(key := segment.key(row))
            segment.check_row(row)
            lost.remove(key)
            sound[key] = row
    if not sound:
        return None
    rows = np.array(list(sound.values()))
    batches = (segment.take(rows[piece]) for piece in pieces(len(rows), _COPIED_AT_ONCE))
    copy = write_file(path, list(sound), batches)
    return Part(as_segment(copy, map_file(path, copy.name), path), None)
