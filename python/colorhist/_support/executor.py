"""Runs a batch on a concurrent.futures.Executor, such as Dask's, in chunks."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from PIL import Image

from colorhist.errors import ArgumentTypeError

# A task costs Dask about 2 ms, the time of a few small photos.
_MAX_CHUNK, _MAX_CHUNK_BYTES = 64, 8 << 20
_MAX_CHUNKS_IN_FLIGHT, _MAX_BYTES_IN_FLIGHT = 512, 512 << 20
_CHUNKS_PER_WORKER = 4

# Starts a task that applies a function to each of a list of images.
_Submit: TypeAlias = Callable[[Callable[[Any], Any], list[Any]], Future[list[Any]]]


def submitter(executor: Any) -> _Submit:
    """How to start tasks on `executor`, which may be a Dask client."""
    if hasattr(executor, "get_executor"):
        return partial(_submit_to_dask, executor, {})
    if type(executor).__module__ == "distributed.cfexecutor":
        # What `Client.get_executor` gives never resolves a future whose result cannot be fetched.
        return partial(_submit_to_dask, executor._client, executor._kwargs)
    if not hasattr(executor, "submit"):
        raise ArgumentTypeError(
            f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}"
        )
    return partial(executor.submit, _apply)


def _apply(function: Callable[[Any], Any], images: list[Any]) -> list[Any]:
    return [function(image) for image in images]


def _submit_to_dask(
    client: Any, options: dict[str, Any], function: Callable[[Any], Any], images: list[Any]
) -> Any:
    import cloudpickle

    # A worker dies of a task that it cannot unpickle. So these local functions, which travel as
    # code and need nothing of ours, compare versions before they open the rest.
    def version() -> str:
        import colorhist

        descriptor = getattr(colorhist._core, "DESCRIPTOR_VERSION", 1)
        return f"colorhist {colorhist.__version__} (descriptor {descriptor})"

    def read_images(wanted: str, task: bytes) -> Any:
        if version() != wanted:
            raise RuntimeError(f"a worker has {version()}; install {wanted} on every machine")
        return pickle.loads(task)()

    task = cloudpickle.dumps(partial(_apply, function, images))
    # Dask would reuse the result of a pure task, also for a file that has since changed.
    return client.submit(read_images, version(), task, **options | {"pure": False})


def on_executor(
    function: Callable[[Any], Any],
    jobs: Iterator[tuple[Any, Any]],
    submit: _Submit,
    workers: int | None,
) -> Generator[tuple[Any, Any], None, None]:
    """For each (image, input) of `jobs`, in order, yields (image, function(input))."""
    limit = _CHUNKS_PER_WORKER * workers if workers else _MAX_CHUNKS_IN_FLIGHT
    window: deque[tuple[list[Any], Future[list[Any]], int]] = deque()
    held = 0
    chunks = _chunks(jobs)
    try:
        while True:
            while (
                len(window) < limit
                and held < _MAX_BYTES_IN_FLIGHT
                and not (len(window) > limit // _CHUNKS_PER_WORKER and window[0][1].done())
                and (chunk := next(chunks, None))
            ):
                images, inputs, size = chunk
                window.append((images, submit(function, inputs), size))
                held += size
            if not window:
                return
            images, future, size = window[0]
            yield from zip(images, future.result(), strict=True)
            window.popleft()
            held -= size
    finally:
        for _, future, _ in window:
            with suppress(Exception):  # Dask raises if its scheduler is gone.
                future.cancel()


def _chunks(jobs: Iterator[tuple[Any, Any]]) -> Iterator[tuple[list[Any], list[Any], int]]:
    """Images, inputs and bytes held. Chunks start small, so that a short batch still spreads."""
    images, inputs, size = [], [], 0
    for position, (image, given) in enumerate(jobs):
        images.append(image)
        inputs.append(os.fspath(given) if isinstance(given, os.DirEntry) else given)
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
