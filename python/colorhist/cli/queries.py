"""The four kinds of question that `search` can ask an index."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os.path import basename
from typing import TYPE_CHECKING

import colorhist as ch
from colorhist._api.vocabulary import parse_amounts, parse_shares, typical_color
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


def by_image(name: str, *, region: bool, expand: bool, exact: bool, threads: int | None) -> Query:
    """Images that look like the image `name`, or have it somewhere in them."""
    image = source(name)
    query = read_one(partial(ch.describe, threads=threads), name, image)
    short = "the piped image" if name == STANDARD_STREAM else basename(name)
    card = Card(short, image, colors=query.histogram)
    if region:
        return Query(
            lambda index, **shared: index.search_region(query, exact=exact, **shared),
            f"Has {short} in it",
            card,
            "similarity of the boxed region",
        )
    return Query(
        lambda index, **shared: index.search(query, exact=exact, expand=expand, **shared),
        f"Looks like {short}",
        card,
    )


def by_mix(texts: Sequence[str], *, exact: bool) -> Query:
    """Images whose colors are in these proportions."""
    with parsing("--colors"):
        mix = ch.Histogram.from_colors(
            {typical_color(color): n for color, n in parse_amounts(texts).items()}
        )
    return Query(
        lambda index, **shared: index.search(mix, exact=exact, **shared),
        f"Has the mix {', '.join(texts)}",
        mix,
    )


def by_contents(wanted: Sequence[str], unwanted: Sequence[str], tolerance: float | None) -> Query:
    """Images with at least the shares of some colors, and at most those of others."""
    with parsing("--containing"):
        least = parse_shares(wanted) if wanted else {}
    with parsing("--excluding"):
        most = parse_shares(unwanted) if unwanted else {}
    more = {} if tolerance is None else {"tolerance": tolerance}
    having, lacking = ", ".join(wanted), ", ".join(unwanted)
    return Query(
        lambda index, **shared: index.search_containing(least, exclude=most, **more, **shared),
        f"Contains {having}{f', without {lacking}' * bool(most)}" if least else f"Has no {lacking}",
        ch.Histogram.from_colors(list(map(typical_color, least))) if least else None,
        f"the share of the image that these colors {'cover' if least else 'leave'}",
    )
