"""Colors as people name and type them, for every search and filter."""

import math
import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from colorhist import _core
from colorhist._api.color import ColorLike, parse_color
from colorhist._support.arguments import flag
from colorhist.errors import ArgumentError

Rgb: TypeAlias = tuple[int, int, int]

# A subject's shares are chances, and most words have a few percent of one whatever its color.
_SOME_OF_IMAGE, _SOME_OF_SUBJECT = 0.01, 0.15

# The commas inside rgb(1, 2, 3) separate nothing.
COMMA = re.compile(r",(?![^()]*\))")


def default_share(subject: bool) -> float:
    """What a color without a share stands for in a condition."""
    return _SOME_OF_SUBJECT if flag(subject, "subject") else _SOME_OF_IMAGE


def color_names() -> list[str]:
    """The basic words, the everyday names, and the other CSS names."""
    return _core.color_names()


def fine_names(lab: ArrayLike) -> list[str]:
    """An everyday name, such as "navy" or "light blue", for each Lab color of shape (n, 3)."""
    return _core.fine_names(np.reshape(lab, (-1, 3)).tolist())


def name_or_value(color: ColorLike) -> str | Rgb:
    """A name that the core knows, in one spelling, or else the value that `color` writes out."""
    if not isinstance(color, str):
        return parse_color(color)
    name = " ".join(color.lower().split()).replace("grey", "gray")
    if name.isascii() and _core.typical_color(name):
        return name
    try:
        return parse_color(color)
    except ArgumentError:
        raise ArgumentError(
            f"color {color!r} is not understood; {_suggestion(name)}use a name such as 'navy' or "
            "'dark green', or a value such as '#c00' or 'rgb(204, 0, 0)'"
        ) from None


def _suggestion(name: str) -> str:
    from difflib import get_close_matches

    if COMMA.search(name):
        return "give several colors as a list, and for each "
    names = color_names()
    *modifiers, last = name[:100].split(" ")
    names += [" ".join([*modifiers, known]) for known in get_close_matches(last, names)]
    known = [other for other in names if other.isascii() and _core.typical_color(other)]
    close = get_close_matches(name[:100], known, n=1)
    return f"did you mean {close[0]!r}? Otherwise " if close else ""


def typical_color(color: ColorLike) -> Rgb:
    """The color to show for a name or a value."""
    key = name_or_value(color)
    return parse_color(_core.typical_color(key) or key) if isinstance(key, str) else key


def split_list(texts: Sequence[str]) -> list[str]:
    """The items of lists with commas."""
    items = [item.strip() for text in texts for item in COMMA.split(text) if item.strip()]
    if not items:
        raise ArgumentError("no color is given; put a list with # in it in quotes")
    return items


def _entries(texts: Sequence[str]) -> list[tuple[str, float | None, bool]]:
    """Each color of "navy:70,gold:30%,red", its number, and whether that has a percent sign."""
    entries: list[tuple[str, float | None, bool]] = []
    for item in split_list(texts):
        color, colon, amount = (part.strip() for part in item.partition(":"))
        name_or_value(color)
        try:
            number = float(amount.removesuffix("%")) if colon else None
        except ValueError:
            number = math.nan
        if number is not None and not 0 <= number < math.inf:
            raise ArgumentError(f"{item!r} needs a number from 0 up after its colon")
        entries.append((color, number, amount.endswith("%")))
    return entries


def parse_amounts(texts: Sequence[str]) -> dict[str, float]:
    """The amounts in "navy:70,gold:30", on any scale, or equal parts for "navy,gold"."""
    entries = _entries(texts)
    if len({number is None for _, number, _ in entries}) > 1:
        raise ArgumentError("give every color an amount, as in 'navy:70,gold:30', or none")
    if any(signed for *_, signed in entries) and any(n and n < 1 and not s for _, n, s in entries):
        raise ArgumentError("give the amounts as percentages or as fractions, not both")
    amounts: dict[str, float] = {}
    for color, number, _ in entries:
        amounts[color] = amounts.get(color, 0) + (1 if number is None else number)
    if not any(amounts.values()):
        raise ArgumentError("the amounts must not all be 0")
    return amounts


def parse_shares(texts: Sequence[str], subject: bool = False) -> dict[str, float]:
    """Each color's share from 0 to 1. "red:5%", "red:5" and "red:0.05" are the same."""
    entries = _entries(texts)
    bare = [number for _, number, signed in entries if number and not signed]
    in_percent = any(number > 1 for number in bare)
    if any(number < 1 for number in bare) if in_percent else 1 in bare:
        raise ArgumentError("the shares could be fractions or percentages; add a % to each")
    shares, default = {}, default_share(subject)
    for color, number, signed in entries:
        share = default if number is None else number / (100 if signed or in_percent else 1)
        if share > 1:
            raise ArgumentError(f"the share of {color!r} is over 100%")
        if color in shares:
            raise ArgumentError(f"{color!r} is given twice")
        shares[color] = share
    return shares
