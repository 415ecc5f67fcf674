"""Classifying and clustering histograms or descriptors."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._api.compare import Item, Metric, are_descriptors, natives, pairwise_distances
from colorhist._descriptor import wrap_descriptor
from colorhist._histogram import unwrap_all, wrap
from colorhist._support.arguments import integer, listed, thread_count, wrong_type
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
    votes: Counter[Label] = Counter(labels[i] for i in nearest)
    return votes.most_common(1)[0][0]


def classify(
    queries: Iterable[Item],
    examples: Iterable[Item],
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
    asked = listed(queries, "queries", "histograms or descriptors")
    known = listed(examples, "examples", "histograms or descriptors")
    names = listed(labels, "labels", "labels")
    if not known or len(names) != len(known):
        raise ArgumentError(
            "examples must not be empty, and labels must have one label for each; "
            f"got {len(known)} examples and {len(names)} labels"
        )
    for name in names:
        if not isinstance(name, Hashable):
            raise wrong_type("each of labels", "hashable", name)
    are_descriptors({"each of queries": asked, "each of examples": known})
    step = max(_BLOCK // len(known), 16)
    return [
        vote(row, names, k)
        for start in range(0, len(asked), step)
        for row in pairwise_distances(
            asked[start : start + step], known, metric=metric, threads=threads
        )
    ]


@dataclass(frozen=True, eq=False)
class Clusters(Generic[Item]):
    """What `kmeans` found. No cluster is empty."""

    labels: NDArray[np.int32]
    """For each item, the number of its cluster."""
    centroids: list[Item]
    iterations: int


def kmeans(
    histograms: Iterable[Item],
    k: int,
    *,
    seed: int = 0,
    max_iterations: int = 50,
    threads: int | None = None,
) -> Clusters[Item]:
    """Groups histograms or descriptors into `k` clusters by `similarity`, each around its mean.

    The start is k-means++ from `seed`. Iteration stops once fewer than one item in a thousand
    changes cluster.
    """
    items: list[Any] = listed(histograms, "histograms", "histograms or descriptors")
    options = (
        integer(k, "k", low=1),
        integer(seed, "seed", high=2**64 - 1),
        integer(max_iterations, "max_iterations", low=1),
        thread_count(threads),
    )
    centroids: list[Any]
    if are_descriptors({"each of histograms": items}):
        labels, looks, iterations = _core.descriptor_kmeans(natives(items), *options)
        centroids = [wrap_descriptor(look) for look in looks]
    else:
        labels, means, iterations = _core.kmeans(unwrap_all(items, "histograms"), *options)
        centroids = [wrap(mean) for mean in means]
    return Clusters(labels, centroids, iterations)
