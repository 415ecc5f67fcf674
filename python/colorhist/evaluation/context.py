"""The settings and services that experiments share."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from colorhist._binning import Adaptive
from colorhist._support.batch import map_images
from colorhist.errors import ArgumentError, Error
from colorhist.evaluation.composites import Composites
from colorhist.evaluation.photos import OnError
from colorhist.evaluation.report import Cell

Item = TypeVar("Item")
Result = TypeVar("Result")

Folder: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int, str], object]
"""Hears how many steps are done, of how many, and the name of the stage."""

MAX_IMAGES = 10_000
"""In one experiment, which may hold a score for every pair of them."""


@dataclass(frozen=True)
class Context:
    """The checked arguments of `run_experiments`. A size of None is the experiment's own."""

    folder: Folder
    seed: int
    photos: int | None
    queries: int | None
    hosts: int
    sample: int | None
    adaptive: Adaptive
    threads: int
    progress: Progress | None
    on_error: OnError

    def each(
        self,
        stage: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        on_error: Callable[[Item, Error], Any] | None = None,
    ) -> Iterator[tuple[Item, Result]]:
        """The items and their results, computed in parallel. Those that fail go to `on_error`."""
        results = map_images(function, items, threads=self.threads, on_error=on_error)
        with closing(results):
            self.report(0, len(items), stage)
            for done, (item, result) in enumerate(zip(items, results, strict=True), 1):
                self.report(done, len(items), stage)
                if result is not None:
                    yield item, result

    def map(
        self, stage: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """The results of `each`, for work that must not fail."""
        return [result for _, result in self.each(stage, function, items)]

    def composites(self, generate: Callable[..., Composites], queries: int) -> Composites:
        """Runs one of the generators; `queries` is the experiment's own size."""
        queries = self.queries or queries
        if queries * self.hosts > MAX_IMAGES:
            raise ArgumentError(f"queries × hosts must be at most {MAX_IMAGES}")
        self.report(0, 1, "Reading")
        return generate(
            self.folder,
            queries=queries,
            hosts=self.hosts,
            seed=self.seed,
            threads=self.threads,
            on_error=self.on_error,
        )

    def settings(self, composites: Composites | None = None) -> dict[str, Cell]:
        """What a report should record."""
        bins = "literal" if self.adaptive.literal else "default"
        settings: dict[str, Cell] = {"seed": self.seed, "adaptive bins": bins}
        if composites is not None:
            settings |= {"queries": len(composites) // self.hosts, "hosts": self.hosts}
            settings["host photos"] = composites.host_photos
        return settings

    def report(self, done: int, total: int, stage: str) -> None:
        """Tells `progress`, if there is one."""
        if self.progress is not None:
            self.progress(done, total, stage)
