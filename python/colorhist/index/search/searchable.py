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
from colorhist._descriptor import Descriptor, describe
from colorhist._histogram import Histogram
from colorhist._support.arguments import flag, integer, thread_count
from colorhist.index.hits import Hits
from colorhist.index.keys import Id
from colorhist.index.paths import prefix_argument
from colorhist.index.search.by_example import search
from colorhist.index.search.containing import ColorShares, search_containing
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
        exact: bool = False,
        expand: bool = False,
        channel_order: ChannelOrder = "rgb",
        **options: Unpack[Options],
    ) -> Hits:
        """The images that look most like an image or Descriptor, or have a Histogram's mix.

        `exact` scores every image in full instead of a shortlist. `expand` refines the ranking with
        the query's nearest neighbors.
        """
        if options.get("offset") and not isinstance(query, Histogram):  # it is searched for twice
            query = describe(query, channel_order=channel_order, threads=options.get("threads"))
        find = partial(search, query=query, exact=exact, expand=expand, channel_order=channel_order)
        return self._search(find, shortlisted=not exact, **options)

    def search_containing(
        self,
        colors: ColorShares,
        *,
        exclude: ColorShares = (),
        tolerance: float = 10.0,
        **options: Unpack[Options],
    ) -> Hits:
        """The images with at least the shares of `colors` and at most those of `exclude`.

        A basic word such as "red" matches all its shades, and any other color matches within
        `tolerance` CIE94 units. The score is the share of the image that has the wanted colors.
        """
        find = partial(search_containing, colors=colors, exclude=exclude, tolerance=tolerance)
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

    def table(self, **conditions: Unpack[Conditions]) -> dict[str, NDArray[Any]]:
        """A NumPy column for each fact about the images, in order of id. pandas takes it as it is.

        The columns are `id`; `width` and `height`, or 0 if unknown; the share of each basic word;
        the words `subject` and `subject_second`, which may be empty; the mean `lightness`, from 0
        to 100; `colorfulness`, the mean chroma; `monochrome`; and `provisional`.
        """
        return table(self._select(**conditions))

    def _select(
        self,
        *,
        folder: PathLike | None = None,
        among: Among = None,
        monochrome: bool | None = None,
        threads: int | None = None,
    ) -> Selection:
        snapshot = self._store.snapshot()
        selection = Selection.under(snapshot, prefix_argument(snapshot, folder))
        if callable(among):
            selection = selection.accepted_by(among)
        elif among is not None:
            selection = selection.among(self._id_masks(snapshot, among))
        if monochrome is not None:
            rows = native_segments(selection.segments, None)
            selection = selection.where(
                _core.select_monochrome(rows, flag(monochrome, "monochrome"))
            )
        return selection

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
