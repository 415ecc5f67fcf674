"""Test collections in which each query photo is pasted, scaled down, into several others."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from colorhist._support.arguments import integer, number_array, real
from colorhist.errors import ArgumentError
from colorhist.evaluation.photos import (
    SIZE,
    OnError,
    Photo,
    Photos,
    colorfulness,
    draw_photos,
    list_photos,
    resized,
    too_few,
)

SCALES = {"1/4": 0.25, "1/2": 0.5, "3/4": 0.75}
"""The scales of the published test."""
HARD_SCALES = (0.25, 0.6)

# The photos are held in memory, at 0.3 MB each.
_MAX_HOST_PHOTOS = 2000
_JPEG_QUALITY = 80


class _Host(NamedTuple):
    """One of the equal parts of a photo. Composites that shared a host would find each other."""

    photo: Photo
    part: int
    parts: int

    def pixels(self) -> Photo:
        """A copy of the part, stretched to SIZE."""
        columns = math.ceil(math.sqrt(self.parts))
        row, column = divmod(self.part, columns)
        strip = np.array_split(self.photo, math.ceil(self.parts / columns))[row]
        return resized(np.array_split(strip, columns, axis=1)[column], SIZE).copy()


@dataclass(frozen=True, eq=False, repr=False)
class Composites:
    """Composites of 384×256 pixels, by position or by iteration. Each is made when asked for."""

    labels: NDArray[np.intp]
    """For each composite, the position of the query that it holds."""
    _patches: list[Photo]
    _hosts: list[_Host]
    _scales: NDArray[np.float64]
    _offsets: NDArray[np.float64]  # (x, y), as shares of the room that the patch leaves
    _gains: NDArray[np.float64] | None  # None in the original test

    @cached_property
    def queries(self) -> list[Photo]:
        """The patches' very pixels in the original test; the whole photos in the hard one."""
        if self._gains is not None:
            return self._patches
        return [resized(photo, self._patch_size(0)) for photo in self._patches]

    @property
    def boxes(self) -> NDArray[np.float64]:
        """Where each composite's patch is: left, top, right, bottom, from 0 to 1."""
        return np.asarray(np.divide([self._pixel_box(i) for i in range(len(self))], SIZE * 2))

    @property
    def host_photos(self) -> int:
        """How many photos the hosts come from. If fewer than the composites, some were cut up."""
        return sum(host.part == 0 for host in self._hosts)

    def at_scale(self, scale: float) -> Composites:
        """The same photos and pairings, with every patch at `scale` a side."""
        return replace(self, _scales=np.full(len(self), _checked_scale(scale)))

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Photo]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, position: int) -> Photo:
        left, top, right, bottom = self._pixel_box(position)
        patch = self.queries[self.labels[position]]
        composite = self._hosts[position].pixels()
        if self._gains is None:
            composite[top:bottom, left:right] = patch
            return composite
        composite[top:bottom, left:right] = resized(patch, self._patch_size(position))
        levels = np.rint(np.arange(256) * self._gains[position]).clip(0, 255).astype(int)
        file = io.BytesIO()
        Image.fromarray(composite).point(levels.tolist() * 3).save(
            file, "JPEG", quality=_JPEG_QUALITY
        )
        return np.array(Image.open(file, formats=["JPEG"]))

    def __repr__(self) -> str:
        return f"<{len(self)} composites of {len(self._patches)} queries>"

    def _patch_size(self, position: int) -> tuple[int, int]:
        width, height = (max(round(side * self._scales[position]), 1) for side in SIZE)
        return width, height

    def _pixel_box(self, position: int) -> tuple[int, int, int, int]:
        width, height = self._patch_size(position)
        x, y = self._offsets[position]
        left, top = int(x * (SIZE[0] - width + 1)), int(y * (SIZE[1] - height + 1))
        return left, top, left + width, top + height


def _checked_scale(scale: float) -> float:
    if not 0 < real(scale, "scale") <= 1:
        raise ArgumentError("scale must be above 0 and at most 1")
    return float(scale)


