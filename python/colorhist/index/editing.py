"""Changes that a caller spells out. Each happens entirely or not at all."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, zip_longest
from typing import Any

import numpy as np

from colorhist._descriptor import Descriptor
from colorhist.errors import ArgumentError, Error
from colorhist.index.keys import folder_prefix, to_id
from colorhist.index.paths import locate, spelling
from colorhist.index.storage import compaction
from colorhist.index.storage.segment import SegmentInfo
from colorhist.index.storage.snapshot import Places
from colorhist.index.storage.writer import Writer
from colorhist.index.sync import records

_STAGED_AT_ONCE = 16384


def require_different(keys: Sequence[bytes]) -> None:
    """Refuses ids that repeat, since all but one of their images would be lost."""
    if len(set(keys)) < len(keys):
        [(key, count)] = Counter(keys).most_common(1)
        raise ArgumentError(f"ids must all differ, but {to_id(key)!r} is there {count} times")


def with_ids(
    ids: Sequence[object],
    described: Iterable[Descriptor | None],
    failures: list[tuple[Any, Error]],
    on_error: Callable[[Any, Error], object],
) -> Iterator[Descriptor | None]:
    """Passes `described` on. Each of the `failures` that come with it is given its id and told."""
    for position, descriptor in enumerate(described):
        if failures and position < len(ids):
            image, error = failures.pop()
            vars(error)["id"] = ids[position]
            on_error(image, error)
        yield descriptor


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
        writer.commit(staged, replaced, lambda database: records.forget(database, recorded))


def remove(writer: Writer, keys: Sequence[bytes]) -> int:
    """Removes the entries that a caller's keys lead to. Returns how many there were."""
    places, respelled = locate(writer.store.snapshot(), keys)
    found = {respelled.get(at, keys[at]) for at in np.flatnonzero(places.found()).tolist()}
    return writer.remove(list(found)) if found else 0


def forget(writer: Writer, folder: str) -> int | None:
    """Drops a folder's entries and bad files. Returns how many entries, or None for neither."""
    snapshot = writer.store.snapshot()
    prefix = folder_prefix(spelling(snapshot, folder))
    keys = [key for part in snapshot.parts for key in part.segment.keys(part.rows(prefix))]
    keys += writer.store.catalog.read(records.failures_under, prefix)
    del snapshot
    return writer.remove(keys) if keys else None


def move(writer: Writer, source: str, target: str) -> int:
    """Gives the keys under one folder the path of another. Returns how many there were."""
    snapshot = writer.store.snapshot()
    # As given if possible, since a link to the new place may have been left at the old one.
    if not snapshot.has_under(old := folder_prefix(source)):
        old = folder_prefix(spelling(snapshot, source))
    if (new := folder_prefix(spelling(snapshot, target))) == old:
        return 0
    staged: list[SegmentInfo] = []
    removed: list[Places] = []
    replaced: list[bytes] = []
    for number, part in enumerate(snapshot.parts):
        if len(rows := part.rows(old)):
            keys, columns = compaction.gather([(part.segment, rows)])
            keys = [new + key[len(old) :] for key in keys]
            staged.append(writer.write(keys, columns))
            in_the_way = snapshot.find(keys)
            removed += [Places(np.full(len(rows), number), rows), in_the_way]
            replaced += compress(keys, in_the_way.found())
    if staged:
        places = Places(*map(np.concatenate, zip(*removed, strict=True)))
        writer.commit(staged, places, lambda database: records.move(database, old, new, replaced))
    return sum(info.rows for info in staged)
