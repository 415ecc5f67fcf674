"""The four kinds of question that `search` can ask an index."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os.path import basename
from typing import TYPE_CHECKING, Any

import colorhist as ch
from colorhist._api.vocabulary import parse_amounts, typical_color
from colorhist.cli.inputs import read_one, source
from colorhist.cli.options import parsing
from colorhist.cli.outputs import STANDARD_STREAM
from colorhist.display.cards import Card

if TYPE_CHECKING:
    from colorhist.index import Hits


@dataclass(frozen=True)
class Query:
    """A search that is ready to run, and how a contact sheet presents it."""

    ask: Callable[..., Hits]
    """Takes an Index, and the options that all searches share."""
    title: str
    shown: Card | ch.Histogram | None
    score: str = "similarity"


def by_example(
    name: str,
    like: Sequence[str],
    unlike: Sequence[str],
    *,
    expand: bool,
    exact: bool,
    threads: int | None,
) -> Query:
    """Images that look like the image `name` and those in `like`, but not those in `unlike`."""
    query, card = _described(name, threads)
    more, fewer = ([_described(one, threads)[0] for one in names] for names in (like, unlike))
    how = {"exact": exact, "expand": expand, "like": more, "unlike": fewer}
    return Query(
        lambda index, **shared: index.search(query, **how, **shared),
        f"Looks like {card.name}",
        card,
    )


def by_region(name: str, *, exact: bool, threads: int | None) -> Query:
    """Images that have the image `name` somewhere in them."""
    query, card = _described(name, threads)
    return Query(
        lambda index, **shared: index.search_region(query, exact=exact, **shared),
        f"Has {card.name} in it",
        card,
        "similarity of the boxed region",
    )


def by_colors(texts: Sequence[str]) -> Query:
    """Images that have all these colors, each in about its amount."""
    with parsing("--colors"):
        amounts = parse_amounts(texts)
        shown = ch.Histogram.from_colors({typical_color(color): n for color, n in amounts.items()})
    return Query(
        lambda index, **shared: index.search_colors(amounts, **shared),
        f"Has the colors {', '.join(texts)}",
        shown,
        "how well they have every color",
    )


def by_contents(least: Mapping[Any, float], most: Mapping[Any, float]) -> Query:
    """Images with at least the shares of some colors. The shared options exclude `most`."""
    having, lacking = (", ".join(map(label, colors)) for colors in (least, most))
    return Query(
        lambda index, **shared: index.search_containing(least, **shared),
        f"Contains {having}{f', without {lacking}' * bool(most)}" if least else f"Has no {lacking}",
        ch.Histogram.from_colors(list(map(typical_color, least))) if least else None,
        f"how much {'they have' if least else 'is free'} of these colors",
    )


def label(color: str | tuple[int, int, int]) -> str:
    """A parsed color as text again."""
    return color if isinstance(color, str) else "#" + bytes(color).hex()


def _described(name: str, threads: int | None) -> tuple[ch.Descriptor, Card]:
    image = source(name)
    query = read_one(partial(ch.describe, threads=threads), name, image)
    short = "the piped image" if name == STANDARD_STREAM else basename(name)
    return query, Card(short, image, colors=query.histogram)
