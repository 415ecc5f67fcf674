"""Changes that a caller spells out. Each happens entirely or not at all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, zip_longest

import numpy as np

from colorhist._descriptor import Descriptor
from colorhist.errors import ArgumentError
from colorhist.index import compaction, files
from colorhist.index.keys import to_id
from colorhist.index.segment import SegmentInfo
from colorhist.index.snapshot import Places
from colorhist.index.writer import Writer

_STAGED_AT_ONCE = 16384


def require_different(keys: Sequence[bytes]) -> None:
    """Refuses ids that repeat, since all but one of their images would be lost."""
    if len(set(keys)) < len(keys):
        [(key, count)] = Counter(keys).most_common(1)
        raise ArgumentError(f"ids must all differ, but {to_id(key)!r} is there {count} times")


def add(writer: Writer, keys: Sequence[bytes], described: Iterable[Descriptor | None]) -> None:
    """Adds or replaces an entry for each key whose descriptor is not None."""
    staged: list[SegmentInfo] = []
    taken: list[bytes] = []
    batch: dict[bytes, Descriptor] = {}
    for position, (key, descriptor) in enumerate(zip_longest(keys, described, fillvalue=...)):
        if key is ... or descriptor is ...:
            count = "more" if key is ... else position
            raise ArgumentError(f"ids has {len(keys)} items, but images has {count}")
        if descriptor is not None:
            batch[key] = descriptor
            taken.append(key)
        if len(batch) == _STAGED_AT_ONCE:
            staged += writer.stage(batch)
            batch = {}
    staged += writer.stage(batch)
    if staged:
        snapshot = writer.store.snapshot()
        replaced, recorded = snapshot.find(taken), taken if snapshot.has_files else []
        del snapshot
        writer.commit(staged, replaced, lambda database: files.forget(database, recorded))


def move(writer: Writer, old: bytes, new: bytes) -> int:
    """Gives the keys that start with one prefix another. Returns how many there were."""
    snapshot = writer.store.snapshot()
    staged: list[SegmentInfo] = []
    removed: list[Places] = []
    replaced: list[bytes] = []
    for number, part in enumerate(snapshot.parts):
        if len(rows := part.rows(old)):
            keys, columns = compaction.gather([(part.segment, rows)])
            keys = [new + key[len(old) :] for key in keys]
            staged.append(writer.store.write(keys, columns))
            in_the_way = snapshot.find(keys)
            removed += [Places(np.full(len(rows), number), rows), in_the_way]
            replaced += compress(keys, in_the_way.found())
    if staged:
        places = Places(*map(np.concatenate, zip(*removed, strict=True)))
        writer.commit(staged, places, lambda database: files.move(database, old, new, replaced))
    return sum(info.rows for info in staged)
