"""The public face of the index. It checks arguments; the other modules do the work."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from colorhist._api.extract import ChannelOrder
from colorhist._descriptor import Descriptor, describer
from colorhist._support.arguments import flag, listed, real, thread_count, wrong_type
from colorhist._support.batch import map_images
from colorhist._support.spelling import as_listed
from colorhist.errors import ArgumentError, ArgumentTypeError, Error, StorageError, UnknownIdError
from colorhist.index import editing
from colorhist.index.failures import title
from colorhist.index.keys import Id, IdLike, to_keys
from colorhist.index.paths import locate, path_argument, prefix_argument, spelling
from colorhist.index.repair import RepairReport, repair
from colorhist.index.search.searchable import PathLike, Searchable
from colorhist.index.search.selection import IdMasks
from colorhist.index.storage.locks import WriterLock
from colorhist.index.storage.store import Store
from colorhist.index.storage.writer import Writer, migrate, write
from colorhist.index.sync.records import Quality
from colorhist.index.sync.update import Progress, Update
from colorhist.index.update import UpdateReport
from colorhist.reading import ImageLike

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")


class Index(Searchable):
    """A searchable collection of images, stored in the folder `path` or else kept in memory.

    A missing index is created, unless `read_only`. Changes are on disk when their call returns.
    Any number of threads and processes may search while one writes; another process that wants to
    write waits for up to `timeout` seconds.

    An id is a string or an integer. `update` gives each file its absolute path as id, and any other
    path to that file finds it too.

    Every search returns up to `k` hits that score at least `min_score`, best first, with ties in
    order of id. `Conditions` limit which images take part, before they are ranked.
    """

    def __init__(
        self, path: PathLike | None = None, *, read_only: bool = False, timeout: float = 30.0
    ) -> None:
        self._read_only, self._timeout = flag(read_only, "read_only"), _seconds(timeout)
        if path is None and read_only:
            raise ArgumentError("read_only needs a path")
        folder = None if path is None else os.path.realpath(path_argument(path, "path"))
        self._store = Store(folder, create=not read_only)
        self._lock = WriterLock(folder, self._timeout)
        self._id_masks = IdMasks()
        if not read_only:
            migrate(self._store)

    @property
    def path(self) -> str | None:
        """The folder that holds the index, or None if it is in memory."""
        return self._store.path

    def close(self) -> None:
        """Frees the index's files and memory."""
        self._store.close()
        self._id_masks = IdMasks()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.path is None:
            raise ArgumentTypeError("an Index in memory cannot be pickled; give it a path")
        return partial(Index, read_only=self._read_only, timeout=self._timeout), (self.path,)

    def __repr__(self) -> str:
        return "Index()" if self.path is None else f"Index({self.path!r})"

    def __len__(self) -> int:
        return self._store.snapshot().count

    def __iter__(self) -> Iterator[Id]:
        return self.ids()

    def __contains__(self, id: IdLike) -> bool:
        return bool(locate(self._store.snapshot(), to_keys([id], "ids"))[0].found()[0])

    def __getitem__(self, id: IdLike) -> Descriptor:
        """The stored descriptor, which also serves as a query."""
        snapshot = self._store.snapshot()
        descriptor = snapshot.descriptor(locate(snapshot, to_keys([id], "ids"))[0])
        if descriptor is None:
            raise UnknownIdError(id)
        return descriptor

    def ids(self, folder: PathLike | None = None) -> Iterator[Id]:
        """The ids as they are now, or those under `folder`, in order: strings, then integers."""
        snapshot = self._store.snapshot()
        return snapshot.ids(prefix_argument(snapshot, folder))

    def verify(self) -> None:
        """Reads the whole index, and raises IndexFormatError if any of it is damaged."""
        self._store.verify()

    def update(
        self,
        folder: PathLike,
        *,
        previews: bool = False,
        threads: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> UpdateReport:
        """Adds, updates and removes entries to match the images under `folder`.

        Only new and changed files are decoded, and work is committed about once a second. Other
        folders, ids from `add` and files that cannot be reached just now keep their entries.

        `previews` describes a file by its embedded thumbnail if it has a good one, which is much
        faster and a little worse. The next plain `update` reads those files in full.

        `progress(done, total)` counts the files seen while `total` is None, then the files read.
        """
        least = Quality.PREVIEW if flag(previews, "previews") else Quality.FULL
        return self._update(folder, previews, least, threads, executor, progress)

    def _update(
        self,
        folder: PathLike,
        previews: bool,
        least: Quality,
        threads: int | None,
        executor: Executor | None,
        progress: Progress | None,
    ) -> UpdateReport:
        path, workers = path_argument(folder, "folder"), thread_count(threads)
        if progress is not None and not callable(progress):
            raise wrong_type("progress", "a function of (done, total)", progress)

        def run(writer: Writer) -> UpdateReport:
            root = as_listed(spelling(self._store.snapshot(), path))
            update = Update(writer, root, least, progress or (lambda *_: None))
            return update.run(previews, workers, executor)

        return self._write(run)

    def add(
        self,
        ids: Iterable[IdLike],
        images: Iterable[ImageLike | Descriptor],
        *,
        channel_order: ChannelOrder = "rgb",
        threads: int | None = None,
        executor: Executor | None = None,
        on_error: Callable[[Any, Error], object] | None = None,
    ) -> None:
        """Stores each image or Descriptor under its id, replacing any entry that has that id.

        If the call fails, nothing is added. A bad image fails it, unless `on_error(image, error)`
        is there to be told. `error.id` is then the image's id.
        """
        keys = to_keys(ids := listed(ids, "ids", "ids"), "ids")
        editing.require_different(keys)
        work, workers = describer(channel_order), thread_count(threads)
        if isinstance(images, list | tuple) and all(type(i) is Descriptor for i in images):
            workers, executor = 1, None
        if on_error is not None and not callable(on_error):
            raise wrong_type("on_error", "a function of (image, error)", on_error)
        failures: list[tuple[Any, Error]] = []
        note = None if on_error is None else lambda image, error: failures.append((image, error))
        described = map_images(work, images, threads=workers, executor=executor, on_error=note)
        if isinstance(images, Sized) and len(images) != len(keys):
            raise ArgumentError(f"ids has {len(keys)} items, but images has {len(images)}")
        with closing(described):
            told = (
                editing.with_ids(ids, described, failures, on_error)
                if on_error is not None
                else described
            )
            self._write(partial(editing.add, keys=keys, described=told))

    def remove(self, ids: Iterable[IdLike]) -> int:
        """Removes those of `ids` that are in the index, and returns how many were."""
        keys = to_keys(listed(ids, "ids", "ids"), "ids")
        return self._write(partial(editing.remove, keys=keys))

    def move(self, old: PathLike, new: PathLike) -> int:
        """Follows a library from the folder `old` to `new`, and returns how many ids changed.

        No photo is touched. A later `update(new)` decodes only the files whose contents differ.
        """
        source, target = path_argument(old, "old"), path_argument(new, "new")
        return self._write(partial(editing.move, source=source, target=target))

    @staticmethod
    def repair(path: PathLike, *, timeout: float = 30.0) -> RepairReport:
        """Makes a damaged index usable again: keeps what is sound, and reports what is lost.

        The next `update` reads the lost files again. A sound index is left as it is.
        """
        return repair(os.path.realpath(path_argument(path, "path")), _seconds(timeout))

    def _forget(self, folder: PathLike) -> int | None:
        return self._write(partial(editing.forget, folder=path_argument(folder, "folder")))

    def _in_memory(self) -> Index:
        copy = Index()
        copy._store = self._store.in_memory()
        return copy

    def _write(self, action: Callable[[Writer], T]) -> T:
        if self._read_only:
            raise StorageError(f"{title(self.path)} was opened with read_only=True")
        return write(self._store, self._lock, action)


def _seconds(timeout: float) -> float:
    if not (seconds := real(timeout, "timeout")) >= 0:
        raise ArgumentError("timeout must be at least 0")
    return seconds
