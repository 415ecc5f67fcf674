"""`colorhist serve`."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

import colorhist as ch
from colorhist.cli import cache, options, refresh, terminal
from colorhist.display.text import printable

if TYPE_CHECKING:
    from colorhist.web.indexing import Indexing

_LEAST_TOKEN_LENGTH = 16


@click.command()
@click.argument("folder", required=False)
@click.option("--index", "path", metavar="PATH", help="Show this index as it is.")
@click.option("--no-refresh", is_flag=True, help="Show FOLDER's cached index as it is.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on; by default, or with 0, any free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Listen here instead of on loopback; 0.0.0.0 lets other machines in, with the token.",
)
@click.option(
    "--allow-host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="Also answer requests for this host name, such as that of a proxy.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.threads
def serve(
    folder: str | None,
    path: str | None,
    no_refresh: bool,
    port: int,
    host: str,
    hosts: tuple[str, ...],
    no_browser: bool,
    threads: int | None,
) -> None:
    """Open a page on which to search a folder's pictures by color.

    The page works while FOLDER is being indexed. Its address holds a secret token, which is new
    each time unless COLORHIST_TOKEN sets one. Ctrl-C stops the server.

    \b
    Examples:
      colorhist serve ~/Pictures
      colorhist serve --index all.colorhist --port 8000 --no-browser
    """
    if folder is None and path is None:
        raise click.UsageError("give a FOLDER, or --index")
    if not host:  # which would mean every address
        raise click.UsageError("--host needs an address")
    token = _token()
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise ch.MissingExtraError.for_extra("serve", "web")

    import webbrowser
    from urllib.parse import urlencode

    from colorhist.web import server
    from colorhist.web.application import assemble
    from colorhist.web.indexing import Indexing
    from colorhist.web.library import Library
    from colorhist.web.thumbnails import Thumbnails

    indexing = Indexing()
    with (
        server.listen(host, port) as listener,
        _opened(folder, path, no_refresh, threads, indexing) as index,
    ):
        library, thumbnails = (
            Library(index, folder),
            Thumbnails(cache._root().with_name("thumbnails")),
        )
        app = assemble(library, thumbnails, indexing, token, [host, *hosts])
        url = f"{server.address(listener)}?{urlencode({'token': token})}"
        terminal.write(url + "\n")
        if not server.is_private(listener):
            terminal.note("Other machines can connect, and nothing is encrypted.")
        terminal.note("Press Ctrl-C to stop.")
        if not no_browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.run(app, listener)


def _token() -> str:
    import secrets

    token = os.environ.get("COLORHIST_TOKEN") or secrets.token_urlsafe(24)
    if len(token) < _LEAST_TOKEN_LENGTH or not token.isascii():
        raise click.UsageError(
            f"COLORHIST_TOKEN needs {_LEAST_TOKEN_LENGTH} or more ASCII characters"
        )
    return token


@contextmanager
def _opened(
    folder: str | None, path: str | None, no_refresh: bool, threads: int | None, indexing: Indexing
) -> Iterator[ch.Index]:
    """The index to show. Unless it is wanted as it is, a thread brings it up to date meanwhile."""
    if folder is None or path is not None or no_refresh:
        with refresh.opened_index(folder, path, no_refresh=True) as (index, _):
            yield index
        return
    with _cached(folder) as index:
        indexing.report("previews")
        thread = threading.Thread(target=_keep_up, args=[index, folder, threads, indexing])
        thread.start()
        try:
            yield index
        finally:
            indexing.stop()
            thread.join()


def _cached(folder: str) -> ch.Index:
    refresh.require_folder(folder)
    try:
        place = cache.place_index(folder)
        return refresh.healing(place, lambda: ch.Index(place, timeout=refresh.PATIENCE))
    except ch.StorageError as error:
        terminal.note(f"Serving without keeping an index: {error}")
        return ch.Index()


def _keep_up(index: ch.Index, folder: str, threads: int | None, indexing: Indexing) -> None:
    from colorhist.web.indexing import Stopped

    def run() -> ch.UpdateReport:
        return indexing.run(index, folder, threads)

    with suppress(Stopped):
        try:
            report = run() if index.path is None else refresh.healing(index.path, run)
        except (ch.Error, OSError, MemoryError) as error:
            indexing.error = printable(str(error) or "there is not enough memory")
            terminal.error(indexing.error)
        else:
            failed = {refresh.as_typed(name, folder): why for name, why in report.failed.items()}
            refresh.report_failures(report._replace(failed=failed), folder, briefly=True)
