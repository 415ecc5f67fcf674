"""How good rankings are.

Every measure takes `scores`, with a row for each query and a column for each item (higher is
closer, so negate distances), and the items' `labels`. An item is relevant to a query with its
label. By default the queries are the items themselves, and each is left out of its own ranking.
`query_items` says which items the rows stand for, if not all. `query_labels` makes the rows
outside queries, with nothing left out. Queries that have no relevant item do not count.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from colorhist._learning import vote
from colorhist._support.arguments import integer, listed, number_array, wrong_type
from colorhist.errors import ArgumentError

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Labels: TypeAlias = Iterable[Hashable]
Ranking: TypeAlias = tuple[Floats, Ints, int]
"""The items' scores for one query, the numbers of their labels, and the number of its own."""

RECALLS = tuple(step / 20 for step in range(1, 21))


def label_numbers(labels: Labels, name: str, known: dict[Hashable, int]) -> Ints:
    """A number for each label. New labels are added to `known`."""
    try:
        numbers = [known.setdefault(label, len(known)) for label in listed(labels, name, "labels")]
    except TypeError:
        raise wrong_type(name, "a list of hashable labels", labels) from None
    return np.array(numbers, np.intp)


def rankings(
    scores: ArrayLike, labels: Labels, query_labels: Labels | None, query_items: ArrayLike | None
) -> Iterator[Ranking]:
    """Checks the arguments, and yields the ranking of each query that counts."""
    known: dict[Hashable, int] = {}
    classes = label_numbers(labels, "labels", known)
    everything = np.arange(len(classes))
    if query_labels is None:
        own = everything if query_items is None else number_array(query_items, "query_items")
        if own.ndim != 1 or own.dtype.kind not in "iu" or not np.isin(own, everything).all():
            raise ArgumentError(f"query_items must list positions below {len(classes)}")
        asked = classes[own]
    elif query_items is None:
        asked = label_numbers(query_labels, "query_labels", known)
        own = np.full(len(asked), -1)
    else:
        raise ArgumentError("pass query_labels or query_items, not both")
    matrix = number_array(scores, "scores")
    if matrix.shape != (len(asked), len(classes)):
        raise ArgumentError(
            f"scores must have shape {len(asked), len(classes)}, a row for each query and a "
            f"column for each item, not {matrix.shape}"
        )
    relevant = np.bincount(classes, minlength=len(known))[asked] - (own >= 0)
    if not relevant.any():
        raise ArgumentError("labels: no query has another item of its class")
    for query in np.flatnonzero(relevant):
        others = everything != own[query]
        row = matrix[query, others].astype(np.float64)
        if np.isnan(row).any():
            raise ArgumentError(f"scores must not be NaN, as in row {query}")
        yield row, classes[others], asked[query]


def _ties(row: Floats, relevant: NDArray[np.bool_]) -> tuple[Ints, Ints, Ints, Ints]:
    """Each relevant item's group of equal scores, best first.

    Gives the number of items ahead of the group and in it, then the same for relevant items.
    """
    ranked, wanted = np.sort(-row), np.sort(-row[relevant])
    ahead, found = ranked.searchsorted(wanted), wanted.searchsorted(wanted)
    size = ranked.searchsorted(wanted, "right") - ahead
    return ahead, size, found, wanted.searchsorted(wanted, "right") - found


def average_precisions(
    scores: ArrayLike,
    labels: Labels,
    *,
    query_labels: Labels | None = None,
    query_items: ArrayLike | None = None,
) -> Floats:
    """For each query that counts, the mean of the precisions at its relevant items.

    Equal scores give the exact mean over all their orders, so the order of the input cannot help.
    """
    results, harmonic = [], None
    for row, classes, own in rankings(scores, labels, query_labels, query_items):
        if harmonic is None:
            harmonic = np.append(0, np.cumsum(1 / np.arange(1, len(row) + 1)))
        ahead, size, found, hits = _ties(row, classes == own)
        # At place j of its group, an item has (j - 1) * density of the group's other hits ahead.
        density = (hits - 1) / np.maximum(size - 1, 1)
        inverse_rank = (harmonic[ahead + size] - harmonic[ahead]) / size
        results.append(np.mean(density + (found + 1 - density * (ahead + 1)) * inverse_rank))
    return np.minimum(results, 1.0)


def mean_average_precision(
    scores: ArrayLike,
    labels: Labels,
    *,
    query_labels: Labels | None = None,
    query_items: ArrayLike | None = None,
) -> float:
    """The mean of `average_precisions` (mAP), from 0 to 1."""
    each = average_precisions(scores, labels, query_labels=query_labels, query_items=query_items)
    return float(each.mean())


def precision_recall(
    scores: ArrayLike,
    labels: Labels,
    *,
    recalls: ArrayLike = RECALLS,
    query_labels: Labels | None = None,
    query_items: ArrayLike | None = None,
) -> Floats:
    """The mean precision on first reaching each of `recalls` (0.05, 0.1, ... 1), not interpolated.

    Among equal scores, a relevant item takes its mean rank over all their orders.
    """
    levels = number_array(recalls, "recalls")
    if not ((levels > 0) & (levels <= 1)).all():
        raise ArgumentError("recalls must be above 0 and at most 1")
    curves = []
    for row, classes, own in rankings(scores, labels, query_labels, query_items):
        ahead, size, found, hits = _ties(row, classes == own)
        count = np.arange(1, len(hits) + 1)
        precisions = count / (ahead + (count - found) * (size + 1) / (hits + 1))
        # In floating point, 0.55 of 100 is a little over 55.
        curves.append(precisions[np.ceil(levels * len(hits) * (1 - 1e-12)).astype(int) - 1])
    return np.asarray(np.mean(curves, axis=0))


def knn_accuracy(
    scores: ArrayLike,
    labels: Labels,
    *,
    k: int = 5,
    query_labels: Labels | None = None,
    query_items: ArrayLike | None = None,
) -> float:
    """The share of queries that their `k` nearest items label rightly, voting as in `classify`."""
    rows = rankings(scores, labels, query_labels, query_items)
    return float(knn_curve(rows, [integer(k, "k", low=1)])[0])


def knn_curve(rows: Iterable[Ranking], ks: Sequence[int]) -> Floats:
    """`knn_accuracy` for each of `ks`."""
    right = []
    for row, classes, own in rows:
        close = row >= np.sort(row)[-min(max(ks), len(row))]
        right.append([vote(-row[close], classes[close].tolist(), k) == own for k in ks])
    return np.asarray(np.mean(right, axis=0))


def spatial_precision(
    scores: ArrayLike,
    labels: Labels,
    *,
    k: int = 5,
    query_labels: Labels | None = None,
    query_items: ArrayLike | None = None,
) -> float:
    """Of the items no farther than a query's `k`-th relevant one, the mean share that is relevant.

    A query with fewer than `k` relevant items goes as far as its last.
    """
    rows = rankings(scores, labels, query_labels, query_items)
    return float(spatial_curve(rows, [integer(k, "k", low=1)])[0])


def spatial_curve(rows: Iterable[Ranking], ks: Sequence[int]) -> Floats:
    """`spatial_precision` for each of `ks`."""
    shares = []
    for row, classes, own in rows:
        ahead, size, found, hits = _ties(row, classes == own)
        shares.append(((found + hits) / (ahead + size))[np.minimum(ks, len(hits)) - 1])
    return np.asarray(np.mean(shares, axis=0))
