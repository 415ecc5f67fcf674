"""The `colorhist` command. Each subcommand is the function of its name in the module of its name.

A command writes results with `terminal.write` and files with `outputs.save`. It stops by raising:
`click.UsageError` for a wrong command line (status 2), or a `colorhist.Error` (status 1).
"""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

import colorhist as ch
from colorhist.cli import terminal

COMMANDS = (
    "search",
    "index",
    "duplicates",
    "serve",
    "palette",
    "tag",
    "quantize",
    "compare",
    "cluster",
    "classify",
    "stats",
    "evaluate",
)


class _Commands(click.Group):
    """Loads only the command that is asked for, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:  # all, to suggest one
            self.add_command(getattr(import_module(f"{__name__}.commands.{name}"), name))
        return super().get_command(ctx, cmd_name)


def _show_version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        terminal.write(f"colorhist {ch.__version__} (SIMD: {ch.simd_level()})\n")
        context.exit()


@click.group(
    cls=_Commands,
    no_args_is_help=False,  # Click's releases differ in its stream and status; `main` does this.
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and the SIMD level, and exit.",
)
def _colorhist() -> None:
    """Color search, palettes and comparison for images.

    \b
    Examples:
      colorhist palette photo.jpg
      colorhist search photo.jpg ~/Pictures --html hits.html
      colorhist search --help
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs a command line, by default the process's own, and raises SystemExit."""
    terminal.prepare()
    try:
        sys.exit(_colorhist.main(arguments, "colorhist", standalone_mode=False) or 0)
    except click.UsageError as error:
        words = sys.argv[1:] if arguments is None else arguments
        _explain(error, bare=len(words) < 2 and set(words) <= set(COMMANDS))
        sys.exit(error.exit_code)
    except (ch.Error, OSError) as error:
        terminal.error(error)
    except MemoryError:
        terminal.error("there is not enough memory")
    except click.Abort:
        if arguments is None and os.name == "posix":
            # A shell leaves its loop only if the command died of the signal itself.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
        sys.exit(terminal.INTERRUPTED)
    sys.exit(terminal.FAILED)


def _explain(error: click.UsageError, *, bare: bool) -> None:
    if bare and error.ctx:
        click.echo(error.ctx.get_help(), err=True)
        return
    # Click's own report would pass the control characters of a file name to the terminal.
    if context := error.ctx:
        click.echo(f"{context.get_usage()}\nTry '{context.command_path} --help'.\n", err=True)
    terminal.error(error.format_message())
