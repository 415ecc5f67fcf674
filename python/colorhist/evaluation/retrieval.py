"""The experiments that rank composites: against their queries, and against each other."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from colorhist._binning import Clustered
from colorhist.evaluation import ranking
from colorhist.evaluation.composites import (
    HARD_SCALES,
    SCALES,
    Composites,
    box_overlap,
    hard_composites,
    original_composites,
)
from colorhist.evaluation.context import Context
from colorhist.evaluation.methods import (
    REGION_SEARCH,
    SEARCH,
    Extract,
    Method,
    by_intersection,
    by_metric,
    extract_all,
    region_boxes,
)
from colorhist.evaluation.ranking import RECALLS, Floats, Ints
from colorhist.evaluation.report import SAMPLED, Cell, Chart, Report, Table, points

_QUERIES, _HARD_QUERIES = 100, 50
_VOTERS = (1, 3, 5, 7, 9)
_SHOWN_RECALLS = (0.1, 0.5, 1.0)
_PARTIAL_EMD, _WC = "adaptive + partial_emd", "adaptive + wc"
_BASELINE = "count intersection"


def _methods(context: Context, query_area: float = 1) -> list[Method]:
    return [
        by_metric("clustered + l2", Clustered(), "l2"),
        by_metric("clustered + jensen", Clustered(), "jensen"),
        by_metric("clustered + wc", Clustered(), "wc"),
        by_metric(_WC, context.adaptive, "wc"),
        by_metric("adaptive + emd", context.adaptive, "emd"),
        by_intersection(_BASELINE, query_area=query_area),
        SEARCH,
        REGION_SEARCH,
        by_metric(_PARTIAL_EMD, context.adaptive, "partial_emd", query_area=query_area),
    ]


class _Collection:
    """Composites with the features that some methods need."""

    def __init__(
        self, context: Context, made: Composites, methods: list[Method], stage: str
    ) -> None:
        self._study, self._made, self._methods, self._stage = context, made, methods, stage
        self._queries = self._features(made.queries)
        self._items = self._features(made)

    def _features(self, photos: Any) -> dict[Extract, list[Any]]:
        found = self._study.map(
            f"{self._stage}describing",
            lambda position: extract_all(self._methods, photos[position]),
            range(len(photos)),
        )
        return {extract: [features[extract] for features in found] for extract in found[0]}

    def retrieval(self, title: str) -> tuple[Table, Chart]:
        """How well each method finds a query's composites."""
        labels, asked = self._made.labels, range(len(self._made.queries))
        rows, curves = [], {}
        for method in self._methods:
            features = self._queries[method.extract], self._items[method.extract]
            scores = method.scores(self._study, self._stage, *features)
            curve = ranking.precision_recall(scores, labels, query_labels=asked)
            curves[method.name] = points(RECALLS, curve)
            row: dict[str, Cell] = {"method": method.name}
            row["mAP"] = ranking.mean_average_precision(scores, labels, query_labels=asked)
            row |= {f"P at R={r:g}": p for r, p in curves[method.name] if r in _SHOWN_RECALLS}
            if method is REGION_SEARCH:
                row["boxes with IoU ≥ 0.5"] = self._boxes_found(*features)
            rows.append(row)
        return Table(title, rows), Chart(title, "recall", "precision", curves, baseline=_BASELINE)

    def _boxes_found(self, queries: list[Any], items: list[Any]) -> float:
        boxes = self._made.boxes
        overlaps = []
        for label, query in enumerate(queries):
            own = np.flatnonzero(self._made.labels == label)
            overlaps.append(box_overlap(region_boxes(query, [items[i] for i in own]), boxes[own]))
        return float(np.mean(np.concatenate(overlaps) >= 0.5))

    def neighbors(self) -> Iterator[tuple[str, Floats, Ints | None]]:
        """Each method's name, its scores among the composites, and its queries if not all."""
        context, labels = self._study, self._made.labels
        # One composite of each class, then a second of each, and so on.
        sample = np.arange(len(labels)).reshape(-1, context.hosts).T.ravel()[: context.sample]
        sampled = len(sample) < len(labels)
        for method in self._methods:
            if method.name == _PARTIAL_EMD:
                continue  # between images of one size, it is the other EMD
            items = self._items[method.extract]
            if sampled and method.slow:
                scores = method.scores(context, self._stage, [items[i] for i in sample], items)
            else:
                scores = method.scores(context, self._stage, items, items)
                yield method.name, scores, None
                scores = scores[sample]
            # A fast method on the same sample shows what the sampling itself changes.
            if sampled and (method.slow or method.name == _WC):
                yield method.name + SAMPLED, scores, sample


