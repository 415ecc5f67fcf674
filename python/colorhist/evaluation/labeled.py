"""Retrieval on a folder of class subfolders: for a user's method, and for weighted histograms."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from colorhist._api.extract import Accumulation, Weighting
from colorhist._binning import Regular
from colorhist._support.arguments import wrong_type
from colorhist._support.batch import map_images
from colorhist.errors import ArgumentError
from colorhist.evaluation import ranking
from colorhist.evaluation.context import Context, Folder
from colorhist.evaluation.methods import EXPANDED_SEARCH, SEARCH, Method, by_metric, extract_all
from colorhist.evaluation.photos import OnError, small_photo
from colorhist.evaluation.report import Cell, Chart, Report, Table, points
from colorhist.reading import find_images

_PHOTOS = 2000
# About as many bins in each: Lab keeps 220 of its 1000.
_SPACES = {
    "RGB": Regular("rgb", (6, 6, 6)),
    "HSV": Regular("hsv", (6, 6, 6)),
    "Lab": Regular("lab", (10, 10, 10)),
}


@dataclass(frozen=True)
class Score:
    """How a method did when each photo in turn was the query for all the others."""

    mean_average_precision: float
    top_1: float
    """The share of the queries whose nearest photo has their class."""
    precisions: tuple[float, ...]
    """At each of `RECALLS`."""
    by_class: dict[str, float]
    """The mAP of each class that has more than one photo."""


def _score(scores: ArrayLike, labels: list[str]) -> Score:
    each, sizes = ranking.average_precisions(scores, labels), Counter(labels)
    by_class = defaultdict(list)
    for label, precision in zip((n for n in labels if sizes[n] > 1), each, strict=True):
        by_class[label].append(precision)
    return Score(
        float(each.mean()),
        ranking.knn_accuracy(scores, labels, k=1),
        tuple(ranking.precision_recall(scores, labels).tolist()),
        {label: float(np.mean(precisions)) for label, precisions in by_class.items()},
    )


def _labels(folder: Folder, on_error: OnError) -> dict[str, str]:
    """Each photo's class: the subfolder of `folder` that it is under."""
    if not isinstance(folder, str | os.PathLike):
        raise wrong_type("folder", "the path of a folder of class subfolders", folder)
    labels, loose = {}, []
    for entry in find_images(folder, on_error=on_error):
        label, *below = Path(entry.path).relative_to(folder).parts
        if below:
            labels[entry.path] = label
        else:
            loose.append(entry.path)
    _check_classes(labels)
    for path in loose:
        error = ArgumentError("it is not in a class subfolder")
        if on_error is None:
            raise ArgumentError(f"cannot label {path!r}: {error}")
        on_error(path, error)
    return labels


def _check_classes(labels: dict[str, str]) -> None:
    sizes = Counter(labels.values())
    if len(sizes) < 2 or max(sizes.values()) < 2:
        raise ArgumentError(
            "the folder needs a subfolder for each class, as in cats/1.jpg: at least 2 classes, "
            f"and 2 readable photos in one of them; found {len(labels)} in {len(sizes)} subfolders"
        )


def _thinned(labels: dict[str, str], most: int, seed: int) -> dict[str, str]:
    """At most `most` photos: equally many of each class, and fewer classes if they must be."""
    if len(labels) <= most:
        return labels
    random, classes = np.random.default_rng(seed), defaultdict(list)
    paths = list(labels)
    for position in random.permutation(len(paths)):
        classes[labels[paths[position]]].append(paths[position])
    # Photos join in turns, two of a class at first, so that each has another to find.
    turns = {path: max(n, 1) for members in classes.values() for n, path in enumerate(members)}
    return {path: labels[path] for path in sorted(sorted(turns, key=turns.__getitem__)[:most])}


def score_method(
    method: Callable[[list[str]], ArrayLike],
    folder: Folder,
    *,
    threads: int | None = None,
    on_error: OnError = None,
) -> Score:
    """Scores your own method on a folder that has a subfolder of photos for each class.

    `method` gets the paths of the n photos, and returns an (n, n) matrix in which row i scores all
    of them against photo i; higher is closer. With `on_error(path, error)`, photos that cannot be
    read or lie outside the subfolders are skipped.
    """
    if not callable(method):
        raise wrong_type("method", "a function from paths to a matrix of scores", method)
    labels = _labels(folder, on_error)
    shapes = map_images(
        lambda path: small_photo(path).shape, list(labels), threads=threads, on_error=on_error
    )
    labels = {path: labels[path] for path, shape in zip(labels, shapes, strict=True) if shape}
    _check_classes(labels)
    return _score(method(list(labels)), list(labels.values()))


def _methods(context: Context) -> dict[str, list[Method]]:
    variants: dict[str, dict[str, Any]] = {"plain": {}}
    variants |= {name: {"weighting": name} for name in get_args(Weighting)}
    variants |= {name: {"accumulation": name} for name in get_args(Accumulation)}
    groups = {
        space: [by_metric(name, binning, "l1", **options) for name, options in variants.items()]
        for space, binning in _SPACES.items()
    }
    published = by_metric("adaptive + wc", context.adaptive, "wc")
    return groups | {"Adaptive bins": [published, SEARCH, EXPANDED_SEARCH]}


def weighted(context: Context) -> Report:
    """Weighted and accumulative histograms against the plain one, and colorhist's own search."""
    labels = _thinned(
        _labels(context.folder, context.on_error), context.photos or _PHOTOS, context.seed
    )
    groups = _methods(context)
    methods = [method for group in groups.values() for method in group]
    features = dict(
        context.each(
            "Describing",
            lambda path: extract_all(methods, small_photo(path)),
            list(labels),
            context.on_error,
        )
    )
    labels = {path: labels[path] for path in features}
    _check_classes(labels)
    tables, charts = [], []
    for title, group in groups.items():
        rows: list[dict[str, Cell]] = []
        curves = {}
        for method in group:
            items = [found[method.extract] for found in features.values()]
            score = _score(
                method.scores(context, f"{title}: ", items, items), list(labels.values())
            )
            rows.append(
                {"method": method.name, "mAP": score.mean_average_precision, "top 1": score.top_1}
            )
            curves[method.name] = points(ranking.RECALLS, score.precisions)
        tables.append(Table(title, rows))
        charts.append(Chart(title, "recall", "precision", curves, baseline=group[0].name))
    settings: dict[str, Cell] = {"photos": len(labels), "classes": len(set(labels.values()))}
    return Report("weighted", context.settings() | settings, tables, charts)
