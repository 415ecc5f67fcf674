"""Search for images that hold given shares of given colors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from colorhist import _core
from colorhist._api.color import ColorLike, parse_color
from colorhist._descriptor import Segment
from colorhist._support.arguments import listed, real, thread_count
from colorhist.errors import ArgumentError
from colorhist.index.search.matches import Allowed, Matches, limits, native_segments

ColorShares: TypeAlias = Mapping[Any, float] | Iterable[ColorLike] | ColorLike
"""Colors and their shares from 0 to 1. A color without a share stands for 1%."""

_Color: TypeAlias = str | tuple[int, int, int]

DEFAULT_SHARE = 0.01


def _word_or_rgb(color: ColorLike) -> _Color:
    word = color.strip().lower().replace("grey", "gray") if isinstance(color, str) else ""
    return word if word in _core.COLOR_WORDS else parse_color(color)


def _conditions(colors: Any, name: str) -> list[tuple[_Color, float]]:
    if isinstance(colors, Mapping):
        pairs = list(colors.items())
    else:
        items = [colors] if isinstance(colors, str) else listed(colors, name, "colors")
        is_one_color = items and all(isinstance(item, int | np.integer) for item in items)
        pairs = [(color, DEFAULT_SHARE) for color in ([items] if is_one_color else items)]
    conditions: dict[_Color, float] = {}
    for color, given in pairs:
        share, key = real(given, f"the share of {color!r} in {name}"), _word_or_rgb(color)
        if not 0 <= share <= 1:
            raise ArgumentError(
                f"the share of {color!r} in {name} must be from 0 to 1 (0.05 for 5%), not {share:g}"
            )
        if conditions.setdefault(key, share) != share:
            raise ArgumentError(f"{name} gives two different shares for {color!r}")
    return list(conditions.items())


def search_containing(
    segments: Sequence[Segment],
    colors: ColorShares,
    *,
    exclude: ColorShares | None = None,
    tolerance: float = 10.0,
    k: int = 10,
    min_score: float | None = None,
    allowed: Allowed = None,
    threads: int | None = None,
) -> Matches:
    """The rows with at least the shares of `colors` and at most those of `exclude`, most first."""
    found = _core.search_containing(
        native_segments(segments, allowed),
        _conditions(colors, "colors"),
        _conditions(() if exclude is None else exclude, "exclude"),
        real(tolerance, "tolerance"),
        *limits(k, min_score),
        thread_count(threads),
    )
    return Matches(*found)
