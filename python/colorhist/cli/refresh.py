"""Brings an index up to date with a folder, for every command that uses one."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

import colorhist as ch
from colorhist.cli import cache, terminal
from colorhist.cli.inputs import problem, report_lacking, report_skipped
from colorhist.cli.progress import Progress
from colorhist.display.text import counted

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from pathlib import Path

    from colorhist.index import UpdateReport

T = TypeVar("T")

# Seconds to wait for another writer before saying so.
PATIENCE = 1.0
# For each reason. A library that has a RAW file beside each JPEG would bury the results.
_MOST_NAMED = 10
# In the reason of a file that needs an extra.
_INSTALL = "pip install 'colorhist["


def require_folder(folder: str) -> None:
    """Fails before an index is made for something that is no folder."""
    if not os.path.isdir(folder):
        reason = "it is a file, not a folder" if os.path.exists(folder) else "no such folder"
        raise ch.ImageError(problem(folder, reason))


def as_typed(path: str, folder: str | None) -> str:
    """An index's absolute path, respelled to start with `folder` as the user gave it."""
    if folder is None:
        return path
    for root in (os.path.realpath(folder), os.path.abspath(folder)):
        if (path + os.sep).startswith(prefix := os.path.join(root, "")):
            return os.path.join(folder, rest) if (rest := path[len(prefix) :]) else folder
    return path


def refresh(
    index: ch.Index,
    folder: str,
    threads: int | None,
    executor: Executor | None = None,
    *,
    previews: bool = False,
    refine: bool = False,
) -> UpdateReport:
    """Updates the index, after waiting for any other writer. Failures are named as typed.

    Entries from previews stay unless `refine`, or the first search would undo their point.
    """
    from colorhist.index.sync.records import Quality

    least = Quality.FULL if refine else Quality.PREVIEW
    waiting = False
    with Progress("Looking for images") as bar:

        def show(done: int, total: int | None) -> None:
            bar.update(done, total, None if total is None else "Indexing")

        while True:
            try:
                report = index._update(folder, previews, least, threads, executor, show)
            except ch.IndexBusyError:
                if not waiting:
                    terminal.note("Waiting for another process that is updating this index...")
                waiting = True
            else:
                failed = {as_typed(path, folder): why for path, why in report.failed.items()}
                return report._replace(failed=failed)


def report_failures(report: UpdateReport, folder: str, *, briefly: bool = False) -> bool:
    """Names what could not be read. Returns whether the folder itself could be used."""
    seen: Counter[str] = Counter()
    lacking: Counter[str] = Counter()
    most = _MOST_NAMED if briefly and sys.stderr.isatty() else len(report.failed)
    for path, reason in report.failed.items():
        if _INSTALL in reason:
            lacking[reason] += 1
            continue
        seen[reason] += 1
        if path != folder and seen[reason] <= most:
            report_skipped(path, reason)
    for reason, count in lacking.items():
        report_lacking(folder, reason, count)
    if rest := sum(max(count - most, 0) for count in seen.values()):
        terminal.note(f"Skipped {counted(rest, 'more file')}; `colorhist index` names them all.")
    if folder in report.failed:
        trouble = report.failed[folder]
    elif report.added or report.updated or report.unchanged:
        return True
    elif report.failed:
        trouble = "none of the folder's images can be used"
    else:
        trouble = "the folder holds no images"
    terminal.error(problem(folder, trouble))
    return False


@contextmanager
def opened_index(
    folder: str | None,
    path: str | None = None,
    *,
    no_refresh: bool = False,
    threads: int | None = None,
) -> Iterator[tuple[ch.Index, bool]]:
    """The index for a command to ask, and whether `folder` could be used. Trouble is reported.

    It is the index at `path` as it is, or else the folder's cached one, brought up to date.
    """
    if folder is not None and path is None and not no_refresh:
        index, report = _cached(folder, threads)
        usable = report_failures(report, folder, briefly=True)
    else:
        index, usable = _as_it_is(path, folder), True
    try:
        with index:
            yield index, usable
    except ch.IndexFormatError as error:
        # Most of a large index is checked only as it is read.
        if path is not None or (place := cache.find_index(folder or "")) is None:
            raise
        cache.heal(place)
        raise ch.IndexFormatError(
            "the cached index was damaged and has been repaired; run the command again"
        ) from error


def healing(place: str | Path, attempt: Callable[[], T]) -> T:
    """Runs `attempt` on a cached index, and again after a repair if that proves to be damaged."""
    try:
        return attempt()
    except ch.IndexFormatError:
        terminal.note("Repairing the cached index...")
        cache.heal(place)
        return attempt()


def _cached(folder: str, threads: int | None) -> tuple[ch.Index, UpdateReport]:
    def attempt() -> tuple[ch.Index, UpdateReport]:
        index = ch.Index(place, timeout=PATIENCE)
        try:
            return index, refresh(index, folder, threads)
        except BaseException:
            index.close()
            raise

    require_folder(folder)
    index = None
    try:
        return healing(place := cache.place_index(folder), attempt)
    except ch.StorageError as error:
        terminal.note(f"Searching without keeping an index: {error}")
    if known := cache.find_index(folder):
        with suppress(ch.StorageError), ch.Index(known, read_only=True) as stored:
            index = stored._in_memory()
    index = ch.Index() if index is None else index
    return index, refresh(index, folder, threads)


def _as_it_is(path: str | None, folder: str | None) -> ch.Index:
    place = cache.find_index(folder or "") if path is None else path
    if place is None or not os.path.exists(place):
        lack = f"{folder!r} has no index yet" if path is None else f"there is no index at {path!r}"
        raise ch.ArgumentError(f"{lack}; make one with `colorhist index`")
    # The cache is ours to change, and is upgraded once instead of for each search.
    index = (
        healing(place, lambda: ch.Index(place)) if path is None else ch.Index(place, read_only=True)
    )
    if folder is not None and next(index.ids(folder), None) is None:
        index.close()
        raise ch.ArgumentError(f"nothing under {folder!r} is indexed; run `colorhist index` on it")
    return index
