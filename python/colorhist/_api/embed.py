"""Histograms as vectors, for faiss, pgvector and the like."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._descriptor import Descriptor
from colorhist._histogram import Histogram, unwrap_all
from colorhist._support.arguments import integer, listed, thread_count
from colorhist.errors import ArgumentTypeError


def embed(
    histograms: Iterable[Histogram], *, dim: int = 256, threads: int | None = None
) -> NDArray[np.float32]:
    """A row of `dim` values (8 to 1024) for each histogram. Dot products approximate `similarity`.

    A row depends only on its histogram and `dim`, so rows made at different times, on different
    platforms or by different releases can be compared. Do not normalize them. Values past the
    first 512 are 0.
    """
    items = listed(histograms, "histograms", "histograms")
    if any(isinstance(item, Descriptor) for item in items):
        raise ArgumentTypeError("histograms must be Histograms; of a Descriptor, pass .histogram")
    size = integer(dim, "dim", low=8, high=1024)
    return _core.embed(unwrap_all(items, "histograms"), size, thread_count(threads))
