"""Options that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

import colorhist as ch
from colorhist._core import MAX_PALETTE_COLORS
from colorhist.cli.outputs import FORCE

COUNT = click.IntRange(min=1)

images = click.argument("images", nargs=-1, required=True, metavar="FILE|FOLDER|-...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
threads = click.option(
    "--threads", type=COUNT, metavar="N", help="The most threads to use; all cores by default."
)
# For every command that writes a file. `outputs` finds the value, so the command does not get it.
force = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: context.meta.update({FORCE: given}),
    help="Let the output replace an image, unless that is an input.",
)
background = click.option(
    "--background",
    type=click.Choice(["auto"]),
    metavar="auto",
    help="Leave out a plain backdrop that joins the border.",
)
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


def html(command: Callable[..., None]) -> Callable[..., None]:
    """The --html option, and with it --force."""
    sheet = click.option("--html", metavar="FILE", help="Also write a standalone contact sheet.")
    return sheet(force(command))


def stored_index(command: Callable[..., None]) -> Callable[..., None]:
    """The options `path` and `no_refresh`, for `refresh.opened_index`."""
    path = click.option(
        "--index",
        "path",
        metavar="PATH",
        help="Use this index as it is. A FOLDER then limits it to the images under that.",
    )
    as_it_is = click.option(
        "--no-refresh", is_flag=True, help="Use FOLDER's cached index as it is."
    )
    return path(as_it_is(command))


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
