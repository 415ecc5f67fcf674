"""The standard streams: results go to stdout, everything else to stderr."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import typer

from colorhist.display.text import printable

if TYPE_CHECKING:
    from rich.console import Console

# Exit statuses. Typer gives 2 for a wrong command line; the last two are the shell's for signals.
FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141

# Wraps text in the escapes of a Rich style, such as "bold" or "on #cc0000".
Paint: TypeAlias = Callable[[str, str], str]


def prepare() -> None:
    """Lets stdout show a name that its encoding lacks, as stderr already does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def write(result: str | bytes) -> None:
    """Writes to stdout at once. Pass users' text through `printable` first."""
    try:
        if isinstance(result, str):
            sys.stdout.write(result)
        else:
            sys.stdout.buffer.write(result)
        sys.stdout.flush()
    except OSError as cause:
        # Python would try the buffered rest again on exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(cause, BrokenPipeError):
            raise typer.Exit(PIPE_CLOSED) from None
        raise OSError(f"cannot write the results: {cause.strerror}") from cause


def write_json(value: object) -> None:
    """Writes JSON to stdout. It is ASCII, so every file name survives exactly."""
    write(json.dumps(value, indent=2, allow_nan=False) + "\n")


def note(message: object) -> None:
    """Writes one line to stderr, above the progress bar if there is one."""
    sys.stderr.write(printable(message) + "\n")


def error(message: object) -> None:
    """Reports a failure in the form that Typer gives to a wrong command line."""
    note(f"Error: {message}")


def console(*, stderr: bool = False) -> Console:
    """A Rich console that takes no text for markup."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def painter() -> Paint | None:
    """How to color results, or None if stdout is no color terminal or NO_COLOR is set."""
    # Pipes are spared the time that importing Rich takes.
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        return None
    screen = console()
    if screen.no_color or screen.color_system is None or screen.legacy_windows:
        return None

    def paint(text: str, style: str) -> str:
        with screen.capture() as capture:
            screen.out(text, style=style, end="")
        return capture.get()

    return paint
