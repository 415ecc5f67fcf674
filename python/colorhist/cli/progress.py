"""Progress bars, on stderr and only for a person who is waiting."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeVar

from colorhist.cli import terminal
from colorhist.display.text import printable

if TYPE_CHECKING:
    import rich.progress

T = TypeVar("T")

# Seconds. Quicker jobs show no bar, and so never import Rich.
_PATIENCE = 0.25


class Progress:
    """A context manager. The bar appears if stderr is a terminal, and is erased at the end."""

    def __init__(self, label: str, total: int | None = None, *, shown: bool = True) -> None:
        self._label, self._done, self._total = label, 0, total
        self._due = time.monotonic() + _PATIENCE if shown and sys.stderr.isatty() else None
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def update(self, done: int, total: int | None = None, label: str | None = None) -> None:
        """Reports `done` steps so far. A total or label of None stays as it was."""
        self._done = done
        self._total = self._total if total is None else total
        self._label = label or self._label
        if self._bar is None and self._due is not None and time.monotonic() >= self._due:
            self._bar = _new_bar()
            self._bar.add_task(printable(self._label), total=self._total, completed=done)
            self._bar.start()
        if self._bar is not None:
            self._bar.update(
                self._bar.task_ids[0],
                description=printable(self._label),
                completed=done,
                total=self._total,
            )

    def track(self, items: Iterable[T]) -> Iterator[T]:
        """Yields the items, counting each as a step."""
        for item in items:
            self.update(self._done + 1)
            yield item


def _new_bar() -> rich.progress.Progress:
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=terminal.console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
