"""The half of Index that answers questions. It checks what they share; the other modules rank."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypedDict, Unpack

import numpy as np

from colorhist._api.extract import ChannelOrder
from colorhist._descriptor import Descriptor, describe
from colorhist._histogram import Histogram
from colorhist._support.arguments import integer
from colorhist.index.hits import Hits
from colorhist.index.paths import prefix_argument
from colorhist.index.search.by_example import search
from colorhist.index.search.containing import ColorShares, search_containing
from colorhist.index.search.matches import Matches
from colorhist.index.search.regions import search_region
from colorhist.index.search.selection import Among, IdMasks, Selection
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

    def _select(
        self, *, folder: PathLike | None = None, among: Among = None, threads: int | None = None
    ) -> Selection:
        snapshot = self._store.snapshot()
        selection = Selection.under(snapshot, prefix_argument(snapshot, folder))
        if callable(among):
            return selection.accepted_by(among)
        return selection if among is None else selection.among(self._id_masks(snapshot, among))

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
