"""`colorhist stats`."""

from collections.abc import Iterator
from typing import Any

import click

import colorhist as ch
from colorhist.cli import options, terminal
from colorhist.cli.conditions import conditions
from colorhist.cli.csv_text import csv_rows, path_cell
from colorhist.cli.refresh import as_typed, opened_index
from colorhist.display.text import percent

_DECIMALS = 4


@click.command()
@click.argument("folder", required=False)
@click.option("--csv", "as_csv", is_flag=True, help="Print a row of facts for each image.")
@options.as_json
@conditions
@options.stored_index
@options.threads
def stats(
    folder: str | None,
    as_csv: bool,
    as_json: bool,
    conditions: dict[str, Any],
    path: str | None,
    no_refresh: bool,
    threads: int | None,
) -> None:
    """Tell what a library holds.

    Counts the images of FOLDER that have at least 1% of each color, or with --subject 15%. With
    --csv or --json, gives each image's size, shares of colors, subject, lightness and colorfulness.

    \b
    Examples:
      colorhist stats ~/Pictures
      colorhist stats products --csv > colors.csv
    """
    options.at_most_one({"--csv": as_csv, "--json": as_json})
    if folder is None and path is None:
        raise click.UsageError("say which images: a FOLDER or --index")
    with options.parsing(), ch.Index() as empty:
        empty.count(**conditions)
    asked: dict[str, Any] = conditions | {"folder": folder, "threads": threads}
    with opened_index(folder, path, no_refresh=no_refresh, threads=threads) as (index, usable):
        if as_csv or as_json:
            _write_facts(index.table(**asked), folder, as_csv)
        else:
            _write_counts(index, asked)
    if not usable:
        terminal.stop(terminal.FAILED)


def _write_counts(index: "ch.Index", asked: dict[str, Any]) -> None:
    total = index.count(**asked)
    uncolored: dict[str, Any] = asked | {"monochrome": True}
    plain = asked.get("monochrome", True) and index.count(**uncolored)
    counts = {"all": total, "monochrome": int(plain)} | index.facets(**asked)
    rows = [[name, count, percent(count / max(total, 1))] for name, count in counts.items()]
    terminal.write_table(["color", "images", "share"], rows)


def _write_facts(table: dict[str, Any], folder: str | None, as_csv: bool) -> None:
    def rows() -> Iterator[list[Any]]:
        columns = (
            c.astype(float).round(_DECIMALS) if c.dtype.kind == "f" else c for c in table.values()
        )
        for id, *facts in zip(*(column.tolist() for column in columns), strict=True):
            if isinstance(id, str):
                id = path_cell(as_typed(id, folder)) if as_csv else as_typed(id, folder)
            yield [id, *facts]

    if as_csv:
        terminal.write(csv_rows([table]) + csv_rows(rows()))
    else:
        terminal.write_json(dict(zip(table, row, strict=True)) for row in rows())
