"""Contact sheets: one HTML file that needs no other, and runs no script."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from colorhist._histogram import Histogram
from colorhist._support.batch import map_images
from colorhist.display.bars import color_bar, escape
from colorhist.display.cards import Card, card_html, grid_html

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; print-color-adjust: exact }
body { max-width: 1500px; margin: 0 auto; padding: 24px 28px; font: 14px/1.4 system-ui, sans-serif }
header { display: flex; align-items: center; gap: 20px }
header > figure, header > aside { flex: none; width: 150px; font-size: 12px }
h1 { margin: 0; font-size: 24px; letter-spacing: -.01em; overflow-wrap: anywhere }
h2 { margin: 0; font-size: 16px }
p { margin: 2px 0; opacity: .65; overflow-wrap: anywhere }
section { margin-top: 22px }
section > header { margin-bottom: 10px; gap: 14px }
section > header > aside { width: 260px; margin-left: auto; flex: 0 1 260px }
figure { break-inside: avoid }
</style>
"""


@dataclass(frozen=True)
class Section:
    """A group of cards, with a heading if it has a title."""

    cards: Sequence[Card]
    title: str = ""
    remark: str = ""
    colors: Histogram | None = None


def contact_sheet(
    title: str,
    remark: str,
    sections: Sequence[Section],
    *,
    query: Card | Histogram | None = None,
    threads: int | None = None,
    track: Callable[[Iterable[str | None]], Iterator[str | None]] = iter,
) -> str:
    """The whole page. `track` wraps the stream of finished cards, to show progress."""
    cards = [card for section in sections for card in section.cards]
    drawn = filter(None, list(track(map_images(card_html, cards, threads=threads))))
    if isinstance(query, Histogram):
        lead = f"<aside>{color_bar(query, 56, radius=8)}</aside>"
    else:
        lead = card_html(query) if query else ""
    parts = [
        f"{_HEAD}<title>{escape(title)}</title>",
        f"<header>{lead}<div><h1>{escape(title)}</h1><p>{escape(remark)}</p></div></header>",
    ]
    for section in sections:
        grid = grid_html(next(drawn) for _ in section.cards)
        parts.append(f"<section>{_heading(section)}{grid}</section>")
    return "\n".join(parts) + "\n</html>\n"


def _heading(section: Section) -> str:
    if not section.title:
        return ""
    bar = "" if section.colors is None else color_bar(section.colors, 18, radius=4)
    return (
        f"<header><h2>{escape(section.title)}</h2><p>{escape(section.remark)}</p>"
        f"<aside>{bar}</aside></header>"
    )
