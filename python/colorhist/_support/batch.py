"""Runs one function over many images: in order, lazily, with a bounded amount of work in flight."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from PIL import Image

from colorhist._support.arguments import thread_count
from colorhist._support.budget import admitted, is_admitted
from colorhist.errors import ArgumentTypeError, Error

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

# An image as the caller gave it, and as we hand it to the function.
_Job: TypeAlias = tuple[Any, Any]
# The function's result, or else the error that it raised for bad input.
_Outcome: TypeAlias = tuple[Any, Error | None]
_Done: TypeAlias = list[tuple[Any, _Outcome]]
_Outcomes: TypeAlias = Generator[tuple[Any, _Outcome], None, None]

_PATHS = (str, os.PathLike)
# How far ahead of the consumer each thread may work, in paths. An image that only we hold counts
# as several, because waiting costs its whole size.
_PATHS_PER_THREAD, _PATHS_PER_IMAGE = 16, 8
# Handing over a task takes a tenth as long as the histogram of a small JPEG.
_PATHS_PER_TASK = 4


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
    and None is yielded; with no `on_error`, the error is raised and names the image. Large
    images take turns, to stay within the process's memory.
    """
    check_many(images, "images")
    count = thread_count(threads)
    if on_error is not None and not callable(on_error):
        raise ArgumentTypeError(f"on_error must be a function of (image, error), not {on_error!r}")
    attempt = partial(_attempt, function)
    outcomes: _Outcomes
    if executor is not None:
        from colorhist._support.executor import on_executor, submitter

        # The standard pools know their size. A cluster may be large, and may grow.
        size = getattr(executor, "_max_workers", None)
        jobs = _jobs(images, remote=True)
        outcomes = on_executor(partial(admitted, attempt), jobs, submitter(executor), size)
    elif count == 1 or is_admitted():  # More threads would wait for the room that this one holds.
        outcomes = ((image, attempt(image)) for image in images)
    else:
        outcomes = _on_threads(attempt, _jobs(images), count, partial(_cost, held=_is_held(images)))
    return _results(outcomes, on_error)


def check_many(images: object, name: str) -> None:
    """Refuses one image in place of several, since its rows or bytes could pass for images."""
    message = f"{name} must be a list or other iterable of images, not "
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


def _is_held(images: object) -> bool:
    """Whether the caller keeps all the images, unchanged, until the batch ends."""
    return isinstance(images, Sequence | np.ndarray)


def _cost(job: _Job, held: bool) -> int:
    return 1 if held or isinstance(job[0], _PATHS) else _PATHS_PER_IMAGE


def _jobs(images: Iterable[Any], *, remote: bool = False) -> Iterator[_Job]:
    from colorhist.reading.open_inputs import snapshot

    # We read ahead, and a generator may reuse what it gave us: a video's frame buffer, an
    # animation's one PIL image, a file inside a `with` block.
    stable = _is_held(images)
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


def _on_threads(
    attempt: Callable[[Any], _Outcome],
    jobs: Iterator[_Job],
    count: int,
    cost_of: Callable[[_Job], int],
) -> _Outcomes:
    first = list(islice(jobs, count))
    pool = _started_pool(len(first))
    stopped, caller = threading.Event(), threading.get_ident()

    def run(task: list[_Job]) -> _Done:
        return [(i, admitted(attempt, given, stopped)) for i, given in task if not stopped.is_set()]

    def start(task: list[_Job]) -> Callable[[], _Done]:
        # Pools refuse work once the main thread has ended, though the caller's may go on.
        with suppress(RuntimeError):
            if pool:
                return pool.submit(run, task).result
        return partial(run, task)

    window: deque[tuple[Callable[[], _Done], int]] = deque()
    room = _PATHS_PER_THREAD * count
    tasks = _tasks(chain(iter(first), jobs), room, cost_of)
    del first  # It may hold large images.
    try:
        while True:
            while room > 0 and (task := next(tasks, None)):
                cost = sum(map(cost_of, task))
                window.append((start(task), cost))
                room -= cost
            if not window:
                return
            finish, cost = window.popleft()
            room += cost
            yield from finish()
    finally:
        stopped.set()
        if pool:  # The garbage collector may call us on one of its threads.
            pool.shutdown(wait=threading.get_ident() == caller, cancel_futures=True)


def _tasks(jobs: Iterator[_Job], step: int, cost_of: Callable[[_Job], int]) -> Iterator[list[_Job]]:
    """Groups cheap jobs, one more after each `step`, so that a short batch still spreads."""
    task = []
    for position, job in enumerate(jobs):
        task.append(job)
        if cost_of(job) > 1 or len(task) >= min(_PATHS_PER_TASK, 1 + position // step):
            yield task
            task = []
    if task:
        yield task


def _started_pool(count: int) -> Executor | None:
    """A pool of `count` running threads, or fewer if the system refuses. None stands for one."""
    if count < 2:
        return None
    # A pool starts its threads as work comes, and loses the task's future if one fails to start.
    gate, started = threading.Event(), 0
    try:
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(count, "colorhist")
        while started < count:
            pool.submit(gate.wait)
            started += 1
        return pool
    except RuntimeError:
        pass
    finally:
        gate.set()
    if started:
        pool.shutdown()
    return _started_pool(started // 2)  # Decoders need threads and memory too.
