"""`colorhist palette`."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from typing import Literal

import click

import colorhist as ch
from colorhist._api.palette import ColorRecord, color_records
from colorhist.cli import options, terminal
from colorhist.cli.colors import NamedSwatches, chosen_swatches
from colorhist.cli.inputs import Inputs
from colorhist.cli.outputs import STANDARD_STREAM, check_output, save
from colorhist.cli.palette_formats import TEXT_FORMATS, Palette, as_png, as_swatches
from colorhist.reading import load_pixels

_FORMATS = (*TEXT_FORMATS, "png")
_FINE = 32


@click.command()
@options.images
@options.color_count
@options.background
@click.option("--combine", is_flag=True, help="One palette for all images, each counting alike.")
@options.swatches
@options.swatches_file
@click.option(
    "--format",
    "-f",
    "form",
    type=click.Choice(_FORMATS),
    metavar="FORMAT",
    help="text, json, csv, css, gpl (GIMP) or png.",
)
@options.as_json
@click.option(
    "--output",
    "-o",
    default=STANDARD_STREAM,
    metavar="FILE",
    help="Write to a file, by default in the format of its suffix.",
)
@options.force
@options.threads
def palette(
    images: tuple[str, ...],
    n: int | None,
    background: Literal["auto"] | None,
    combine: bool,
    swatches: str | None,
    swatches_file: str | None,
    form: str | None,
    as_json: bool,
    output: str,
    threads: int | None,
) -> None:
    """Show the main colors of images, with their shares.

    \b
    Examples:
      colorhist palette photo.jpg
      colorhist palette products/ -n 4 --background auto -o colors.csv
      colorhist palette holiday/ --combine --format css
      colorhist palette shirt.png --swatches 'Ink=#14213d,Sand=#e5d3b3,white'
    """
    options.at_most_one({"--json": as_json, "--format": None if form == "json" else form})
    kind = "json" if as_json else form or _format_of(output)
    on_screen = output == STANDARD_STREAM and sys.stdout.isatty()
    if kind == "png" and on_screen:
        raise click.UsageError("a terminal cannot show a PNG; add -o FILE")
    own = chosen_swatches(swatches, swatches_file, n)
    inputs = Inputs(images)
    check_output(output, [*inputs.names, swatches_file or ""])
    each = threads if len(inputs.names) == 1 else 1

    # Palettes combine with less loss if each is finer than the result. Without n to limit the
    # result, though, the blends along edges that a fine palette holds would get into it.
    count = max(n, _FINE) if n and combine and len(inputs.names) > 1 else n

    def measure(image: str | bytes) -> ch.Histogram:
        if own is None:
            return ch.palette(image, n=count, background=background, threads=each)
        pixels = load_pixels(image)
        mask = ch.background_mask(pixels, threads=each) if background else None
        return ch.histogram(pixels, binning=own.binning, mask=mask, threads=each)

    # Results that scroll by are their own progress.
    with closing(inputs.read(measure, threads, progress=combine or not on_screen)) as results:
        palettes: Iterable[Palette] = (Palette(name, _colors(h, own)) for name, h in results)
        if combine:
            palettes = _combined([histogram for _, histogram in results], n, own)
        _emit(palettes, kind, output, on_screen)
    inputs.finish()


def _format_of(output: str) -> str:
    suffix = os.path.splitext(output)[1][1:].lower()
    if suffix in ("", "txt", "tsv"):
        return "text"
    if suffix not in _FORMATS:
        known = ", ".join(_FORMATS)
        raise click.UsageError(f"the suffix of {output!r} is none of {known}; add --format")
    return suffix


def _colors(histogram: ch.Histogram, own: NamedSwatches | None) -> list[ColorRecord]:
    return color_records(histogram, own.names if own else None)


def _combined(
    histograms: list[ch.Histogram], n: int | None, own: NamedSwatches | None
) -> list[Palette]:
    if not histograms:
        return []
    # `mean` would favor colorful images, and the shares would no longer be shares of area.
    total = ch.merge(ch.Histogram(each.lab, each.shares) for each in histograms)
    return [Palette(None, _colors(total if own else ch.palette(total, n=n), own))]


def _emit(palettes: Iterable[Palette], kind: str, output: str, on_screen: bool) -> None:
    if kind == "png" or output != STANDARD_STREAM:
        # With no result at all, an earlier file is worth more than an empty one.
        if listed := list(palettes):
            save(output, as_png(listed) if kind == "png" else "".join(TEXT_FORMATS[kind](listed)))
    elif kind == "text":
        shown = (
            as_swatches(palettes, terminal.painter()) if on_screen else TEXT_FORMATS[kind](palettes)
        )
        for piece in shown:
            terminal.write(piece)
    else:
        for piece in TEXT_FORMATS[kind](palettes):
            terminal.write(piece.encode())
