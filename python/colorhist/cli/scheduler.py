"""The --scheduler option: work on a Dask cluster."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

import colorhist as ch
from colorhist.cli import terminal

if TYPE_CHECKING:
    from concurrent.futures import Executor


@contextmanager
def connected(address: str | None) -> Iterator[Executor | None]:
    """An executor on the scheduler at `address`, or None for no address."""
    if address is None:
        yield None
        return
    if not address.strip():  # Dask would start a cluster of its own
        raise click.UsageError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        import distributed
    except ImportError:
        raise ch.MissingExtraError.for_extra("--scheduler", "dask") from None

    connect: Any = distributed.Client
    logging.disable()  # Dask logs a lost connection as pages of tracebacks, besides raising it.
    try:
        with connect(address, set_as_default=False) as client:
            if not client.nthreads():
                terminal.note("The cluster has no workers yet; the work starts when one joins.")
            yield client
    except ch.Error:
        raise
    except Exception as cause:  # a lost scheduler or a broken worker may raise any type
        detail = " ".join(str(cause).split()) or f"the work was lost ({type(cause).__name__})"
        raise OSError(f"cannot use the cluster at {address!r}: {detail}") from cause
    finally:
        logging.disable(logging.NOTSET)
