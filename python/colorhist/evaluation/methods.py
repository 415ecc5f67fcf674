"""The ways of comparing images that the experiments set against each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from colorhist._api.compare import Metric, pairwise_distances
from colorhist._api.extract import histogram
from colorhist._binning import Binning, Regular
from colorhist._descriptor import Descriptor, describe, pack
from colorhist._histogram import Histogram
from colorhist.evaluation.context import Context
from colorhist.evaluation.photos import Photo
from colorhist.evaluation.ranking import Floats
from colorhist.index.search.by_example import search
from colorhist.index.search.matches import Matches
from colorhist.index.search.regions import search_region

Extract: TypeAlias = Callable[[Photo], Any]
"""From a photo to its feature. Methods with equal extractors share their features."""


@dataclass(frozen=True)
class Method:
    """A feature for each photo, and scores from the features of queries and of items."""

    name: str
    extract: Extract
    compare: Callable[[list[Any], list[Any]], Floats]
    slow: bool = False
    symmetric: bool = False

    def scores(self, context: Context, stage: str, queries: list[Any], items: list[Any]) -> Floats:
        """A row for each query, worked out in parallel and with progress."""
        step = 8 if self.slow else 64
        mirror = self.symmetric and queries is items
        scores = np.empty((len(queries), len(items)))

        def fill(start: int) -> int:
            first = start if mirror else 0
            block = self.compare(queries[start : start + step], items[first:])
            scores[start : start + step, first:] = block
            if mirror:
                scores[first:, start : start + step] = block.T
            return start

        context.map(f"{stage}{self.name}", fill, range(0, len(queries), step))
        return scores


def extract_all(methods: Sequence[Method], photo: Photo) -> dict[Extract, Any]:
    """The features that `methods` need, each computed once."""
    return {extract: extract(photo) for extract in {method.extract for method in methods}}


@dataclass(frozen=True)
class _Histograms:
    binning: Binning
    options: tuple[tuple[str, Any], ...] = ()

    def __call__(self, photo: Photo) -> Histogram:
        return histogram(photo, binning=self.binning, threads=1, **dict(self.options))


def by_metric(
    name: str, binning: Binning, metric: Metric, *, query_area: float = 1, **options: Any
) -> Method:
    """Histograms with the `options` of `histogram`; a query's counts are scaled by `query_area`."""

    def compare(queries: list[Histogram], items: list[Histogram]) -> Floats:
        if query_area != 1:
            queries = [Histogram(query.lab, query.weights * query_area) for query in queries]
        return -pairwise_distances(queries, items, metric=metric, threads=1)

    extract = _Histograms(binning, tuple(options.items()))
    return Method(name, extract, compare, slow="emd" in metric, symmetric=query_area == 1)


def by_intersection(name: str, *, query_area: float = 1) -> Method:
    """Swain and Ballard's sum of the smaller counts; a query's are scaled by `query_area`."""

    def compare(queries: list[Histogram], items: list[Histogram]) -> Floats:
        counts = np.stack([item.weights for item in items], axis=1)
        wanted = (query.weights * query_area for query in queries)
        return np.array([np.minimum(counts[q > 0], q[q > 0, None]).sum(axis=0) for q in wanted])

    # The best of five binnings tried on the hard test, so that the baseline is a fair one.
    extract = _Histograms(Regular("hsv", (32, 16, 4)))
    return Method(name, extract, compare, symmetric=query_area == 1)


def _descriptor(photo: Photo) -> Descriptor:
    return describe(photo, threads=1)


def _by_search(name: str, find: Callable[..., Matches], *, slow: bool = False) -> Method:
    def compare(queries: list[Descriptor], items: list[Descriptor]) -> Floats:
        segment, scores = pack(items), np.full((len(queries), len(items)), -np.inf)
        for row, query in zip(scores, queries, strict=True):
            found = find([segment], query, k=len(items), threads=1)
            row[found.rows] = found.scores
        return scores

    return Method(name, _descriptor, compare, slow=slow)


SEARCH = _by_search("search", search)
EXPANDED_SEARCH = _by_search("search, expanded", partial(search, expand=True))
REGION_SEARCH = _by_search("region search", search_region, slow=True)


def region_boxes(query: Descriptor, items: list[Descriptor]) -> Floats:
    """Where region search places the query in each item."""
    found = search_region([pack(items)], query, k=len(items), threads=1)
    boxes = np.zeros((len(items), 4))
    boxes[found.rows] = found.boxes
    return boxes
