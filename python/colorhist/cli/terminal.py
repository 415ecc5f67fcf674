"""The standard streams: results go to stdout, everything else to stderr."""

from __future__ import annotations

import errno
import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NoReturn, TypeAlias

import click

from colorhist.display.text import printable

if TYPE_CHECKING:
    from rich.console import Console

# Exit statuses. Click gives 2 for a wrong command line; the last two are the shell's for signals.
FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141

# Wraps text in the escapes of a Rich style, such as "bold" or "on #cc0000".
Paint: TypeAlias = Callable[[str, str], str]


def prepare() -> None:
    """Makes the streams take any text, also a name that their encoding lacks."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by 2>&-
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8"))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            # Windows gives pipes and files its ANSI code page, which cannot spell most names.
            ansi = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if ansi else None, errors="backslashreplace")


def stop(status: int) -> NoReturn:
    """Ends the command, whose failure has been reported."""
    raise click.exceptions.Exit(status)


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
        # Windows calls a closed pipe an invalid argument.
        if isinstance(cause, BrokenPipeError) or (os.name == "nt" and cause.errno == errno.EINVAL):
            stop(PIPE_CLOSED)
        raise OSError(f"cannot write the results: {cause.strerror}") from cause


def write_json(entries: Iterable[object]) -> None:
    """Writes a JSON list, an entry on each line. It is ASCII, so every name survives exactly."""
    lines = ",\n  ".join(map(json.JSONEncoder(allow_nan=False).encode, entries))
    write(f"[\n  {lines}\n]\n" if lines else "[]\n")


def write_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Writes columns: aligned under headings in a terminal, and bare with tabs in a pipe."""
    cells = [[printable(cell) for cell in row] for row in rows]
    if not (cells and sys.stdout.isatty()):
        write("".join("\t".join(row) + "\n" for row in cells))
        return
    from rich.cells import cell_len

    cells.insert(0, list(headings))
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "".join(c + " " * (w + 2 - cell_len(c)) for c, w in zip(row[:-1], widths, strict=False))
        + row[-1]
        for row in cells
    ]
    if paint := painter():
        lines[0] = paint(lines[0], "dim")
    write("\n".join(lines) + "\n")


def note(message: object) -> None:
    """Writes one line to stderr, above the progress bar if there is one."""
    sys.stderr.write(printable(message) + "\n")


def error(message: object) -> None:
    """Reports a failure on stderr."""
    note(f"Error: {message}")


def console(*, stderr: bool = False) -> Console:
    """A Rich console that takes no text for markup."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def painter() -> Paint | None:
    """How to color results, or None if stdout is no color terminal or NO_COLOR is set."""
    # Scripts get plain text whatever the environment says, and are spared importing Rich.
    if not sys.stdout.isatty():
        return None
    screen = console()
    if screen.no_color or screen.color_system is None or screen.legacy_windows:
        return None

    def paint(text: str, style: str) -> str:
        with screen.capture() as capture:
            screen.out(text, style=style, end="")
        return capture.get()

    return paint
