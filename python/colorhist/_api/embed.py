"""Histograms and descriptors as vectors, for faiss, pgvector and the like."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._descriptor import Descriptor
from colorhist._histogram import Histogram, unwrap_all
from colorhist._support.arguments import integer, listed, thread_count
from colorhist.errors import ArgumentTypeError


def embed(
    histograms: Iterable[Histogram] | Iterable[Descriptor],
    *,
    dim: int = 256,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """A row of `dim` values (8 to 1024) for each histogram. Dot products approximate `similarity`.

    A row depends only on its histogram and `dim`, so rows made at different times, on different
    platforms or by different releases can be compared. Do not normalize them. Values past the
    first 512 are 0.

    Descriptors give rows of length 1, whose dot products rank as search by example does. Those can
    be compared while the descriptor's version stays the same. Values past the first 320 are 0.
    """
    items: list[Any] = listed(histograms, "histograms", "histograms or descriptors")
    size = integer(dim, "dim", low=8, high=1024)
    described = [item._described for item in items if isinstance(item, Descriptor)]
    if described:
        if len(described) < len(items):
            raise ArgumentTypeError("histograms must be of one kind; a Descriptor has a .histogram")
        return _core.embed_descriptors(described, size, thread_count(threads))
    return _core.embed(unwrap_all(items, "histograms"), size, thread_count(threads))
