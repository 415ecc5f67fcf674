"""The one way to run the experiments."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

from colorhist._binning import Adaptive
from colorhist._support.arguments import choice, integer, listed, thread_count, wrong_type
from colorhist.errors import Error, MissingExtraError
from colorhist.evaluation.clustering import clustering
from colorhist.evaluation.context import MAX_IMAGES, Context, Folder, Progress
from colorhist.evaluation.duplicates import duplicates
from colorhist.evaluation.labeled import weighted
from colorhist.evaluation.photos import OnError
from colorhist.evaluation.report import Report
from colorhist.evaluation.retention import retention
from colorhist.evaluation.retrieval import OriginalTest, hard

EXPERIMENTS = (
    "retention",
    "retrieval",
    "classification",
    "spatial-precision",
    "clustering",
    "weighted",
    "hard",
    "duplicates",
)


def run_experiments(
    experiments: str | Iterable[str],
    folder: Folder,
    *,
    seed: int = 0,
    photos: int | None = None,
    queries: int | None = None,
    hosts: int = 20,
    sample: int | None = None,
    literal: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    on_error: OnError = None,
) -> Iterator[Report]:
    """Runs one or more of EXPERIMENTS on a folder, yielding each report as it is finished.

    Run together, "retrieval", "classification" and "spatial-precision" share their work. This
    needs the `eval` extra.

    Args:
        seed: Decides every random choice. The number of threads decides nothing.
        photos: How many "retention" picks (100), and the most that "weighted" and "duplicates"
            use (2000).
        queries: How many photos are pasted or edited: 100, or 20 for "clustering" and 50 for
            "hard".
        hosts: How many other photos each is pasted into.
        sample: In "classification" and "spatial-precision", how many composites are queries for
            the slow methods, EMD and region search. By default all are.
        literal: Finds adaptive bins by the published rule, pixel by pixel.
        progress: Called as `progress(done, total, stage)`, on the caller's thread.
        on_error: With `on_error(path, error)`, unreadable files are skipped.
    """
    names = [experiments] if isinstance(experiments, str) else experiments
    chosen = [choice(n, "experiment", EXPERIMENTS) for n in listed(names, "experiments", "names")]
    if not isinstance(folder, str | os.PathLike):
        raise wrong_type("folder", "a path", folder)
    for name, function in ("progress", progress), ("on_error", on_error):
        if function is not None and not callable(function):
            raise wrong_type(name, "a function", function)
    context = Context(
        folder,
        integer(seed, "seed", high=2**64 - 1),
        _size(photos, "photos"),
        _size(queries, "queries"),
        integer(hosts, "hosts", low=2),
        _size(sample, "sample"),
        Adaptive(literal=literal),
        thread_count(threads),
        progress,
        None if on_error is None else _once_each(on_error),
    )
    if not all(map(find_spec, ("matplotlib", "ot"))):
        raise MissingExtraError.for_extra("Running experiments", "eval")
    original = OriginalTest(context)
    runs = (
        partial(retention, context),
        original.retrieval,
        original.classification,
        original.spatial_precision,
        partial(clustering, context),
        partial(weighted, context),
        partial(hard, context),
        partial(duplicates, context),
    )
    return (runs[position]() for position in dict.fromkeys(chosen))


def _size(value: int | None, name: str) -> int | None:
    return None if value is None else integer(value, name, low=1, high=MAX_IMAGES)


def _once_each(on_error: Callable[[Any, Error], object]) -> Callable[[Any, Error], None]:
    """Keeps several experiments from reporting the same file."""
    reported = set()

    def report(path: str, error: Error) -> None:
        if path not in reported:
            reported.add(path)
            on_error(path, error)

    return report
