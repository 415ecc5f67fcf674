"""The `colorhist` command. Each subcommand is the function of its name in the module of its name.

A command writes results with `terminal.write` and files with `outputs.save`. It stops by raising:
`typer.BadParameter` for a wrong command line (status 2), or a `colorhist.Error` (status 1).
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import colorhist as ch
from colorhist.cli import terminal

COMMANDS: tuple[str, ...] = ("evaluate",)


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command line, by default the process's own, and raises SystemExit."""
    terminal.prepare()
    try:
        app = _app(sys.argv[1:] if arguments is None else arguments)
        typer.main.get_command(app).main(arguments, prog_name="colorhist")
    except (ch.Error, OSError) as error:
        terminal.error(error)
        sys.exit(terminal.FAILED)
    except MemoryError:
        terminal.error("there is not enough memory")
        sys.exit(terminal.FAILED)
    except KeyboardInterrupt:
        sys.exit(terminal.INTERRUPTED)


def _app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )
    app.callback()(_colorhist)
    # Loading only the command that was asked for keeps start-up short.
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        app.command(name, no_args_is_help=True)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        terminal.write(f"colorhist {ch.__version__} (SIMD: {ch.simd_level()})\n")
        raise typer.Exit


def _colorhist(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_show_version,
            is_eager=True,
            help="Show the version and the SIMD level, and exit.",
        ),
    ] = False,
) -> None:
    """Color search, palettes and comparison for images.

    \b
    Examples:
      colorhist palette photo.jpg
      colorhist search photo.jpg ~/Pictures --html hits.html
      colorhist search --help
    """
