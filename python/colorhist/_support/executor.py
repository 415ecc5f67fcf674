"""Runs a batch on a concurrent.futures.Executor, such as Dask's, in chunks."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future
from typing import Any

from PIL import Image

from colorhist.errors import ArgumentTypeError

# A task costs Dask about 2 ms, the time of a few small photos.
_MAX_CHUNK, _MAX_CHUNK_BYTES = 64, 8 << 20
_MAX_CHUNKS_IN_FLIGHT, _MAX_BYTES_IN_FLIGHT = 512, 512 << 20


def as_executor(executor: Any) -> Any:
    """`executor` itself, or the executor of a Dask client."""
    if hasattr(executor, "get_executor"):
        return executor.get_executor()
    if not hasattr(executor, "submit"):
        raise ArgumentTypeError(
            f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}"
        )
    return executor


class _Chunk:
    """Several images as one task. Being an object, it keeps Dask from looking into the list."""

    def __init__(self, function: Callable[[Any], Any], images: list[Any]) -> None:
        self._function = function
        self._images = [os.fspath(i) if isinstance(i, os.DirEntry) else i for i in images]
        self._token = os.urandom(16).hex()

    def __dask_tokenize__(self) -> str:
        """Unique, or Dask would reuse an earlier result for a file that has since changed."""
        return self._token

    def run(self) -> list[Any]:
        return [self._function(image) for image in self._images]


def on_executor(
    function: Callable[[Any], Any], jobs: Iterator[tuple[Any, Any]], executor: Executor
) -> Generator[tuple[Any, Any], None, None]:
    """For each (image, input) of `jobs`, in order, yields (image, function(input))."""
    # The standard pools know their size. A cluster may be large, and may grow.
    limit = 4 * getattr(executor, "_max_workers", _MAX_CHUNKS_IN_FLIGHT // 4)
    window: deque[tuple[list[Any], Future[list[Any]], int]] = deque()
    held = 0
    chunks = _chunks(jobs)
    try:
        while True:
            while (
                len(window) < limit
                and held < _MAX_BYTES_IN_FLIGHT
                and not (len(window) > limit // 4 and window[0][1].done())
                and (chunk := next(chunks, None))
            ):
                images, inputs, size = chunk
                window.append((images, executor.submit(_Chunk.run, _Chunk(function, inputs)), size))
                held += size
            if not window:
                return
            images, future, size = window[0]
            yield from zip(images, future.result(), strict=True)
            window.popleft()
            held -= size
    finally:
        for _, future, _ in window:
            future.cancel()


def _chunks(jobs: Iterator[tuple[Any, Any]]) -> Iterator[tuple[list[Any], list[Any], int]]:
    """Images, inputs and bytes held. Chunks start small, so that a short batch still spreads."""
    images, inputs, size = [], [], 0
    for position, (image, given) in enumerate(jobs):
        images.append(image)
        inputs.append(given)
        size += _bytes_held(given)
        if len(images) >= min(_MAX_CHUNK, 4 + position // 16) or size >= _MAX_CHUNK_BYTES:
            yield images, inputs, size
            images, inputs, size = [], [], 0
    if images:
        yield images, inputs, size


def _bytes_held(image: object) -> int:
    if isinstance(image, Image.Image):
        return 4 * image.width * image.height
    return len(image) if isinstance(image, bytes | bytearray) else getattr(image, "nbytes", 0)
