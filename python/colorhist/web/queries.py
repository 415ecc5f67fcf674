"""Turns the parameters of a request into a call to the index."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import colorhist as ch
from colorhist._api.vocabulary import parse_amounts, parse_shares
from colorhist.index.hits import Box
from colorhist.web import pictures, schemas
from colorhist.web.library import Entry, Library

_LEAST_REGION_SIDE = 0.005


def conditions(library: Library, filters: schemas.Filters) -> dict[str, Any]:
    """The filters, as every search takes them."""

    def shares(texts: list[str]) -> dict[str, float] | None:
        return parse_shares(texts, filters.subject) if texts else None

    return {
        "folder": library.folder(filters.folder),
        "containing": shares(filters.containing),
        "exclude": shares(filters.exclude),
        "subject": filters.subject,
        "monochrome": filters.monochrome,
    }


def search(
    library: Library, query: schemas.Search, look_up: Callable[[str], Entry]
) -> schemas.Results:
    """One page of hits."""
    kind, index = _kind(query), library.index
    options = {**conditions(library, query), "k": query.k, "offset": query.offset}
    hits: Sequence[schemas.Image]
    if kind == "sorted":
        ids = index.sorted_by_color(**options)
        hits = [*library.summaries(ids).values()]
    else:
        found = _find(index, kind, query, look_up, options | {"min_score": query.min_score})
        images = library.summaries(ids := [hit.id for hit in found])
        hits = [_hit(images[hit.id], hit) for hit in found if hit.id in images]
    return {"kind": kind, "hits": hits, "next": _following(query, len(ids) == query.k)}


def _following(page: schemas.Page, has_more: bool) -> int | None:
    """The offset of the next page."""
    offset = page.offset + page.k
    return offset if has_more and offset <= schemas.MOST_OFFSET else None


def facets(library: Library, filters: schemas.Counting) -> schemas.Facets:
    """The counts beside each filter."""
    index, given = library.index, conditions(library, filters)
    others = {name: value for name, value in given.items() if name != "monochrome"}
    either, monochrome = index.count(**others), index.count(**others, monochrome=True)
    color = max(either - monochrome, 0)
    return {
        "total": {None: either, True: monochrome, False: color}[filters.monochrome],
        "colors": index.facets(share=filters.share, **given),
        "monochrome": monochrome,
        "color": color,
        "trail": library.trail(given["folder"]),
        "folders": library.subfolders(given["folder"], index.folders(**given)),
    }


def duplicates(library: Library, page: schemas.Page) -> schemas.Duplicates:
    """One page of the groups of copies."""
    groups = library.duplicates()
    shown = [library.summaries(ids) for ids in groups[page.offset : page.offset + page.k]]
    return {
        "total": len(groups),
        "groups": [
            [{**image, "path": library.relative(id)} for id, image in group.items()]
            for group in shown
        ],
        "next": _following(page, page.offset + page.k < len(groups)),
    }


def _kind(query: schemas.Search) -> schemas.Kind:
    given: dict[schemas.Kind, object] = {
        "colors": query.colors,
        "region": query.region is not None,
        "copies": query.copies,
        "example": query.like or query.unlike,
    }
    kinds = [kind for kind, value in given.items() if value]
    if len(kinds) > 1 or (query.colors and query.image is not None):
        raise ch.ArgumentError("give only one of colors, region, copies, and examples")
    if query.image is not None:
        return kinds[0] if kinds else "example"
    if kinds and not query.colors:
        raise ch.ArgumentError("like, unlike, region and copies need an image")
    return "colors" if query.colors else "containing" if query.containing else "sorted"


def _find(
    index: ch.Index,
    kind: schemas.Kind,
    query: schemas.Search,
    look_up: Callable[[str], Entry],
    options: dict[str, Any],
) -> list[ch.Hit]:
    if query.colors:
        return index.search_colors(parse_amounts(query.colors), **options)
    if query.image is None:
        return index.search_containing(options.pop("containing"), **options)
    entry = look_up(query.image)
    if query.region is not None:
        part = _region(entry.source, entry.descriptor, _box(query.region))
        return index.search_region(part, **options)
    if kind == "copies":
        return index.search_copies(entry.descriptor, **options)
    like, unlike = ([look_up(key).descriptor for key in of] for of in (query.like, query.unlike))
    return index.search(entry.descriptor, like=like, unlike=unlike, **options)


def _box(text: str) -> Box:
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError:
        pass
    else:
        least = _LEAST_REGION_SIDE
        if 0 <= left <= right - least <= 1 - least and 0 <= top <= bottom - least <= 1 - least:
            return left, top, right, bottom
    raise ch.ArgumentError(
        "region must be left,top,right,bottom, each from 0 to 1, "
        f"with sides of at least {_LEAST_REGION_SIDE}"
    )


@lru_cache(maxsize=8)  # each page of hits asks again
def _region(source: str | bytes | None, whole: ch.Descriptor, box: Box) -> ch.Descriptor:
    if box == (0, 0, 1, 1):
        return whole
    if source is None:
        raise ch.ArgumentError("that image has no file to cut a region from")
    return pictures.describe_region(source, box)


def _hit(image: schemas.Image, found: ch.Hit) -> schemas.Hit:
    return {**image, "score": found.score, "box": found.box, "shares": found.shares}
