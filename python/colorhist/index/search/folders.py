"""Counts the images in each folder."""

import os
from collections import Counter
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from colorhist.index.keys import key_text, split_key
from colorhist.index.search.selection import Selection
from colorhist.index.storage.segment import Segment

# For each segment: its folders, and the number of each row's. Reading every key is slow.
_KNOWN: WeakKeyDictionary[Segment, tuple[list[bytes], NDArray[np.int32]]] = WeakKeyDictionary()


def count_by_folder(selection: Selection) -> dict[str, int]:
    """How many selected images lie directly in each folder, in order. Other ids are left out."""
    counts: Counter[bytes] = Counter()
    for number, (_, segment, span) in enumerate(selection.spans):
        folders, numbers = _KNOWN.get(segment) or _KNOWN.setdefault(segment, _folders_of(segment))
        found = np.bincount(numbers[span.start + selection.rows(number)], minlength=len(folders))
        counts += Counter(dict(zip(folders, found.tolist(), strict=True)))
    paths = {key_text(folder): counts[folder] for folder in sorted(counts)}
    return {os.path.dirname(path): count for path, count in paths.items() if os.path.isabs(path)}


def _folders_of(segment: Segment) -> tuple[list[bytes], NDArray[np.int32]]:
    folders: dict[bytes, int] = {}
    numbers = [
        folders.setdefault(b"" if key[:1] == b"\xff" else split_key(key)[0], len(folders))
        for key in segment.keys(np.arange(segment.info.rows))
    ]
    return list(folders), np.array(numbers, np.int32)
