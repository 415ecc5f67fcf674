"""What search knows about an image, and its stored form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from colorhist import _core
from colorhist._api.extract import ChannelOrder, mask_array
from colorhist._histogram import Histogram, wrap
from colorhist._support.arguments import choice, thread_count, wrong_type
from colorhist._support.batch import map_images
from colorhist.errors import ArgumentError, ArgumentTypeError, Error
from colorhist.reading import ImageLike, Picture, load_picture

if TYPE_CHECKING:
    from concurrent.futures import Executor

SegmentView: TypeAlias = Mapping[str, Any]
"""Descriptors as a uint8 array for each of COLUMNS, with a row for each image. Any bytes are safe.

The arrays of an index come with their CheckedBlocks, under "blocks".
"""

COLUMNS: dict[str, int] = _core.DESCRIPTOR_COLUMNS
"""The bytes in a row of each column."""

_MAGIC = b"ClrD"

SETTINGS = {
    "version": _core.DESCRIPTOR_VERSION,
    "working_pixels": _core.WORKING_PIXELS,
    "least_decoded_side": _core.LEAST_DECODED_SIDE,
    "columns": COLUMNS,
}
"""Descriptors can be compared only if these were the same when they were made."""


class Descriptor:
    """An image's colors, texture and layout, from `describe`. Immutable, hashable and picklable."""

    __slots__ = ("_described",)
    _described: _core.Descriptor

    def __init__(self, *_: object) -> None:
        raise ArgumentTypeError("make a Descriptor with colorhist.describe(image)")

    @property
    def histogram(self) -> Histogram:
        """The image's colors, largest first, with shares as weights."""
        return wrap(self._described.histogram())

    @property
    def size(self) -> tuple[int, int] | None:
        """The upright image's width and height, unless version 1 described it."""
        facts = self._described.facts()
        return (facts.width, facts.height) if facts.width else None

    def to_bytes(self) -> bytes:
        """A form to store or send, which `from_bytes` reads in this and every later release."""
        return _MAGIC + bytes([_core.DESCRIPTOR_VERSION]) + self._described.to_bytes()

    @staticmethod
    def from_bytes(data: bytes | bytearray | memoryview) -> Descriptor:
        """The descriptor that `to_bytes` gave these bytes for."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise wrong_type("data", "bytes", data)
        magic, found, rest = bytes(data).partition(_MAGIC)
        if magic or not found or not rest:
            raise ArgumentError("data is not from Descriptor.to_bytes")
        return _restore(rest[0], rest[1:])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Descriptor):
            return NotImplemented
        return self._described.to_bytes() == other._described.to_bytes()

    def __hash__(self) -> int:
        return hash(self._described.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (_core.DESCRIPTOR_VERSION, self._described.to_bytes())

    def __repr__(self) -> str:
        return repr(self.histogram).replace("Histogram", "Descriptor", 1)

    def _repr_html_(self) -> str:
        return self.histogram._repr_html_()


def wrap_descriptor(native: _core.Descriptor) -> Descriptor:
    """The public form of a descriptor from the core."""
    descriptor = object.__new__(Descriptor)
    descriptor._described = native
    return descriptor


def _restore(version: int, data: bytes) -> Descriptor:
    return wrap_descriptor(_core.Descriptor(version, data))


def describe(
    image: ImageLike | Descriptor,
    *,
    mask: ArrayLike | None = None,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> Descriptor:
    """The descriptor that search uses. It ranks images better than a histogram does.

    `similarity`, `distance`, `pairwise_distances`, `classify` and `kmeans` take it in place of a
    histogram. The options are those of `histogram`. A Descriptor comes back as it is.
    """
    if isinstance(image, Descriptor):
        if mask is not None:
            raise ArgumentError("mask needs an image, not a Descriptor")
        return image
    plane, workers = mask_array(mask), thread_count(threads)
    side = _core.LEAST_DECODED_SIDE if plane is None else None
    picture = load_picture(image, channel_order=channel_order, at_least=side)
    return _with_facts(_core.describe(picture.pixels, plane, workers), picture)


def describe_file(path: str, previews: bool = False) -> Descriptor:
    """`describe` on one thread. One made from a preview, if that is allowed, is provisional."""
    picture = load_picture(path, at_least=_core.LEAST_DECODED_SIDE, previews=previews)
    return _with_facts(_core.describe(picture.pixels, None, 1), picture)


def _with_facts(native: _core.Descriptor, picture: Picture) -> Descriptor:
    return wrap_descriptor(native.with_facts(picture.width, picture.height, picture.is_preview))


def describer(channel_order: ChannelOrder) -> Callable[[ImageLike | Descriptor], Descriptor]:
    """`describe` for one image of a batch. A bad option is refused now, and not for each image."""
    choice(channel_order, "channel_order", get_args(ChannelOrder))
    return partial(describe, channel_order=channel_order, threads=1)


@overload
def descriptors(
    images: Iterable[ImageLike | Descriptor],
    *,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
    executor: Executor | None = None,
    on_error: None = None,
) -> list[Descriptor]: ...
@overload
def descriptors(
    images: Iterable[ImageLike | Descriptor],
    *,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
    executor: Executor | None = None,
    on_error: Callable[[Any, Error], object],
) -> list[Descriptor | None]: ...
def descriptors(
    images: Iterable[ImageLike | Descriptor],
    *,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
    executor: Executor | None = None,
    on_error: Callable[[Any, Error], object] | None = None,
) -> list[Descriptor] | list[Descriptor | None]:
    """`describe` for many images, in order and in parallel, in the way of `histograms`."""
    work = describer(channel_order)
    return list(map_images(work, images, threads=threads, executor=executor, on_error=on_error))


def pack(items: Iterable[Descriptor]) -> dict[str, NDArray[np.uint8]]:
    """The descriptors as a SegmentView."""
    data = b"".join(item._described.to_bytes() for item in items)
    rows = np.frombuffer(data, np.uint8).reshape(-1, sum(COLUMNS.values()))
    parts = np.split(rows, np.cumsum(list(COLUMNS.values()))[:-1], axis=1)
    return {name: part.copy() for name, part in zip(COLUMNS, parts, strict=True)}


def unpack(segment: SegmentView, row: int) -> Descriptor:
    """The descriptor in a row of a SegmentView."""
    data = b"".join(segment[name][row].tobytes() for name in COLUMNS)
    return wrap_descriptor(_core.Descriptor(_core.DESCRIPTOR_VERSION, data))
