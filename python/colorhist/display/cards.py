"""Images as a grid of cards: thumbnail, box, color bar, name and score."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image

from colorhist._api.palette import palette
from colorhist._histogram import Histogram
from colorhist.display.bars import FONT, color_bar, escape
from colorhist.display.thumbnails import data_url, thumbnail
from colorhist.errors import Error

_ASPECT = 4 / 3
_ONE_LINE = "overflow:hidden;text-overflow:ellipsis;white-space:nowrap"
_CHECKERS = "repeating-conic-gradient(#ddd 0 25%,#fff 0 50%) 0 0/14px 14px"


@dataclass(frozen=True)
class Card:
    """What to show of one image."""

    name: str
    image: str | bytes | None
    """A path or a file's bytes. If there is none, or it cannot be read, the card says so."""
    score: float | None = None
    box: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom, from 0 to 1."""
    colors: Histogram | None = None
    """The image's histogram, if it is known. Otherwise the bar is made from the thumbnail."""
    note: str = ""
    """A line under the name."""


def card_html(card: Card) -> str:
    """One card. This reads the image, so make many on several threads."""
    picture, bar = None, ""
    frame = "no picture" if card.image is None else "no such file"
    try:
        # An id need not be a path, and reading a pipe a second time would wait forever.
        if card.image is not None and (isinstance(card.image, bytes) or os.path.isfile(card.image)):
            picture = thumbnail(card.image)
            frame = _picture_html(picture, card)
    except Error as error:
        frame = escape(getattr(error, "reason", error))
    if picture is None:
        frame = f'<span style="opacity:.65;padding:12px;text-align:center">{frame}</span>'
    with suppress(Error):  # nothing of the image may be visible
        if card.colors is not None:
            bar = color_bar(palette(card.colors), 12)
        elif picture is not None:
            bar = color_bar(palette(np.asarray(picture), threads=1), 12)
    folder, name = os.path.split(card.name)
    score = "" if card.score is None else f"<b>{card.score:.3f}</b>"
    note = card.note and f'<div style="font-size:12px;{_ONE_LINE}">{escape(card.note)}</div>'
    return (
        f'<figure title="{escape(card.name)}" style="margin:0;border-radius:8px;overflow:hidden;'
        'background:#8881;box-shadow:0 0 0 1px #8883">'
        f'<div style="aspect-ratio:{_ASPECT:.4f};position:relative;display:grid;'
        f'place-items:center;overflow:hidden;background:#8882;margin-bottom:2px">{frame}</div>{bar}'
        '<figcaption style="padding:7px 10px 8px;text-align:left">'
        '<div style="display:flex;gap:8px;font-variant-numeric:tabular-nums">'
        f'<span style="flex:1;{_ONE_LINE}">{escape(name)}</span>{score}</div>{note}'
        f'<div style="font-size:11px;opacity:.6;{_ONE_LINE}">{escape(_tail(folder))}</div>'
        "</figcaption></figure>"
    )


def _tail(folder: str, length: int = 28) -> str:
    """The end of a path, which says more than its start."""
    return folder if len(folder) <= length else "…" + folder[1 - length :]


def _picture_html(picture: Image.Image, card: Card) -> str:
    # The wrapper has exactly the picture's size, so that a box can be placed in percentages.
    wideness = picture.width / picture.height / _ASPECT
    width, height = np.clip([wideness, 1 / wideness], 0.02, 1)
    box = ""
    if card.box is not None:
        left, top, right, bottom = card.box
        box = (
            f'<div class="box" style="position:absolute;left:{left:.2%};top:{top:.2%};'
            f"width:{right - left:.2%};height:{bottom - top:.2%};box-sizing:border-box;"
            'border:2px solid #ffe14d;box-shadow:0 0 0 1px #000,inset 0 0 0 1px #000"></div>'
        )
    return (
        f'<div style="position:absolute;inset:0;margin:auto;width:{width:.2%};height:{height:.2%};'
        f'overflow:hidden"><img alt="{escape(card.name)}" src="{data_url(picture)}" '
        f'style="display:block;margin:0;width:100%;height:100%;background:{_CHECKERS}">{box}</div>'
    )


def grid_html(cards: Iterable[str]) -> str:
    """Lays out the HTML of cards in as many columns as fit."""
    return (
        '<div style="display:grid;grid-template-columns:repeat(auto-fill,minmax(190px,1fr));'
        f'gap:14px;width:100%;{FONT}">{"".join(cards)}</div>'
    )
