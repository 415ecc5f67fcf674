"""Conditions on the shares of colors, and search for the images that meet them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._api.color import ColorLike
from colorhist._api.vocabulary import Rgb, default_share, name_or_value
from colorhist._descriptor import SegmentView
from colorhist._support.arguments import flag, listed, real, thread_count
from colorhist.errors import ArgumentError
from colorhist.index.search.matches import Allowed, Mask, Matches, limits, native_segments

ColorShares: TypeAlias = Mapping[Any, float] | Iterable[ColorLike] | ColorLike
"""Colors and their shares from 0 to 1. A color without one stands for 1%, or 15% of a subject."""


def given_colors(colors: Any, name: str, default: float) -> list[tuple[str | Rgb, Any]]:
    """Each color of a mapping, a list or a lone color, with its number. Values become tuples."""
    if isinstance(colors, Mapping):
        pairs = list(colors.items())
    else:
        items = [colors] if isinstance(colors, str) else listed(colors, name, "colors")
        is_one_color = items and all(isinstance(item, int | np.integer) for item in items)
        pairs = [(color, default) for color in ([items] if is_one_color else items)]
    return [(color if isinstance(color, str) else name_or_value(color), n) for color, n in pairs]


def with_shares(
    found: tuple[Any, NDArray[np.float64]],
    given: Iterable[tuple[str | Rgb, Any]],
    measured: Iterable[str | Rgb],
) -> Matches:
    """The core's matches, with the shares of the colors it `measured` under their given names."""
    matches, shares = found
    columns = {key: column for column, key in enumerate(measured)}
    named = {color: shares[columns[name_or_value(color)] :: len(columns)] for color, _ in given}
    return Matches(*matches)._replace(shares=named)


def _shares(given: Iterable[tuple[str | Rgb, Any]], name: str) -> dict[str | Rgb, float]:
    shares: dict[str | Rgb, float] = {}
    for color, number in given:
        share = real(number, f"the share of {color!r} in {name}")
        if not 0 <= share <= 1:
            raise ArgumentError(
                f"the share of {color!r} in {name} must be from 0 to 1 (0.05 for 5%), not {share:g}"
            )
        if shares.setdefault(name_or_value(color), share) != share:
            raise ArgumentError(f"{name} gives two different shares for {color!r}")
    return shares


def _optional_shares(
    colors: ColorShares | None, name: str, subject: bool
) -> dict[str | Rgb, float]:
    given = given_colors(() if colors is None else colors, name, default_share(subject))
    return _shares(given, name)


def _query(
    least: dict[str | Rgb, float], most: dict[str | Rgb, float], tolerance: float, subject: bool
) -> _core.ContainingQuery:
    return _core.ContainingQuery(
        [*least.items()], [*most.items()], real(tolerance, "tolerance"), flag(subject, "subject")
    )


def meeting(
    segments: Sequence[SegmentView],
    allowed: Allowed,
    containing: ColorShares | None,
    exclude: ColorShares | None = None,
    tolerance: float = 10.0,
    subject: bool = False,
    threads: int | None = None,
) -> list[Mask | None]:
    """For each segment, which allowed rows meet the conditions. With none, that is `allowed`."""
    least = _optional_shares(containing, "containing", subject)
    most = _optional_shares(exclude, "exclude", subject)
    if not least and not most:
        return [None] * len(segments) if allowed is None else list(allowed)
    query, rows = _query(least, most, tolerance, subject), native_segments(segments, allowed)
    return [*_core.select_containing(rows, query, thread_count(threads))]


def count_containing(
    segments: Sequence[SegmentView],
    allowed: Allowed,
    conditions: Iterable[ColorShares],
    tolerance: float = 10.0,
    subject: bool = False,
    threads: int | None = None,
) -> list[int]:
    """For each of the conditions, how many allowed rows have at least its shares."""
    queries = [
        _query(_optional_shares(least, "colors", subject), {}, tolerance, subject)
        for least in conditions
    ]
    return _core.count_containing(
        native_segments(segments, allowed), queries, thread_count(threads)
    )


def search_containing(
    segments: Sequence[SegmentView],
    colors: ColorShares,
    *,
    exclude: ColorShares | None = None,
    tolerance: float = 10.0,
    subject: bool = False,
    k: int = 10,
    min_score: float | None = None,
    allowed: Allowed = None,
    exact: bool = False,
    threads: int | None = None,
) -> Matches:
    """The rows with at least the shares of `colors` and at most those of `exclude`, most first.

    `exact` measures rows that their bounds show to rank too low, which changes no result.
    """
    given = given_colors(colors, "colors", default_share(subject))
    least = _shares(given, "colors")
    query = _query(least, _optional_shares(exclude, "exclude", subject), tolerance, subject)
    found = _core.search_containing(
        native_segments(segments, allowed),
        query,
        *limits(k, min_score),
        exact,
        thread_count(threads),
    )
    return with_shares(found, given, least)