def _deal(pool: list[Photo], queries: int, hosts: int, random: np.random.Generator) -> list[_Host]:
    """A host for each composite. The least used photos go first, and none twice to one query."""
    uses, dealt = np.zeros(len(pool), int), []
    for _ in range(queries):
        hand = np.argsort(uses + random.random(len(pool)))[:hosts]
        dealt += [(i, int(uses[i])) for i in hand]
        uses[hand] += 1
    return [_Host(pool[i], part, int(uses[i])) for i, part in dealt]


def _pair_up(
    photos: Photos,
    queries: int,
    hosts: int,
    seed: int,
    threads: int | None,
    on_error: OnError,
    *,
    colorful: bool,
) -> tuple[Composites, np.random.Generator]:
    """Composites whose scales are still to be set, and the generator to draw them from."""
    queries, hosts = integer(queries, "queries", low=1), integer(hosts, "hosts", low=1)
    random = np.random.default_rng(integer(seed, "seed", high=2**64 - 1))
    images = list_photos(photos, on_error)
    needed, found = queries + hosts, len(images)
    if found >= needed:
        wanted = queries + max(min(queries * hosts, _MAX_HOST_PHOTOS), hosts)
        drawn = draw_photos(images, wanted, random, threads, on_error)
        found = len(drawn)
    if found < needed:
        reason = f"{queries} queries and {hosts} other photos as hosts; both can be lowered"
        raise too_few(found, needed, reason)
    if colorful:
        ranked = np.argsort([-colorfulness(photo) for photo in drawn], kind="stable")
        # The queries stay in random order, so that the first few are a fair sample.
        drawn = [drawn[i] for i in (*sorted(ranked[:queries]), *ranked[queries:])]
    dealt = _deal(drawn[queries:], queries, hosts, random)
    labels, offsets = np.arange(queries).repeat(hosts), random.random((len(dealt), 2))
    return Composites(labels, drawn[:queries], dealt, np.ones(len(dealt)), offsets, None), random


def original_composites(
    photos: Photos,
    *,
    scale: float = 0.5,
    queries: int = 100,
    hosts: int = 20,
    seed: int = 0,
    threads: int | None = None,
    on_error: OnError = None,
) -> Composites:
    """The published test: each query, at `scale` a side, is pasted into `hosts` other photos.

    `photos` is a folder or a list of images. As many as are needed are drawn at random and
    stretched to 384×256. The most colorful are the queries, and each composite has one of the rest
    as its own host. If they are too few, they are cut into parts that share no pixel. With
    `on_error(image, error)`, unreadable ones are skipped.
    """
    _checked_scale(scale)
    composites, _ = _pair_up(photos, queries, hosts, seed, threads, on_error, colorful=True)
    return composites.at_scale(scale)


def hard_composites(
    photos: Photos,
    *,
    queries: int = 50,
    hosts: int = 20,
    seed: int = 0,
    threads: int | None = None,
    on_error: OnError = None,
) -> Composites:
    """Like `original_composites`, but no composite holds a query's very pixels.

    The query is a whole photo, colorful or not. Each composite has its own patch scale (0.25 to
    0.6) and overall brightness gain (±8%), and goes through JPEG at quality 80.
    """
    composites, random = _pair_up(photos, queries, hosts, seed, threads, on_error, colorful=False)
    count = len(composites)
    scales, gains = random.uniform(*HARD_SCALES, count), random.uniform(0.92, 1.08, count)
    return replace(composites, _scales=scales, _gains=gains)


def box_overlap(boxes: ArrayLike, others: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union of boxes (..., 4) as left, top, right, bottom, which broadcast."""
    a, b = number_array(boxes, "boxes").astype(float), number_array(others, "others").astype(float)
    if a.shape[-1:] != (4,) or b.shape[-1:] != (4,):
        raise ArgumentError(f"boxes and others must have shape (..., 4), not {a.shape}, {b.shape}")
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(0).prod(axis=-1)
    union = sum((box[..., 2:] - box[..., :2]).prod(axis=-1) for box in (a, b)) - shared
    return np.asarray(shared / np.where(union > 0, union, 1))
