"""`colorhist tag`."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import TypeAlias, get_args

import click

import colorhist as ch
from colorhist._api.subject import Names
from colorhist.cli import options, terminal
from colorhist.cli.csv_text import csv_rows, path_cell
from colorhist.cli.inputs import Inputs
from colorhist.cli.outputs import STANDARD_STREAM, check_output, save
from colorhist.display.text import percent

_Tags: TypeAlias = Iterable[tuple[str, ch.SubjectColors]]


@click.command()
@options.images
@click.option(
    "--names",
    type=click.Choice(get_args(Names)),
    default="basic",
    help="The eleven basic words (the default), or about forty, such as navy and beige.",
)
@click.option(
    "-n", type=click.IntRange(1, 50), default=3, metavar="N", help="At most N words; 3 by default."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print the results as CSV, a row an image.")
@options.as_json
@click.option(
    "--output",
    "-o",
    default=STANDARD_STREAM,
    metavar="FILE",
    help="Write to a file: JSON if it ends in .json or with --json, and otherwise CSV.",
)
@options.force
@options.threads
def tag(
    images: tuple[str, ...],
    names: Names,
    n: int,
    as_csv: bool,
    as_json: bool,
    output: str,
    threads: int | None,
) -> None:
    """Name the colors of the product or other subject in each image.

    \b
    Examples:
      colorhist tag shirt.jpg
      colorhist tag products/ --names fine -o tags.csv
    """
    options.at_most_one({"--csv": as_csv, "--json": as_json})
    inputs = Inputs(images)
    check_output(output, inputs.names)
    to_file = output != STANDARD_STREAM
    each = threads if len(inputs.names) == 1 else 1

    def measure(image: str | bytes) -> ch.SubjectColors:
        found = ch.subject_colors(image, names=names, threads=each)
        return ch.SubjectColors(dict(islice(found.items(), n)), found.backdrop_found)

    with closing(inputs.read(measure, threads)) as results:
        tags = list(results)
    if not (as_csv or as_json or to_file):
        terminal.write_table(("Colors", "Backdrop", "Image"), _table(tags))
    elif tags or not to_file:  # With no result at all, an earlier file is worth more.
        as_json = as_json or (not as_csv and os.path.splitext(output)[1].lower() == ".json")
        save(output, _json(tags) if as_json else csv_rows(_rows(tags, n)))
    inputs.finish()


def _table(tags: _Tags) -> Iterator[tuple[str, str, str]]:
    for path, found in tags:
        colors = ", ".join(f"{name} {percent(share)}" for name, share in found.items())
        yield colors, "found" if found.backdrop_found else "no backdrop", path


def _json(tags: _Tags) -> str:
    entries = (
        json.dumps({"id": path, "colors": found, "backdrop_found": found.backdrop_found})
        for path, found in tags
    )
    return "[" + ",".join(f"\n  {entry}" for entry in entries) + "\n]\n"


def _rows(tags: _Tags, count: int) -> Iterator[list[object]]:
    headings = (f"{kind}{i + 1}" for i in range(count) for kind in ("color", "share"))
    yield ["id", "backdrop_found", *headings]
    for path, found in tags:
        cells = [cell for name, share in found.items() for cell in (name, round(share, 4))]
        yield [path_cell(path), int(found.backdrop_found), *cells, *[""] * (2 * count - len(cells))]
