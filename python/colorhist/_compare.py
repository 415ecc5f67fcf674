"""How alike histograms are."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._arguments import choice, real, thread_count
from colorhist._emd import emd_matrix
from colorhist._histogram import Histogram, unwrap, unwrap_all

# Those of the core come first, in the order of its enumeration.
Metric: TypeAlias = Literal["wc", "l1", "l2", "jensen", "emd", "partial_emd"]
METRICS: tuple[str, ...] = get_args(Metric)
_FIRST_EMD = METRICS.index("emd")


def similarity(a: Histogram, b: Histogram, *, radius: float = 10) -> float:
    """Weighted correlation: 1 for equal color distributions, 0 for those with nothing in common.

    Bins count as spheres of `radius` CIE94 units, so the histograms need not share any.
    """
    try:
        return _core.similarity(a._native, b._native, radius)
    except (AttributeError, TypeError):
        # The checks would take as long as the comparison, so they run only to name a fault.
        pass
    return _core.similarity(unwrap(a, "a"), unwrap(b, "b"), real(radius, "radius"))


def distance(a: Histogram, b: Histogram, *, metric: Metric = "wc", radius: float = 10) -> float:
    """How far apart two histograms are: 0 for equal ones.

    - "wc": 1 minus `similarity` at `radius`.
    - "l1", "l2", "jensen": bin by bin on shares; both sides need the same fixed binning.
    - "emd": the least mean CIE94 distance that moves one's shares onto the other's.
    - "partial_emd": the same on raw weights, moving only the smaller total.

    The last two need the `eval` extra.
    """
    number = choice(metric, "metric", METRICS)
    first, second = unwrap(a, "a"), unwrap(b, "b")
    if number >= _FIRST_EMD:
        return float(emd_matrix([first], [second], partial=metric != "emd", threads=1)[0, 0])
    return _core.distance(first, second, number, real(radius, "radius"))


def pairwise_distances(
    histograms: Iterable[Histogram],
    others: Iterable[Histogram] | None = None,
    *,
    metric: Metric = "wc",
    radius: float = 10,
    threads: int | None = None,
) -> NDArray[np.float64]:
    """The `distance` from each histogram (rows) to each of `others`, or to each other."""
    number = choice(metric, "metric", METRICS)
    rows = unwrap_all(histograms, "histograms")
    columns = None if others is None else unwrap_all(others, "others")
    workers = thread_count(threads)
    if number >= _FIRST_EMD:
        return emd_matrix(rows, columns, partial=metric != "emd", threads=workers)
    return _core.pairwise_distances(rows, columns, number, real(radius, "radius"), workers)
