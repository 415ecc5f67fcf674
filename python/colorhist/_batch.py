"""Runs one function over many images."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from colorhist.errors import Error

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_images(
    function: Callable[[Item], Result],
    images: Iterable[Item],
    *,
    threads: int | None = None,
    executor: Executor | None = None,
    on_error: Callable[[Item, Error], object] | None = None,
) -> Iterator[Result | None]:
    """Yields `function(image)` for each image, in order; None for one sent to `on_error`."""
    for image in images:
        try:
            result = function(image)
        except Error as error:
            if on_error is None:
                raise
            on_error(image, error)
            result = None
        yield result
