"""How good clusters are, and the experiment that clusters composites."""

from functools import partial
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from colorhist._api.compare import Metric, pairwise_distances
from colorhist._api.extract import histogram
from colorhist._binning import Binning, Clustered
from colorhist._histogram import Histogram, merge
from colorhist._learning import kmeans
from colorhist._support.arguments import number_array
from colorhist.errors import ArgumentError
from colorhist.evaluation.composites import SCALES, Composites, original_composites
from colorhist.evaluation.context import Context
from colorhist.evaluation.ranking import Labels, label_numbers
from colorhist.evaluation.report import Cell, Chart, Report, Table, points

_CLASSES = 20
_KS = range(5, 41, 5)
_STARTS = 5
_SEED_TRIALS = 12
_MAX_ITERATIONS = 50
_BASELINE = "clustered + l2"
_METHODS: dict[str, Metric] = {
    _BASELINE: "l2",
    "clustered + jensen": "jensen",
    "adaptive + wc": "wc",
}
_MEASURES = ("spread", "spread of lengths", "homogeneity")


def cluster_homogeneity(clusters: Labels, labels: Labels) -> float:
    """The share of a cluster's items that have its most common label, averaged over clusters."""
    rows, columns = label_numbers(clusters, "clusters", {}), label_numbers(labels, "labels", {})
    if not len(rows) or len(rows) != len(columns):
        raise ArgumentError("clusters and labels must have one entry for each item, and some items")
    pairs, counts = np.unique([rows, columns], axis=1, return_counts=True)
    majority = np.zeros(rows.max() + 1)
    np.maximum.at(majority, pairs[0], counts)
    return float(np.mean(majority / np.bincount(rows)))


def cluster_spread(clusters: ArrayLike, to_centroid: ArrayLike, between: ArrayLike) -> float:
    """Members' mean distance to their centroid, over its distance to the nearest other centroid.

    The result is the mean over the clusters that have members; lower is tighter, and it is infinite
    if two centroids coincide. `clusters` numbers each item's cluster from 0, `to_centroid` is each
    item's distance to its own centroid, and `between` the matrix of distances between centroids.
    """
    numbers, near = number_array(clusters, "clusters"), number_array(to_centroid, "to_centroid")
    gaps = number_array(between, "between").astype(float)
    if gaps.ndim != 2 or not 2 <= len(gaps) == gaps.shape[1]:
        raise ArgumentError("between must be a square matrix for at least two centroids")
    if numbers.dtype.kind not in "iu" or not np.isin(numbers, range(len(gaps))).all():
        raise ArgumentError(f"clusters must hold integers from 0 to {len(gaps) - 1}")
    if near.shape != numbers.shape or not near.size:
        raise ArgumentError("to_centroid must have one distance for each item of clusters")
    np.fill_diagonal(gaps, np.inf)
    nearest = {number: gaps[number].min() for number in np.unique(numbers)}
    ratios = [near[numbers == n].mean() / gap if gap > 0 else np.inf for n, gap in nearest.items()]
    return float(np.mean(ratios))


def _fixed_kmeans(
    items: list[Histogram], k: int, seed: int, metric: Metric
) -> tuple[NDArray[np.integer], list[Histogram]]:
    """The published baseline: k-means on fixed bins with the Euclidean mean.

    To be a fair match for `kmeans`, it has the same greedy k-means++ start and leaves no cluster
    empty. The items' totals are equal, so their merge has their mean shares.
    """
    measure = partial(pairwise_distances, items, metric=metric, threads=1)
    random = np.random.default_rng(seed)
    centroids = [items[random.integers(len(items))]]
    costs = measure(centroids)[:, 0] ** 2
    while len(centroids) < k:
        odds = costs / costs.sum() if costs.any() else None
        candidates = [items[i] for i in random.choice(len(items), _SEED_TRIALS, p=odds)]
        trials = np.minimum(costs[:, None], measure(candidates) ** 2)
        best = trials.sum(axis=0).argmin()
        centroids.append(candidates[best])
        costs = trials[:, best]
    labels = np.full(len(items), -1)
    for _ in range(_MAX_ITERATIONS):
        distances = measure(centroids)
        before, labels = labels, distances.argmin(axis=1)
        for empty in np.setdiff1d(range(k), labels):
            can_leave = np.bincount(labels)[labels] > 1
            labels[np.where(can_leave, distances.min(axis=1), -1).argmax()] = empty
        if np.array_equal(labels, before):
            break
        centroids = [merge(items[i] for i in np.flatnonzero(labels == n)) for n in range(k)]
    return labels, centroids


def _trial(
    items: list[Histogram], classes: Labels, metric: Metric, start: tuple[int, int]
) -> list[float]:
    """The _MEASURES of one run of k-means from a (k, seed)."""
    k, seed = start
    labels: NDArray[np.integer]
    if metric == "wc":
        found = kmeans(items, k, seed=seed, max_iterations=_MAX_ITERATIONS, threads=1)
        labels, centroids = found.labels, found.centroids
    else:
        labels, centroids = _fixed_kmeans(items, k, seed, metric)
    near = pairwise_distances(items, centroids, metric=metric, threads=1)[range(len(items)), labels]
    between = pairwise_distances(centroids, metric=metric, threads=1)
    # Jensen and 1 - s grow like squared lengths, which alone changes a ratio of distances.
    power = 1 if metric == "l2" else 0.5
    return [
        cluster_spread(labels, near, between),
        cluster_spread(labels, near**power, between**power),
        cluster_homogeneity(labels, classes),
    ]


def _histograms(context: Context, made: Composites, binning: Binning) -> list[Histogram]:
    return context.map(
        "Histograms", lambda i: histogram(made[i], binning=binning, threads=1), range(len(made))
    )


def clustering(context: Context) -> Report:
    """Clusters composites by each method, for each k, and averages over several starts."""
    classes = context.queries or _CLASSES
    ks = [k for k in _KS if k < classes * context.hosts]
    if not ks:
        raise ArgumentError(f"clustering needs queries × hosts to be more than {_KS[0]}")
    composites = context.composites(original_composites, _CLASSES)
    seeds = np.random.default_rng(context.seed).integers(2**63, size=_STARTS).tolist()
    found = {}
    for size, scale in SCALES.items():
        made = composites.at_scale(scale)
        fixed, adaptive = (_histograms(context, made, b) for b in (Clustered(), context.adaptive))
        for name, metric in _METHODS.items():
            trial = partial(_trial, adaptive if metric == "wc" else fixed, made.labels, metric)
            runs = context.map(f"Clustering at {size}, {name}", trial, list(product(ks, seeds)))
            means = np.reshape(runs, (len(ks), _STARTS, -1)).mean(axis=1)
            for measure, values in zip(_MEASURES, means.T, strict=True):
                found[measure, size, name] = [p for p in points(ks, values) if np.isfinite(p[1])]

    tables, charts = [], []
    for measure in _MEASURES:
        rows: list[dict[str, Cell]] = []
        for size in SCALES:
            series = {name: found[measure, size, name] for name in _METHODS}
            charts.append(Chart(f"Scale {size}", "k", measure, series, baseline=_BASELINE))
            rows += [
                {"scale": size, "method": name} | {f"k={k:g}": value for k, value in curve}
                for name, curve in series.items()
            ]
        tables.append(Table(measure.capitalize(), rows))
    return Report("clustering", context.settings(composites) | {"starts": _STARTS}, tables, charts)
