"""The earth mover's distance, solved by POT with CIE94 as the ground distance."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._batch import map_images
from colorhist._color import delta_e
from colorhist.errors import ArgumentError, MissingExtraError

# The solver's time grows with about the cube of this, and cannot be interrupted.
MAX_BINS = 4096

Floats: TypeAlias = NDArray[np.float64]


def _filled_bins(histogram: _core.Histogram, partial: bool) -> tuple[Floats, Floats]:
    weights = histogram.weights() if partial else histogram.shares()
    filled = weights > 0
    if not 0 < np.count_nonzero(filled) <= MAX_BINS:
        raise ArgumentError(f"metric: emd needs from 1 to {MAX_BINS} bins with weight; use 'wc'")
    return histogram.lab()[filled], weights[filled]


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

    def solve(source: tuple[Floats, Floats], target: tuple[Floats, Floats]) -> float:
        small, large = sorted((source, target), key=lambda bins: float(bins[1].sum()))
        costs = delta_e(small[0][:, None], large[0])
        supply, demand = small[1] / small[1].sum(), large[1] / small[1].sum()
        if partial:
            # What the larger side has to spare comes from nowhere, at no cost.
            supply = np.append(supply, max(demand.sum() - 1, 0))
            costs = np.vstack([costs, np.zeros(len(demand))])
        plan = ot.emd(
            supply, demand, costs, numItermax=10**8, center_dual=False, check_marginals=False
        )
        return float(np.vdot(plan, costs))

    sources = [_filled_bins(histogram, partial) for histogram in rows]
    targets = sources if columns is None else [_filled_bins(other, partial) for other in columns]
    distances = np.zeros((len(sources), len(targets)))

    def fill_row(i: int) -> None:
        for j in range(i + 1 if columns is None else 0, len(targets)):
            distances[i, j] = solve(sources[i], targets[j])

    for _ in map_images(fill_row, range(len(sources)), threads=threads):
        pass
    return distances + distances.T if columns is None else distances
