"""How search hits draw themselves in a notebook."""

from collections.abc import Sequence
from typing import Protocol

from colorhist._support.batch import map_images
from colorhist.display.bars import FONT
from colorhist.display.cards import Card, card_html, grid_html
from colorhist.display.text import counted

# Each card reads a file and adds some 20 KB to the notebook.
_MOST_CARDS = 50


class _Hit(Protocol):
    @property
    def id(self) -> str | int: ...
    @property
    def score(self) -> float: ...
    @property
    def box(self) -> tuple[float, float, float, float] | None: ...


def hits_html(hits: Sequence[_Hit]) -> str:
    """Cards for the first hits. A hit gets a picture if its id is the path of a file."""
    cards = [
        Card(str(hit.id), hit.id if isinstance(hit.id, str) else None, hit.score, hit.box)
        for hit in hits[:_MOST_CARDS]
    ]
    grid = grid_html(filter(None, map_images(card_html, cards)))
    if 0 < len(hits) <= _MOST_CARDS:
        return grid
    rest = f"and {counted(len(hits) - len(cards), 'more hit')}" if hits else "no hits"
    return f'{grid}<p style="opacity:.65;{FONT}">{rest}</p>'
