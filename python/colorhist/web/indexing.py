"""Keeps an index up with a folder while it is being served, and tells how far that has come."""

from contextlib import suppress
from functools import partial

import colorhist as ch
from colorhist.web import schemas


class Stopped(BaseException):
    """Ends an update as Ctrl-C would, with its work so far committed."""


class Indexing:
    """One thread runs it, and any may look at it."""

    def __init__(self) -> None:
        self.progress: schemas.Progress | None = None
        self.skipped: dict[str, str] = {}
        self.error: str | None = None
        self._is_stopped = False

    def run(self, index: ch.Index, folder: str, threads: int | None) -> ch.UpdateReport:
        """Indexes the folder from previews, which soon gives something to see, and then in full."""
        try:
            self._update(index, folder, threads, "previews")
            return self._update(index, folder, threads, "refining")
        finally:
            self.progress = None

    def stop(self) -> None:
        """Makes `run` raise Stopped."""
        self._is_stopped = True

    def report(self, stage: schemas.Stage, done: int = 0, total: int | None = None) -> None:
        """Notes the progress."""
        if self._is_stopped:
            raise Stopped
        self.progress = {"stage": stage, "done": done, "total": total}

    def _update(
        self, index: ch.Index, folder: str, threads: int | None, stage: schemas.Stage
    ) -> ch.UpdateReport:
        update = partial(index.update, folder, previews=stage == "previews", threads=threads)
        while True:
            with suppress(ch.IndexBusyError):
                report = update(progress=partial(self.report, stage))
                self.skipped = report.failed
                return report
            self.report("waiting")
