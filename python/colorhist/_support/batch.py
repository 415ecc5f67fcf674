"""Runs one function over many images: in order, lazily, with a bounded amount of work in flight."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from PIL import Image

from colorhist._support.arguments import thread_count
from colorhist.errors import ArgumentTypeError, Error

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

# An image as the caller gave it, and as we hand it to the function.
_Job: TypeAlias = tuple[Any, Any]
# The function's result, or else the error that it raised for bad input.
_Outcome: TypeAlias = tuple[Any, Error | None]
_Outcomes: TypeAlias = Generator[tuple[Any, _Outcome], None, None]

_PATHS = (str, os.PathLike)
# How far ahead of the consumer each thread may work, in paths. An image in memory counts as
# several, because waiting costs its whole size.
_PATHS_PER_THREAD, _PATHS_PER_IMAGE = 16, 8


def map_images(
    function: Callable[[Item], Result],
    images: Iterable[Item],
    *,
    threads: int | None = None,
    executor: Executor | None = None,
    on_error: Callable[[Item, Error], object] | None = None,
) -> Generator[Result | None, None, None]:
    """Yields `function(image)` for each image, in order.

    The work runs on `threads` threads that end with the iterator, or on `executor` (or a Dask
    client), for which `function` must be picklable. `images` and `on_error` are only used on the
    caller's thread. When `function` raises a colorhist.Error, `on_error(image, error)` is told
    and None is yielded; with no `on_error`, the error is raised and names the image.
    """
    _check_many(images)
    count = thread_count(threads)
    if on_error is not None and not callable(on_error):
        raise ArgumentTypeError(f"on_error must be a function of (image, error), not {on_error!r}")
    attempt = partial(_attempt, function)
    outcomes: _Outcomes
    if executor is not None:
        from colorhist._support.executor import as_executor, on_executor

        outcomes = on_executor(attempt, _jobs(images, remote=True), as_executor(executor))
    elif count == 1:
        outcomes = ((image, attempt(image)) for image in images)
    else:
        outcomes = _on_threads(function, _jobs(images), count)
    return _results(outcomes, on_error)


def _check_many(images: object) -> None:
    message = "images must be a list or other iterable of images, not "
    if isinstance(images, _PATHS):
        raise ArgumentTypeError(
            message + "one path: pass [path], or for a folder its files, as from Path.glob"
        )
    is_one_array = isinstance(images, np.ndarray) and (
        images.dtype.kind in "buif"
        and (images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4))
    )
    if (
        is_one_array
        or isinstance(images, bytes | bytearray | Image.Image)
        or hasattr(images, "read")
    ):
        raise ArgumentTypeError(message + "one image: pass [image]")
    if isinstance(images, Mapping) or not isinstance(images, Iterable):
        raise ArgumentTypeError(message + type(images).__name__)


def _jobs(images: Iterable[Any], *, remote: bool = False) -> Iterator[_Job]:
    from colorhist.reading.open_inputs import snapshot

    # We read ahead, and a generator may reuse what it gave us: a video's frame buffer, an
    # animation's one PIL image, a file inside a `with` block.
    stable = isinstance(images, Sequence | np.ndarray)
    for image in images:
        # An open file cannot be sent to another process, but its bytes can.
        as_it_is = isinstance(image, _PATHS) or (stable and not (remote and hasattr(image, "read")))
        yield image, image if as_it_is else snapshot(image)


def _attempt(function: Callable[[Any], Any], image: object) -> _Outcome:
    try:
        return function(image), None
    except Error as error:
        return None, error


def _results(
    outcomes: _Outcomes, on_error: Callable[[Any, Error], object] | None
) -> Generator[Any, None, None]:
    with closing(outcomes):
        for position, (image, (result, error)) in enumerate(outcomes):
            if error is not None:
                if on_error is None:
                    raise _named(error, image, position) from error
                on_error(image, error)
            yield result


def _named(error: Error, image: object, position: int) -> Error:
    name = repr(os.fsdecode(image)) if isinstance(image, _PATHS) else f"images[{position}]"
    named = type(error)(str(error) if name in str(error) else f"{name}: {error}")
    vars(named).update(vars(error))
    return named


class _Task:
    """One image's turn on a thread."""

    __slots__ = ("_crash", "_input", "_outcome", "cost", "image", "unfinished")

    def __init__(self, job: _Job) -> None:
        self.image, self._input = job
        self.cost = 1 if isinstance(self.image, _PATHS) else _PATHS_PER_IMAGE
        self._crash: BaseException | None = None
        self.unfinished = threading.Lock()
        self.unfinished.acquire()

    def run(self, function: Callable[[Any], Any], catch: type[BaseException]) -> None:
        try:
            self._outcome = _attempt(function, self._input)
        except catch as crash:
            self._crash = crash
        self._input = None
        self.unfinished.release()

    def outcome(self) -> _Outcome:
        self.unfinished.acquire()
        if self._crash is not None:
            raise self._crash
        return self._outcome


def _on_threads(function: Callable[[Any], Any], jobs: Iterator[_Job], count: int) -> _Outcomes:
    """The caller's thread is one of the `count`, so nobody has to be woken for each result."""
    waiting: SimpleQueue[_Task | None] = SimpleQueue()
    window: deque[_Task] = deque()
    helpers: list[threading.Thread] = []
    room = _PATHS_PER_THREAD * count

    def help_out() -> None:
        while task := waiting.get():
            task.run(function, BaseException)

    def take() -> _Task | None:
        try:
            return waiting.get_nowait()
        except Empty:
            return None

    try:
        while True:
            while room > 0 and (job := next(jobs, None)):
                window.append(_Task(job))
                waiting.put(window[-1])
                room -= window[-1].cost
                if len(helpers) + 1 < min(count, len(window)):
                    # A daemon, so that an abandoned iterator cannot keep the process alive.
                    helper = threading.Thread(target=help_out, name="colorhist", daemon=True)
                    helper.start()
                    helpers.append(helper)
            if not window:
                return
            first = window.popleft()
            while first.unfinished.locked() and (task := take()):
                task.run(function, Exception)  # Ctrl-C goes straight through
            room += first.cost
            yield first.image, first.outcome()
    finally:
        while take():
            pass
        for _ in range(count):
            waiting.put(None)
        for helper in helpers:
            if helper is not threading.current_thread():  # the garbage collector may call us
                helper.join()
