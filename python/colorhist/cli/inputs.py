"""The images that a command line names, and what happens when one cannot be read."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import TypeVar

import click

import colorhist as ch
from colorhist._support.batch import map_images
from colorhist.cli import terminal
from colorhist.cli.outputs import STANDARD_STREAM
from colorhist.cli.progress import Progress
from colorhist.display.text import counted
from colorhist.reading import find_images

T = TypeVar("T")
Image = TypeVar("Image")


def problem(name: str, error: object) -> str:
    """What went wrong with an image, naming it once."""
    return f"{name!r}: {getattr(error, 'reason', error)}"


def report_skipped(name: str, error: object) -> None:
    """Names a file that was found in a folder and could not be used."""
    terminal.note(f"Skipped {problem(name, error)}")


def report_lacking(folder: str, reason: str, count: int) -> None:
    """One line for all the files of a folder that need the same extra."""
    terminal.note(f"Skipped {counted(count, 'file')} in {folder!r}: {reason}")


def source(name: str) -> str | bytes:
    """The image that an argument stands for: its path, or for "-" the bytes on stdin."""
    if name != STANDARD_STREAM:
        return name
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("'-' reads an image from a pipe, but nothing is piped in")
    return sys.stdin.buffer.read()


def read_one(function: Callable[[Image], T], name: str, image: Image) -> T:
    """`function` of an image that the command cannot do without."""
    try:
        return function(image)
    except ch.Error as error:
        raise ch.ImageError(problem(name, error)) from error


class Inputs:
    """Files, folders and "-", expanded to a list of images.

    A bad image is reported and the rest go on. If it was named, or was all that a named folder
    held, `finish` then ends the command with a failure.
    """

    def __init__(self, arguments: Iterable[str]) -> None:
        self.names: list[str] = []
        self._origins: list[str] = []
        self._failed = False
        with Progress("Looking for images") as progress:
            for argument in arguments:
                found = list(progress.track(self._expand(argument)))
                self.names += found
                self._origins += [argument] * len(found)
        self._piped = source(STANDARD_STREAM) if STANDARD_STREAM in self.names else b""

    def _expand(self, argument: str) -> Iterator[str]:
        if argument == STANDARD_STREAM or not os.path.isdir(argument):
            yield argument
            return
        entry = None
        try:
            for entry in find_images(argument, on_error=report_skipped):
                yield entry.path
        except ch.Error as error:
            self._fail(argument, error)
        else:
            if entry is None:
                self._fail(argument, "the folder holds no images")

    def _fail(self, name: str, error: object) -> None:
        terminal.error(problem(name, error))
        self._failed = True

    def image(self, name: str) -> str | bytes:
        """The image behind one of `names`."""
        return self._piped if name == STANDARD_STREAM else name

    def read(
        self, function: Callable[[str | bytes], T], threads: int | None, *, progress: bool = True
    ) -> Generator[tuple[str, T], None, None]:
        """Each readable image's name and result, in order, computed in parallel."""

        lacking: Counter[tuple[str, str]] = Counter()

        def report(position: int, error: ch.Error) -> None:
            name, origin = self.names[position], self._origins[position]
            if name != origin and isinstance(error, ch.MissingExtraError):
                lacking[origin, getattr(error, "reason", str(error))] += 1
            else:
                (self._fail if name == origin else report_skipped)(name, error)

        results = map_images(
            lambda position: function(self.image(self.names[position])),
            range(len(self.names)),
            threads=threads,
            on_error=report,
        )
        barren = dict.fromkeys(o for n, o in zip(self.names, self._origins, strict=True) if n != o)
        bar = Progress("Reading", len(self.names), shown=progress)
        with bar, closing(results):
            for position, result in enumerate(bar.track(results)):
                if result is not None:
                    barren.pop(self._origins[position], None)
                    yield self.names[position], result
        for (folder, reason), count in lacking.items():
            report_lacking(folder, reason, count)
        for folder in barren:
            self._fail(folder, "none of the folder's images can be used")

    def finish(self) -> None:
        """Ends the command with a failure if a named input failed."""
        if self._failed:
            terminal.stop(terminal.FAILED)
