"""How alike histograms, or descriptors, are."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._api.emd import emd_matrix
from colorhist._descriptor import Descriptor
from colorhist._histogram import Histogram, unwrap, unwrap_all
from colorhist._support.arguments import choice, listed, real, thread_count, wrong_type
from colorhist.errors import ArgumentError, ArgumentTypeError

Item = TypeVar("Item", Histogram, Descriptor)

Metric: TypeAlias = Literal["wc", "l1", "l2", "jensen", "emd", "partial_emd"]
METRICS: tuple[str, ...] = get_args(Metric)
_EMDS = ("emd", "partial_emd")


def are_descriptors(arguments: Mapping[str, Sequence[object]]) -> bool:
    """Whether the items of the named arguments are all Descriptors, and not all Histograms."""
    found = set()
    for name, items in arguments.items():
        for kind, item in dict(zip(map(type, items), items, strict=True)).items():
            if not issubclass(kind, Histogram | Descriptor):
                raise wrong_type(name, "a Histogram or a Descriptor", item)
            found.add(issubclass(kind, Descriptor))
    if len(found) > 1:
        raise ArgumentTypeError(
            f"{' and '.join(arguments)} must be of one kind, not Histograms and Descriptors; "
            "to compare colors alone, pass a Descriptor's .histogram"
        )
    return True in found


def natives(items: Sequence[Any]) -> list[_core.Descriptor]:
    """The core's form of items that `are_descriptors`."""
    return [item._described for item in items]


def _histograms(a: Any, b: Any) -> tuple[_core.Histogram, _core.Histogram]:
    if not (isinstance(a, Histogram) and isinstance(b, Histogram)):
        are_descriptors({"a": [a], "b": [b]})
    return unwrap(a, "a"), unwrap(b, "b")


def _check_fixed(metric: str, radius: float) -> None:
    if metric != "wc" or real(radius, "radius") != 10:
        raise ArgumentError(
            "Descriptors have one measure: for another metric or radius, pass their .histogram"
        )


def similarity(a: Item, b: Item, *, radius: float = 10.0) -> float:
    """Weighted correlation: 1 for equal color distributions, 0 for those with nothing in common.

    Bins count as spheres of `radius` CIE94 units, so the histograms need not share any. Two
    Descriptors get the score of `Index.search`, which also counts texture.
    """
    try:
        return _core.similarity(a._native, b._native, radius)  # type: ignore[attr-defined]
    except (AttributeError, TypeError):
        # The checks would take as long as the comparison, so they run only to name a fault.
        pass
    if isinstance(a, Descriptor) and isinstance(b, Descriptor):
        _check_fixed("wc", radius)
        return _core.descriptor_similarity(a._described, b._described)
    return _core.similarity(*_histograms(a, b), real(radius, "radius"))


def distance(a: Item, b: Item, *, metric: Metric = "wc", radius: float = 10) -> float:
    """How far apart two histograms or descriptors are: 0 for equal ones.

    - "wc": 1 minus `similarity` at `radius`.
    - "l1", "l2", "jensen": bin by bin on shares; both sides need the same fixed binning.
    - "emd": the least mean CIE94 distance that moves one's shares onto the other's.
    - "partial_emd": the same on raw weights, moving only the smaller total.

    The last two need the `eval` extra. Descriptors take only "wc".
    """
    choice(metric, "metric", METRICS)
    if isinstance(a, Descriptor) and isinstance(b, Descriptor):
        _check_fixed(metric, radius)
        return 1 - similarity(a, b)
    first, second = _histograms(a, b)
    if metric in _EMDS:
        return float(emd_matrix([first], [second], partial=metric != "emd", threads=1)[0, 0])
    return _core.distance(first, second, _core.Metric[metric], real(radius, "radius"))


def pairwise_distances(
    histograms: Iterable[Item],
    others: Iterable[Item] | None = None,
    *,
    metric: Metric = "wc",
    radius: float = 10,
    threads: int | None = None,
) -> NDArray[np.float64]:
    """The `distance` from each item (rows) to each of `others`, or to each other."""
    choice(metric, "metric", METRICS)
    left: list[Any] = listed(histograms, "histograms", "histograms or descriptors")
    right: list[Any] = (
        [] if others is None else listed(others, "others", "histograms or descriptors")
    )
    workers = thread_count(threads)
    if are_descriptors({"each of histograms": left, "each of others": right}):
        _check_fixed(metric, radius)
        targets = None if others is None else natives(right)
        return _core.descriptor_distances(natives(left), targets, workers)
    rows = unwrap_all(left, "histograms")
    columns = None if others is None else unwrap_all(right, "others")
    if metric in _EMDS:
        return emd_matrix(rows, columns, partial=metric != "emd", threads=workers)
    return _core.pairwise_distances(
        rows, columns, _core.Metric[metric], real(radius, "radius"), workers
    )
