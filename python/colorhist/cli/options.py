"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

import colorhist as ch
from colorhist._core import MAX_PALETTE_COLORS

COUNT = click.IntRange(min=1)

images = click.argument(
    "images", nargs=-1, required=True, metavar="IMAGE...", help="Files, folders, or - for stdin."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
threads = click.option(
    "--threads", type=COUNT, metavar="N", help="The most threads to use; all cores by default."
)
html = click.option("--html", metavar="FILE", help="Also write a self-contained contact sheet.")
color_count = click.option(
    "-n",
    type=click.IntRange(1, MAX_PALETTE_COLORS),
    metavar="N",
    help="Exactly N colors, or all there are if fewer.",
)
swatches = click.option(
    "--swatches", metavar="COLORS", help="Use your own colors: 'navy,#c00' or 'Ink=#123,Sand=tan'."
)
swatches_file = click.option(
    "--swatches-file", metavar="CSV", help="The same from a file with COLOR or NAME,COLOR lines."
)


@contextmanager
def parsing(option: str | None = None) -> Iterator[None]:
    """Reports what the library refuses inside the block as a wrong command line."""
    try:
        yield
    except ch.ArgumentError as error:
        raise click.UsageError(f"{option}: {error}" if option else str(error)) from error


def at_most_one(given: dict[str, object]) -> None:
    """Refuses options that exclude each other. An option counts unless it is None, False or ()."""
    used = [name for name, value in given.items() if value not in (None, False, ())]
    if len(used) > 1:
        raise click.UsageError(f"{used[0]} and {used[1]} cannot be used together")
