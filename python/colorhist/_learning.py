"""Classifying and clustering histograms."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._arguments import integer, listed, thread_count, wrong_type
from colorhist._compare import Metric, pairwise_distances
from colorhist._histogram import Histogram, unwrap_all, wrap
from colorhist.errors import ArgumentError

Label = TypeVar("Label", bound=Hashable)

# How many distances `classify` holds at a time.
_BLOCK = 1 << 23


def vote(distances: NDArray[np.float64], labels: list[Label], k: int) -> Label:
    """The label that `classify` gives a query at these distances from the examples."""
    k = min(k, len(labels))
    close = np.flatnonzero(distances <= np.partition(distances, k - 1)[k - 1])
    nearest = close[np.argsort(distances[close], kind="stable")[:k]]
    # Among equal counts, most_common keeps the order in which the labels were first seen.
    return Counter(labels[i] for i in nearest).most_common(1)[0][0]


def classify(
    queries: Iterable[Histogram],
    examples: Iterable[Histogram],
    labels: Iterable[Label],
    *,
    k: int = 5,
    metric: Metric = "wc",
    threads: int | None = None,
) -> list[Label]:
    """For each query, the most common label among its `k` nearest examples.

    Of labels with equal votes, the one with the nearest example wins. Of examples at equal
    distances, the earlier counts as nearer. With fewer than `k` examples, all of them vote.
    """
    k = integer(k, "k", low=1)
    asked = listed(queries, "queries", "histograms")
    known = listed(examples, "examples", "histograms")
    names = listed(labels, "labels", "labels")
    if not known or len(names) != len(known):
        raise ArgumentError(
            "examples must not be empty, and labels must have one label for each; "
            f"got {len(known)} examples and {len(names)} labels"
        )
    for name in names:
        if not isinstance(name, Hashable):
            raise wrong_type("each of labels", "hashable", name)
    unwrap_all(asked, "queries")
    unwrap_all(known, "examples")
    step = max(_BLOCK // len(known), 16)
    return [
        vote(row, names, k)
        for start in range(0, len(asked), step)
        for row in pairwise_distances(
            asked[start : start + step], known, metric=metric, threads=threads
        )
    ]


@dataclass(frozen=True, eq=False)
class Clusters:
    """What `kmeans` found. No cluster is empty."""

    labels: NDArray[np.int32]
    """For each item, the number of its cluster."""
    centroids: list[Histogram]
    iterations: int


def kmeans(
    histograms: Iterable[Histogram],
    k: int,
    *,
    seed: int = 0,
    max_iterations: int = 50,
    threads: int | None = None,
) -> Clusters:
    """Groups histograms into `k` clusters by `similarity`, each around the `mean` of its members.

    The start is k-means++ from `seed`. Iteration stops once fewer than one item in a thousand
    changes cluster.
    """
    labels, centroids, iterations = _core.kmeans(
        unwrap_all(histograms, "histograms"),
        integer(k, "k", low=1),
        integer(seed, "seed", high=2**64 - 1),
        integer(max_iterations, "max_iterations", low=1),
        thread_count(threads),
    )
    return Clusters(labels, [wrap(centroid) for centroid in centroids], iterations)
