"""The forms that palettes are written in. Each yields its output piece by piece."""

import io
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from colorhist._api.palette import ColorRecord
from colorhist.cli.csv_text import csv_rows, path_cell, text_cell
from colorhist.cli.terminal import Paint
from colorhist.display.text import percent, printable


class Palette(NamedTuple):
    """Colors, largest first. `id` is the image's path, or None for several images together."""

    id: str | None
    colors: list[ColorRecord]

    @property
    def title(self) -> str:
        return "all images" if self.id is None else printable(self.id)


def _widths(colors: list[ColorRecord], total: int, least: int) -> list[int]:
    """Cuts `total` by share, with at least `least` for each color that is there at all."""
    shares = np.array([color["share"] for color in colors])
    floors = least * (shares > 0)
    edges = np.rint(np.cumsum(shares) * max(total - floors.sum(), 0)).astype(int)
    return [int(width) for width in floors + np.diff(edges, prepend=0)]


def as_swatches(palettes: Iterable[Palette], paint: Paint | None) -> Iterator[str]:
    """For a person at a terminal, which may show no color."""
    columns = min(shutil.get_terminal_size().columns - 1, 60)
    for position, palette in enumerate(palettes):
        lines = [
            f"{c['hex']} {percent(c['share']):>6}  {printable(c['name'])}" for c in palette.colors
        ]
        head = [palette.title]
        if paint:
            fills = [f"on {color['hex']}" for color in palette.colors]
            widths = _widths(palette.colors, columns, 1)
            bar = "".join(paint(" " * w, fill) for w, fill in zip(widths, fills, strict=True))
            head = [paint(palette.title, "bold"), bar, ""]
            lines = [f"{paint('    ', f)} {line}" for f, line in zip(fills, lines, strict=True)]
        yield "\n" * (position > 0) + "\n".join(head + lines) + "\n"


def _as_text(palettes: Iterable[Palette]) -> Iterator[str]:
    for palette in palettes:
        last = "" if palette.id is None else f"\t{palette.title}"
        yield "".join(
            f"{color['hex']}\t{color['share']:.4f}\t{printable(color['name'])}{last}\n"
            for color in palette.colors
        )


def _as_json(palettes: Iterable[Palette]) -> Iterator[str]:
    yield "["
    for position, palette in enumerate(palettes):
        colors = ",\n    ".join(json.dumps(color) for color in palette.colors)
        start = f'{"," * (position > 0)}\n  {{"id": {json.dumps(palette.id)}, "colors": ['
        yield f"{start}\n    {colors}\n  ]}}"
    yield "\n]\n"


def _as_csv(palettes: Iterable[Palette]) -> Iterator[str]:
    yield "id,hex,red,green,blue,name,share\n"
    for palette in palettes:
        path = path_cell(palette.id or "")
        yield csv_rows(
            (path, c["hex"], *c["rgb"], text_cell(c["name"]), round(c["share"], 6))
            for c in palette.colors
        )


def _css_comment(text: str) -> str:
    """A comment that `text` cannot end, nor the style element around it."""
    return "/* " + printable(text).replace("*/", r"*\/").replace("<", r"\3c ") + " */"


def _as_css(palettes: Iterable[Palette]) -> Iterator[str]:
    yield ":root {\n"
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for palette in palettes:
        stem = os.path.splitext(os.path.basename(palette.id or ""))[0]
        prefix = base = "-".join(re.findall(r"[^\W_]+", stem.lower())) or "color"
        while prefix in taken:
            repeats[base] += 1
            prefix = f"{base}-{repeats[base] + 1}"
        taken.add(prefix)
        yield f"  {_css_comment(palette.title)}\n" + "".join(
            f"  --{prefix}-{number}: {c['hex']}; "
            + _css_comment(f"{c['name']}, {c['share']:.1%}")
            + "\n"
            for number, c in enumerate(palette.colors, 1)
        )
    yield "}\n"


def _as_gpl(palettes: Iterable[Palette]) -> Iterator[str]:
    listed = list(palettes)
    name = os.path.basename(listed[0].title) if len(listed) == 1 else "colorhist"
    yield f"GIMP Palette\nName: {name}\nColumns: 0\n"
    for palette in listed:
        yield f"# {palette.title}\n" + "".join(
            "{:3} {:3} {:3}".format(*color["rgb"])
            + f"\t{printable(color['name'])} {color['share']:.1%}\n"
            for color in palette.colors
        )


def as_png(palettes: Iterable[Palette]) -> bytes:
    """A bar for each palette, 800 pixels wide, in which a color's width follows its share."""
    listed = list(palettes)
    most = max(len(palette.colors) for palette in listed)
    width = max(800, most)
    least = min(max(width // (4 * most), 1), 8)
    bars = [
        np.repeat(
            np.array([c["rgb"] for c in p.colors], np.uint8), _widths(p.colors, width, least), 0
        )
        for p in listed
    ]
    # A long list gets thinner bars, to stay an image that viewers can open.
    height = min(max(8000 // len(bars), 1), 100)
    file = io.BytesIO()
    Image.fromarray(np.repeat(np.array(bars), height, axis=0)).save(file, "PNG")
    return file.getvalue()


TEXT_FORMATS: dict[str, Callable[[Iterable[Palette]], Iterator[str]]] = {
    "text": _as_text,
    "json": _as_json,
    "csv": _as_csv,
    "css": _as_css,
    "gpl": _as_gpl,
}
