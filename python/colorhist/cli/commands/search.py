"""`colorhist search`."""

import os
from typing import TYPE_CHECKING, Any

import click

import colorhist as ch
from colorhist.cli import options, queries, terminal
from colorhist.cli.conditions import conditions
from colorhist.cli.outputs import STANDARD_STREAM
from colorhist.cli.queries import Query
from colorhist.cli.refresh import as_typed, opened_index
from colorhist.cli.sheets import check_sheet, save_sheet
from colorhist.display.cards import Card
from colorhist.display.sheet import Section
from colorhist.display.text import counted

if TYPE_CHECKING:
    from colorhist.index import Hit


@click.command()
@click.argument("query", required=False)
@click.argument("folder", required=False)
@click.option(
    "-k",
    type=options.COUNT,
    default=10,
    show_default=True,
    metavar="N",
    help="The most hits to give.",
)
@click.option(
    "--offset",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Pass over the first N hits.",
)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    metavar="SCORE",
    help="Leave out hits that score less.",
)
@click.option("--region", is_flag=True, help="Find QUERY as a part of images, with its box.")
@click.option(
    "--colors",
    multiple=True,
    metavar="MIX",
    help="Find all these colors: 'pink,green' or 'navy:70,gold:30'.",
)
@click.option("--like", multiple=True, metavar="IMAGE", help="Find more like this image too.")
@click.option("--unlike", multiple=True, metavar="IMAGE", help="Find fewer like this image.")
@conditions
@click.option("--expand", is_flag=True, help="Refine the ranking with QUERY's nearest neighbors.")
@click.option("--exact", is_flag=True, help="Score every image in full, not only a shortlist.")
@options.stored_index
@options.as_json
@options.html
@options.threads
def search(
    query: str | None,
    folder: str | None,
    k: int,
    offset: int,
    min_score: float | None,
    region: bool,
    colors: tuple[str, ...],
    like: tuple[str, ...],
    unlike: tuple[str, ...],
    conditions: dict[str, Any],
    expand: bool,
    exact: bool,
    path: str | None,
    no_refresh: bool,
    as_json: bool,
    html: str | None,
    threads: int | None,
) -> None:
    """Find images by example, by colors or by a region.

    QUERY is an image, or - for stdin; leave it out to search by colors. FOLDER is searched at any
    depth.

    The first search of a folder indexes it in your cache folder. Later ones read only what changed.

    \b
    Examples:
      colorhist search sunset.jpg ~/Pictures -k 20 --html hits.html
      colorhist search --colors 'navy:70,gold:30' ~/Pictures
      colorhist search --colors red --subject products
      colorhist search --containing red:5% --excluding green ~/Pictures
      colorhist search --region logo.png --index all.colorhist --json
    """
    if folder is None and query is not None and _is_folder(query, path, colors, conditions):
        query, folder = None, query
    options.at_most_one({"--colors": colors, "--region": region, "--expand": expand})
    options.at_most_one({"--like": like + unlike, "--region": region, "--colors": colors})
    by_contents = conditions.keys() & {"containing", "exclude"}
    if colors and query is not None:
        raise click.UsageError("a search by colors takes one FOLDER and no QUERY image")
    if query is None and not colors and (not by_contents or region or expand or like or unlike):
        raise click.UsageError("say what to find: a QUERY image, --colors or --containing")
    if "subject" in conditions and not (colors or by_contents):
        raise click.UsageError("--subject goes with --colors, --containing or --excluding")
    if folder is None and path is None:
        raise click.UsageError("say where to search: a FOLDER or --index")
    check_sheet(html, [query or "", *like, *unlike], outside=path)

    if query is not None and region:
        question = queries.by_region(query, exact=exact, threads=threads)
    elif query is not None:
        question = queries.by_example(
            query, like, unlike, expand=expand, exact=exact, threads=threads
        )
    elif colors:
        question = queries.by_colors(colors)
    else:
        question = queries.by_contents(
            conditions.pop("containing", {}), conditions.get("exclude", {})
        )
    limits = {"k": k, "offset": offset, "min_score": min_score, "threads": threads, **conditions}
    # What the library refuses, it refuses here in a millisecond and not after hours of indexing.
    with options.parsing(), ch.Index() as empty:
        question.ask(empty, **limits)

    with opened_index(folder, path, no_refresh=no_refresh, threads=threads) as (index, usable):
        hits = question.ask(index, folder=folder, **limits)
        if html is not None and (usable or hits):
            _save_sheet(html, question, hits, index, folder, threads)
    _print(hits, folder, as_json, region)
    if not usable:
        terminal.stop(terminal.FAILED)
    if not hits:
        terminal.note("No image matches.")


def _is_folder(
    name: str, index: str | None, colors: tuple[str, ...], conditions: dict[str, Any]
) -> bool:
    """Whether a lone argument says where to search, and not what for."""
    if colors or os.path.isdir(name):
        return True
    # A folder that is unplugged, or mistyped, is still meant as one.
    is_image = index is not None and (name == STANDARD_STREAM or os.path.isfile(name))
    return bool(conditions.keys() & {"containing", "exclude"}) and not is_image


def _name(hit: "Hit", folder: str | None) -> str | int:
    return as_typed(hit.id, folder) if isinstance(hit.id, str) else hit.id


def _shares(hit: "Hit") -> dict[str, float]:
    return {queries.label(color): share for color, share in (hit.shares or {}).items()}


def _print(hits: list["Hit"], folder: str | None, as_json: bool, region: bool) -> None:
    if as_json:
        terminal.write_json(
            [
                {"id": _name(hit, folder), "score": hit.score}
                | ({"box": hit.box} if region else {})
                | ({"shares": _shares(hit)} if hit.shares else {})
                for hit in hits
            ]
        )
        return
    rows = [[f"{hit.score:.4f}", _name(hit, folder)] for hit in hits]
    for row, hit in zip(rows, hits, strict=True):
        if hit.box is not None:
            row.append(",".join(f"{edge:.3f}" for edge in hit.box))
    terminal.write_table(["score", "image", *["left,top,right,bottom"] * region], rows)


def _save_sheet(
    path: str,
    question: Query,
    hits: list["Hit"],
    index: "ch.Index",
    folder: str | None,
    threads: int | None,
) -> None:
    cards = [
        Card(
            str(_name(hit, folder)),
            hit.id if isinstance(hit.id, str) else None,
            hit.score,
            hit.box,
            index[hit.id].histogram if hit.id in index else None,
        )
        for hit in hits
    ]
    place = "" if folder is None else f" in {folder}"
    remark = f"{counted(len(hits), 'hit')}{place}, by {question.score}"
    save_sheet(
        path, question.title, remark, [Section(cards)], query=question.shown, threads=threads
    )
