"""The half of Index that answers questions. It checks what they share; the other modules rank."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist._api.extract import ChannelOrder
from colorhist._api.vocabulary import default_share
from colorhist._descriptor import Descriptor, describe
from colorhist._histogram import Histogram
from colorhist._support.arguments import flag, integer, real, thread_count, wrong_type
from colorhist._support.batch import check_many
from colorhist.errors import ArgumentError, ArgumentTypeError
from colorhist.index.failures import explained
from colorhist.index.hits import Hits
from colorhist.index.keys import Id
from colorhist.index.paths import path_argument, prefix_argument
from colorhist.index.search.by_colors import amounts_in, search_colors
from colorhist.index.search.by_example import Marked, search
from colorhist.index.search.containing import (
    ColorShares,
    count_containing,
    meeting,
    search_containing,
)
from colorhist.index.search.copies import Duplicates, duplicates, search_copies
from colorhist.index.search.folders import count_by_folder
from colorhist.index.search.matches import Allowed, Matches, native_segments
from colorhist.index.search.regions import search_region
from colorhist.index.search.selection import Among, IdMasks, Selection
from colorhist.index.search.table import table
from colorhist.reading import ImageLike

if TYPE_CHECKING:
    from colorhist.index.storage.store import Store

PathLike: TypeAlias = str | os.PathLike[str]


class Conditions(TypedDict, total=False):
    """Which images a question is about. All apply together, and before any ranking."""

    folder: PathLike | None
    """Only files under this folder, at any depth."""
    among: Among
    """Only these ids, or those that a function accepts."""
    containing: ColorShares | None
    """Only images with at least these shares of colors: by default 1%, or 15% of a subject."""
    exclude: ColorShares | None
    """Only images with at most these shares."""
    tolerance: float
    """How far from a value in those two a pixel may be: 1 to 100 CIE94 units, 10 by default."""
    subject: bool
    """Whether typed colors are about the subject alone, with the backdrop left out."""
    monochrome: bool | None
    """True for only black-and-white images, also toned ones; False for only the others."""
    threads: int | None


class Options(Conditions, total=False):
    """What every search takes, besides the conditions."""

    k: int
    """The most hits to return; 10 by default."""
    offset: int
    """How many hits to pass over first. Pages never repeat or skip a hit."""
    min_score: float | None
    """Leaves out hits that score less."""


class Searchable:
    """The searches of an Index."""

    _store: Store
    _id_masks: IdMasks

    def search(
        self,
        query: ImageLike | Descriptor | Histogram,
        *,
        like: Marked = None,
        unlike: Marked = None,
        exact: bool = False,
        expand: bool = False,
        channel_order: ChannelOrder = "rgb",
        **options: Unpack[Options],
    ) -> Hits:
        """The images that look most like an image or Descriptor, or have a Histogram's mix.

        `like` and `unlike` are more images, as a person marks them among the hits. `exact` scores
        every image in full. `expand` refines the ranking with the query's nearest neighbors.
        """
        given = {"like": like, "unlike": unlike}
        marks: dict[str, Any] = {name: of for name, of in given.items() if of is not None}
        for name, images in marks.items():
            check_many(images, name)
        if options.get("offset"):  # it is searched for twice, and a stream can be read only once
            read = partial(describe, channel_order=channel_order, threads=options.get("threads"))
            query = query if isinstance(query, Histogram) else read(query)
            marks = {name: list(map(read, images)) for name, images in marks.items()}
        how: dict[str, Any] = {"exact": exact, "expand": expand, "channel_order": channel_order}
        find = partial(search, query=query, **how, **marks)
        return self._search(find, shortlisted=not exact, **options)

    def search_colors(self, colors: ColorShares | Histogram, **options: Unpack[Options]) -> Hits:
        """The images that have all of `colors`, each in about its amount.

        A dict gives amounts on any scale, and a list equal parts. A color is a word such as "red",
        an everyday name such as "navy" or "pale pink", or a value. A Histogram, such as a palette,
        gives values and their amounts. Each hit has `shares`.
        """
        if isinstance(colors, Histogram):
            colors = amounts_in(colors)
        find = partial(search_colors, colors=colors, subject=options.get("subject", False))
        return self._search(find, **options)

    def search_containing(self, colors: ColorShares, **options: Unpack[Options]) -> Hits:
        """The images with at least the shares of `colors`, those with most first.

        With no colors but some to `exclude`, those with least of them come first.
        """
        find = partial(
            search_containing,
            colors=colors,
            exclude=options.pop("exclude", None),
            tolerance=options.get("tolerance", 10.0),
            subject=options.get("subject", False),
        )
        return self._search(find, **options)

    def search_region(
        self,
        query: ImageLike | Descriptor,
        *,
        exact: bool = False,
        channel_order: ChannelOrder = "rgb",
        **options: Unpack[Options],
    ) -> Hits:
        """The images that have the query somewhere in them, at any size. Each hit has a `box`."""
        example = describe(query, channel_order=channel_order, threads=options.get("threads"))
        find = partial(search_region, query=example, exact=exact)
        return self._search(find, shortlisted=not exact, **options)

    def search_copies(
        self,
        image: ImageLike | Descriptor,
        *,
        exact: bool = False,
        channel_order: ChannelOrder = "rgb",
        **options: Unpack[Options],
    ) -> Hits:
        """The images that are the same picture, however resized, cropped, turned or filtered.

        Here `k` is 100 by default, and `min_score` is 0.5, the threshold for a copy.
        """
        example = describe(image, channel_order=channel_order, threads=options.get("threads"))
        find = partial(search_copies, query=example, exact=exact)
        options.setdefault("k", 100)
        return self._search(find, shortlisted=not exact, **options)

    def duplicates(
        self,
        other: Searchable | None = None,
        *,
        other_folder: PathLike | None = None,
        min_score: float | None = None,
        **conditions: Unpack[Conditions],
    ) -> Duplicates:
        """The pairs and groups of images that are the same picture, and score at least 0.5.

        With `other`, each pair's `a` is from this index and its `b` from that one. The conditions
        apply to this index, and `other_folder` to that one, which may be the same.
        """
        if not isinstance(other, Searchable | None):
            raise wrong_type("other", "an Index", other)
        if other is None and other_folder is not None:
            other = self
        theirs = None if other is None else other._select(folder=other_folder)
        return duplicates(self._select(**conditions), theirs, min_score, conditions.get("threads"))

    def sorted_by_color(
        self, *, k: int = sys.maxsize, offset: int = 0, **conditions: Unpack[Conditions]
    ) -> list[Id]:
        """The ids in an order that looks smooth: a vivid rainbow, a muted one, then grays."""

        def find(segments: Any, allowed: Allowed, k: int, threads: int | None, **_: Any) -> Matches:
            rows = native_segments(segments, allowed)
            return Matches(*_core.order_by_color(rows, k, thread_count(threads)))

        return [hit.id for hit in self._search(find, k=k, offset=offset, **conditions)]

    def count(self, **conditions: Unpack[Conditions]) -> int:
        """How many images meet the conditions."""
        return len(self._select(**conditions))

    def facets(
        self, *, share: float | None = None, **conditions: Unpack[Conditions]
    ) -> dict[str, int]:
        """For each basic word, how many of the images have at least `share` of it.

        That is 1% by default, or 15% of the subject with `subject`.
        """
        selection, subject = self._select(**conditions), conditions.get("subject", False)
        share = default_share(subject) if share is None else real(share, "share")
        if not 0 <= share <= 1:
            raise ArgumentError(f"share must be from 0 to 1 (0.05 for 5%), not {share:g}")
        counts = count_containing(
            selection.segments,
            selection.allowed,
            [{word: share} for word in _core.COLOR_WORDS],
            subject=subject,
            threads=conditions.get("threads"),
        )
        return dict(zip(_core.COLOR_WORDS, counts, strict=True))

    def folders(self, **conditions: Unpack[Conditions]) -> dict[str, int]:
        """For each folder, in order, how many of the images lie directly in it."""
        return count_by_folder(self._select(**conditions))

    def table(self, **conditions: Unpack[Conditions]) -> dict[str, NDArray[Any]]:
        """A NumPy column for each fact about the images, in order of id. pandas takes it as it is.

        The columns are `id`; `width` and `height`, or 0 if unknown; the share of each basic word;
        the words `subject` and `subject_second`, which may be empty; the mean `lightness`, from 0
        to 100; `colorfulness`, the mean chroma; `monochrome`; and `provisional`.
        """
        return table(self._select(**conditions))

    def export(self, file: PathLike, **conditions: Unpack[Conditions]) -> None:
        """Writes the ids and descriptors as one file, for `Collection::open` in C++.

        It appears whole or not at all, and replaces nothing but an earlier such file.
        """
        path, selection = path_argument(file, "file"), self._select(**conditions)
        keys = [id if isinstance(id, int) else key for key, id in selection.entries()]
        rows = native_segments(selection.segments, selection.allowed)
        with explained(self._store.path, "export"):
            _core.save_collection(path, rows, keys)

    def _select(
        self,
        *,
        folder: PathLike | None = None,
        among: Among = None,
        containing: ColorShares | None = None,
        exclude: ColorShares | None = None,
        tolerance: float = 10.0,
        subject: bool = False,
        monochrome: bool | None = None,
        threads: int | None = None,
        **unknown: object,
    ) -> Selection:
        if unknown:
            known = ", ".join(Conditions.__annotations__)
            raise ArgumentTypeError(f"{min(unknown)!r} is no option here; conditions are {known}")
        snapshot = self._store.snapshot()
        selection = Selection.under(snapshot, prefix_argument(snapshot, folder))
        if among is not None and not callable(among):
            selection = selection.among(self._id_masks(snapshot, among))
        if monochrome is not None:
            rows = native_segments(selection.segments, selection.allowed)
            selection = selection.narrowed(
                _core.select_monochrome(rows, flag(monochrome, "monochrome"))
            )
        if containing is not None or exclude is not None:
            colors = containing, exclude, tolerance, subject
            selection = selection.narrowed(
                meeting(selection.segments, selection.allowed, *colors, threads)
            )
        return selection.accepted_by(among) if callable(among) else selection

    def _search(
        self,
        find: Callable[..., Matches],
        *,
        shortlisted: bool = False,
        k: int = 10,
        offset: int = 0,
        min_score: float | None = None,
        **conditions: Unpack[Conditions],
    ) -> Hits:
        start = integer(offset, "offset", high=sys.maxsize)
        end = min(start + integer(k, "k", low=1, high=sys.maxsize), sys.maxsize)
        selection = self._select(**conditions)
        ask = partial(
            find,
            selection.segments,
            allowed=selection.allowed,
            min_score=min_score,
            threads=conditions.get("threads"),
        )
        found = ask(k=end)
        chosen = selection.best(found, end)
        if start:
            # A longer shortlist may turn up a hit that the earlier pages missed. Leaving out what
            # those pages held, and not the first so many, puts it on this page.
            before = ask(k=start) if shortlisted else found
            shown = (before.segments << 32 | before.rows)[selection.best(before, start)]
            chosen = chosen[~np.isin((found.segments << 32 | found.rows)[chosen], shown)][
                : end - start
            ]
        return selection.hits(found, chosen)
