"""The earth mover's distance, solved by POT with CIE94 as the ground distance."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._api.color import delta_e
from colorhist._support.batch import map_images
from colorhist.errors import ArgumentError, MissingExtraError

# The solver's time grows with about the cube of this, and cannot be interrupted.
MAX_BINS = 4096
# How many ground distances are computed in one call: those of about a hundred pairs of photos.
_COSTS_AT_ONCE = 1 << 16
_MAX_ITERATIONS = 10**9

Floats: TypeAlias = NDArray[np.float64]


class _Bins(NamedTuple):
    """A histogram without its empty bins."""

    lab: Floats
    shares: Floats
    mass: float


def _filled_bins(histogram: _core.Histogram, partial: bool) -> _Bins:
    shares = histogram.shares()
    filled = shares > 0
    if not 0 < np.count_nonzero(filled) <= MAX_BINS:
        raise ArgumentError(f"metric: emd needs from 1 to {MAX_BINS} bins with weight; use 'wc'")
    return _Bins(histogram.lab()[filled], shares[filled], histogram.total() if partial else 1.0)


def _balanced(a: _Bins, b: _Bins, costs: Floats) -> tuple[Floats, Floats, Floats]:
    """Supply, demand and costs with equal totals, in which the lighter side moves a mass of 1."""
    if a.mass == b.mass:
        return a.shares, b.shares, costs
    if a.mass > b.mass:
        a, b, costs = b, a, costs.T
    # No bin can take more than all there is, and the cap keeps the solver's numbers near 1.
    demand = np.minimum(b.shares * b.mass, a.mass) / a.mass
    # What the heavier side has to spare comes from nowhere, at no cost.
    padded = np.zeros((len(costs) + 1, len(demand)))
    padded[:-1] = costs
    return np.append(a.shares, max(demand.sum() - 1, 0)), demand, padded


def emd_matrix(
    rows: Sequence[_core.Histogram],
    columns: Sequence[_core.Histogram] | None,
    *,
    partial: bool,
    threads: int,
) -> Floats:
    """The distance from each row to each column, or between the rows if `columns` is None."""
    try:
        import ot
    except ImportError as error:
        raise MissingExtraError.for_extra("The earth mover's distance", "eval") from error

    sources = [_filled_bins(histogram, partial) for histogram in rows]
    targets = sources if columns is None else [_filled_bins(other, partial) for other in columns]
    distances = np.zeros((len(sources), len(targets)))
    starts = np.cumsum([0, *(len(target.lab) for target in targets)])
    colors = np.concatenate([np.empty((0, 3)), *(target.lab for target in targets)])

    def runs() -> Iterator[tuple[int, int, int]]:
        for i, source in enumerate(sources):
            first = i + 1 if columns is None else 0
            while first < len(targets):
                reach = starts[first] + _COSTS_AT_ONCE / len(source.lab)
                end = min(int(starts.searchsorted(reach)), len(targets))
                yield i, first, end
                first = end

    def fill(run: tuple[int, int, int]) -> None:
        i, first, end = run
        costs = delta_e(colors[starts[first] : starts[end], None], sources[i].lab)
        for j, block in enumerate(np.split(costs, starts[first + 1 : end] - starts[first]), first):
            problem = _balanced(targets[j], sources[i], block)
            _, log = ot.emd(
                *problem, _MAX_ITERATIONS, log=True, center_dual=False, check_marginals=False
            )
            distances[i, j] = log["cost"]

    for _ in map_images(fill, runs(), threads=threads):
        pass
    return distances + distances.T if columns is None else distances