class OriginalTest:
    """The three experiments on the published composites. What they share is computed once."""

    def __init__(self, context: Context) -> None:
        self._study = context

    @cached_property
    def _made(self) -> Composites:
        return self._study.composites(original_composites, _QUERIES)

    @cached_property
    def _collections(self) -> dict[str, _Collection]:
        methods = _methods(self._study)
        return {
            size: _Collection(self._study, self._made.at_scale(scale), methods, f"Scale {size}: ")
            for size, scale in SCALES.items()
        }

    @cached_property
    def _curves(self) -> dict[str, dict[str, tuple[Floats, Floats]]]:
        """By scale and method, the k-NN accuracies and the spatial precisions."""
        labels, depths = self._made.labels, range(1, self._study.hosts)
        return {
            size: {
                name: (
                    ranking.knn_curve(ranking.rankings(scores, labels, None, asked), _VOTERS),
                    ranking.spatial_curve(ranking.rankings(scores, labels, None, asked), depths),
                )
                for name, scores, asked in collection.neighbors()
            }
            for size, collection in self._collections.items()
        }

    def retrieval(self) -> Report:
        """The scaled photo is the query, and its composites are relevant."""
        found = [each.retrieval(f"Scale {size}") for size, each in self._collections.items()]
        tables, charts = map(list, zip(*found, strict=True))
        return Report("retrieval", self._study.settings(self._made), tables, charts)

    def classification(self) -> Report:
        """Each composite is labeled by the vote of its k nearest."""
        return self._by_k("classification", "accuracy", 0, _VOTERS, _VOTERS)

    def spatial_precision(self) -> Report:
        """How many strangers are as near to a composite as its k-th classmate."""
        depths = range(1, self._study.hosts)
        shown = [k for k in depths if k in (1, 5, 10, 15, depths[-1])]
        return self._by_k("spatial-precision", "spatial precision", 1, depths, shown)

    def _by_k(
        self, experiment: str, measure: str, part: int, ks: Sequence[int], shown: Sequence[int]
    ) -> Report:
        tables, charts = [], []
        for size, curves in self._curves.items():
            series = {name: points(ks, both[part]) for name, both in curves.items()}
            rows: list[dict[str, Cell]] = [
                {"method": name} | {f"k={k:g}": value for k, value in curve if k in shown}
                for name, curve in series.items()
            ]
            tables.append(Table(f"{measure.capitalize()} at scale {size}", rows))
            charts.append(Chart(f"Scale {size}", "k", measure, series, baseline=_BASELINE))
        sample = min(self._study.sample or len(self._made), len(self._made))
        settings = self._study.settings(self._made) | {"sample": sample}
        return Report(experiment, settings, tables, charts)


def hard(context: Context) -> Report:
    """Retrieval on the hard composites."""
    made = context.composites(hard_composites, _HARD_QUERIES)
    # Methods on raw counts ask whether the query fits in an image, so they get it at the smallest
    # size that it can have there. At full size they would be no more than l1 and the other EMD.
    methods = _methods(context, query_area=HARD_SCALES[0] ** 2)
    methods.append(by_intersection("count intersection, full size"))
    table, chart = _Collection(context, made, methods, "").retrieval("Hard composites")
    return Report("hard", context.settings(made), [table], [chart])
