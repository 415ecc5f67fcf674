"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

import colorhist as ch

Json = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]
Threads = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="The most threads to use.", show_default="all cores"),
]
Html = Annotated[
    str | None, typer.Option(metavar="FILE", help="Also write a self-contained contact sheet.")
]


@contextmanager
def parsing(option: str) -> Iterator[None]:
    """Reports what the library refuses inside the block as a wrong value of `option`."""
    try:
        yield
    except ch.ArgumentError as error:
        raise typer.BadParameter(str(error), param_hint=[option]) from error


def at_most_one(given: dict[str, object]) -> None:
    """Refuses options that exclude each other. An option counts unless it is None or False."""
    used = [name for name, value in given.items() if value is not None and value is not False]
    if len(used) > 1:
        raise typer.BadParameter(f"{used[0]} and {used[1]} cannot be used together")
