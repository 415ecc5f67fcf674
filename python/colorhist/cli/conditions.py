"""The options that limit which images of an index a command is about."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from colorhist._api.vocabulary import parse_shares
from colorhist.cli.options import parsing

_OPTIONS = (
    click.option(
        "--containing",
        multiple=True,
        metavar="COLORS",
        help="Require at least these shares: 'red:5%,navy'. By default 1%, or 15% of a subject.",
    ),
    click.option(
        "--excluding",
        "--exclude",
        multiple=True,
        metavar="COLORS",
        help="Allow at most these shares: 'green,white:20%'.",
    ),
    click.option(
        "--tolerance",
        type=float,
        metavar="DISTANCE",
        help="How far from a contained or excluded value still counts; 10 CIE94 units by default.",
    ),
    click.option("--subject", is_flag=True, help="Judge colors with the backdrop left out."),
    click.option(
        "--monochrome/--no-monochrome",
        default=None,
        help="Only black-and-white images, or only the others.",
    ),
)


def conditions(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options. The command gets those that were given as `conditions`, for an Index."""

    @functools.wraps(command)
    def run(
        containing: tuple[str, ...],
        excluding: tuple[str, ...],
        tolerance: float | None,
        subject: bool,
        monochrome: bool | None,
        **others: Any,
    ) -> None:
        if tolerance is not None and not (containing or excluding):
            raise click.UsageError("--tolerance goes with --containing or --excluding")
        with parsing("--containing"):
            least = parse_shares(containing, subject) if containing else None
        with parsing("--excluding"):
            most = parse_shares(excluding, subject) if excluding else None
        given = {
            "containing": least,
            "exclude": most,
            "tolerance": tolerance,
            "subject": subject or None,
            "monochrome": monochrome,
        }
        command(conditions={k: v for k, v in given.items() if v is not None}, **others)

    return functools.reduce(lambda result, option: option(result), reversed(_OPTIONS), run)
