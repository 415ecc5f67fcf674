"""The --html option of search and cluster."""

from collections.abc import Iterable, Sequence
from os.path import realpath
from pathlib import Path

import click

import colorhist as ch
from colorhist.cli.outputs import STANDARD_STREAM, check_output, save
from colorhist.cli.progress import Progress
from colorhist.display.cards import Card
from colorhist.display.sheet import Section, contact_sheet


def check_sheet(path: str | None, inputs: Iterable[str], *, outside: str | None = None) -> None:
    """Refuses, before any work is done, a place where the sheet must not go."""
    if path == STANDARD_STREAM:
        raise click.UsageError("--html needs a file, since stdout carries the results")
    if path is None:
        return
    if outside is not None and Path(realpath(path)).is_relative_to(realpath(outside)):
        raise click.UsageError(f"cannot write {path!r}: it is inside the index")
    check_output(path, inputs)


def save_sheet(
    path: str,
    title: str,
    remark: str,
    sections: Sequence[Section],
    *,
    query: Card | ch.Histogram | None = None,
    threads: int | None,
) -> None:
    """Draws a contact sheet, showing progress, and writes it."""
    with Progress("Making thumbnails", sum(len(section.cards) for section in sections)) as bar:
        page = contact_sheet(title, remark, sections, query=query, threads=threads, track=bar.track)
    save(path, page)
