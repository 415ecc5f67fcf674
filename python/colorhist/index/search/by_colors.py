"""Search for images that are made of typed colors, each in about its amount."""

import math
from collections.abc import Sequence

from colorhist import _core
from colorhist._api.vocabulary import Rgb, name_or_value
from colorhist._descriptor import SegmentView
from colorhist._histogram import Histogram
from colorhist._support.arguments import flag, real, thread_count
from colorhist.errors import ArgumentError
from colorhist.index.search.containing import ColorShares, given_colors, with_shares
from colorhist.index.search.matches import Allowed, Matches, limits, native_segments

# A hit's shares count the pixels that add much to its score.
_SHARE_TOLERANCE = 15.0


def amounts_in(histogram: Histogram) -> dict[str, float]:
    """The colors that a histogram has some of, as a query."""
    amounts: dict[str, float] = {}
    for color, weight in zip(histogram.hex, histogram.weights.tolist(), strict=True):
        if weight:
            amounts[color] = amounts.get(color, 0) + weight
    return amounts


def search_colors(
    segments: Sequence[SegmentView],
    colors: ColorShares,
    *,
    subject: bool = False,
    k: int = 10,
    min_score: float | None = None,
    allowed: Allowed = None,
    exact: bool = False,
    threads: int | None = None,
) -> Matches:
    """The rows that have all the colors: a dict gives amounts on any scale, a list equal parts.

    `exact` measures rows that their bounds show to rank too low, which changes no result.
    """
    given = given_colors(colors, "colors", 1)
    amounts: dict[str | Rgb, float] = {}
    for color, number in given:
        amount, key = real(number, f"the amount of {color!r}"), name_or_value(color)
        if not 0 <= amount < math.inf:
            raise ArgumentError(f"the amount of {color!r} must be 0 or more, not {amount:g}")
        amounts[key] = amounts.get(key, 0) + amount
    query = _core.ContainingQuery(
        [*amounts.items()], [], _SHARE_TOLERANCE, flag(subject, "subject")
    )
    found = _core.search_colors(
        native_segments(segments, allowed),
        query,
        *limits(k, min_score),
        exact,
        thread_count(threads),
    )
    return with_shares(found, given, amounts)
