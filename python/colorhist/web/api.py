"""Search a library of images by color. Colors are typed as on the command line."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, TypeVar

import anyio
import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

import colorhist as ch
from colorhist._api.palette import color_records
from colorhist._api.vocabulary import fine_names, name_or_value, parse_amounts, typical_color
from colorhist._support.arguments import thread_count
from colorhist.web import pictures, queries, schemas, uploads
from colorhist.web.indexing import Indexing
from colorhist.web.library import Entry, Library
from colorhist.web.responses import answer
from colorhist.web.thumbnails import Thumbnails

T = TypeVar("T")

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": description}
    for status, description in {
        401: "The token is missing or wrong.",
        403: "The Host or Origin is not allowed.",
        404: "There is no such image or folder.",
        413: "The upload is too large.",
        422: "A parameter or an image cannot be used.",
        503: "The index cannot be read.",
    }.items()
}
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_IMAGE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}}
_IMAGE_ANSWER = {
    "description": "A picture.",
    "content": {"image/jpeg": _BINARY, "image/webp": _BINARY},
}
_KEYS = TypeAdapter[list[str]](Annotated[list[str], Field(max_length=schemas.MOST_THUMBNAILS)])
_KEYS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": _KEYS.json_schema()}},
    }
}
_MOST_BYTES_OF_KEYS = 1 << 20
_CLIENT_LEFT = 499
_SECONDS_IN_BROWSER_CACHE = 24 * 3600


class _Queue:
    """Runs one kind of work on a few threads, so that no kind holds up another."""

    def __init__(self, threads: int) -> None:
        self._turns = anyio.Semaphore(threads)
        self._threads = anyio.CapacityLimiter(threads)

    async def __call__(self, request: Request, work: Callable[[], T]) -> T:
        has_to_wait = not self._turns.value
        async with self._turns:
            # A page drops its requests as a slider moves or the grid scrolls on.
            if has_to_wait and await request.is_disconnected():
                raise HTTPException(_CLIENT_LEFT)
            return await anyio.to_thread.run_sync(work, limiter=self._threads)


def router(library: Library, thumbnails: Thumbnails, indexing: Indexing) -> APIRouter:
    """The routes under /api."""
    routes = APIRouter(prefix="/api", responses=_PROBLEMS)
    sent, cores = uploads.Uploads(), thread_count(None)
    searching, counting, looking_up = _Queue(2), _Queue(1), _Queue(2)
    decoding, opening, grouping = _Queue(cores), _Queue(2), _Queue(1)
    receiving = anyio.Semaphore(2)

    def look_up(key: str) -> Entry:
        return sent.entry(key) if key.startswith(uploads.PREFIX) else library.entry(key)

    def details(entry: Entry) -> schemas.Details:
        colors, histogram = pictures.palette(entry), entry.descriptor.histogram
        words: Counter[str] = Counter()
        for word, share in zip(histogram.names, histogram.shares.tolist(), strict=True):
            words[word] += share
        return {
            **entry.summary(),
            "path": library.relative(entry.id),
            "has_pixels": entry.source is not None,
            "palette": [{**record} for record in color_records(colors, fine_names(colors.lab))],
            "words": dict(words.most_common()),
        }

    async def take(request: Request) -> Entry:
        async with receiving:
            data = await uploads.receive(request, uploads.MOST_BYTES)
            return await opening(request, lambda: sent.add(data))

    @routes.get("/search", response_model=schemas.Results)
    async def search(request: Request, query: Annotated[schemas.Search, Query()]) -> Response:
        """Searches by colors, by examples, for a region or for copies, or lists the images."""
        return answer(await searching(request, lambda: queries.search(library, query, look_up)))

    @routes.post("/search", response_model=schemas.Results, openapi_extra=_IMAGE_BODY)
    async def search_by_upload(
        request: Request, query: Annotated[schemas.Search, Query()]
    ) -> Response:
        """The same, with the body as `image`."""
        query.image = (await take(request)).key
        return await search(request, query)

    @routes.get("/facets", response_model=schemas.Facets)
    async def facets(request: Request, filters: Annotated[schemas.Counting, Query()]) -> Response:
        """Counts the images that pass the filters, by color word and by folder."""
        return answer(await counting(request, lambda: queries.facets(library, filters)))

    @routes.get("/colors", response_model=list[schemas.Color])
    async def colors(
        colors: Annotated[list[schemas.Colors], Query(examples=[["navy,#c00"]])],
    ) -> Response:
        """Reads typed colors, and names them."""
        return answer(_named(parse_amounts(colors)))

    @routes.post("/images", response_model=schemas.Details, openapi_extra=_IMAGE_BODY)
    async def upload(request: Request) -> Response:
        """Keeps an image file in memory for a while, to search by. The library is not changed."""
        entry = await take(request)
        return answer(await opening(request, lambda: details(entry)))

    @routes.get("/images/{key}", response_model=schemas.Details)
    async def image(request: Request, key: str) -> Response:
        """Gives an image's palette and other details."""
        return answer(await opening(request, lambda: details(look_up(key))))

    @routes.get("/images/{key}/thumbnail", response_class=Response, responses={200: _IMAGE_ANSWER})
    async def thumbnail(
        request: Request, key: str, size: pictures.Size = "small", version: int | None = None
    ) -> Response:
        """Gives a reduced copy in sRGB. With the image's `version`, browsers may keep it."""

        def find() -> tuple[Entry, object, bytes | None]:
            entry = look_up(key)
            name = isinstance(entry.source, str) and pictures.cache_name(entry.source, size)
            return entry, name, thumbnails.get(name) if name else None

        def make() -> bytes:
            data = pictures.rendition(entry, size)
            if name:
                thumbnails.put(name, data)
            return data

        entry, name, data = await looking_up(request, find)
        data = data or await (decoding if size == "small" else opening)(request, make)
        response = Response(data, media_type=pictures.media_type(data))
        if version is not None:
            response.headers["cache-control"] = f"private, max-age={_SECONDS_IN_BROWSER_CACHE}"
        return response

    @routes.post("/thumbnails", response_model=dict[str, str], openapi_extra=_KEYS_BODY)
    async def ready_thumbnails(request: Request) -> Response:
        """Gives data URLs, by key, for those of the small thumbnails that have been made before.

        A browser takes much longer over a request for each.
        """
        try:
            keys = _KEYS.validate_json(await uploads.receive(request, _MOST_BYTES_OF_KEYS))
        except ValidationError as error:
            raise ch.ArgumentError(f"the list of keys: {error.errors()[0]['msg']}") from None

        def gather() -> bytes:
            urls = {}
            for key, path in library.files(keys).items():
                with suppress(ch.UnknownIdError):
                    if data := thumbnails.get(pictures.cache_name(path, "small")):
                        kind = pictures.media_type(data).encode()
                        urls[key] = b"data:%b;base64,%b" % (kind, b64encode(data))
            return to_json(urls)

        return Response(await looking_up(request, gather), media_type="application/json")

    @routes.get("/duplicates", response_model=schemas.Duplicates)
    async def duplicates(request: Request, page: Annotated[schemas.Page, Query()]) -> Response:
        """Lists the groups of images that are copies of each other."""
        return answer(await grouping(request, lambda: queries.duplicates(library, page)))

    @routes.get("/status", response_model=schemas.Status)
    async def status(request: Request) -> Response:
        """Tells how many images there are, and how far indexing has come."""

        def gather() -> schemas.Status:
            return {
                # First, so that the count is final if this says that indexing is over.
                "indexing": indexing.progress,
                "name": library.name,
                "version": library.version(),
                "count": library.index.count(folder=library.folder(None)),
                "skipped": len(indexing.skipped),
                "error": indexing.error,
            }

        return answer(await looking_up(request, gather))

    @routes.get("/skipped", response_model=list[schemas.Skipped])
    async def skipped(page: Annotated[schemas.Page, Query()]) -> Response:
        """Lists the files that indexing could not read, and why."""
        files = islice(indexing.skipped.items(), page.offset, page.offset + page.k)
        return answer([{"path": library.relative(path), "reason": why} for path, why in files])

    return routes


def _named(amounts: dict[str, float]) -> list[schemas.Color]:
    values = np.array([typical_color(color) for color in amounts], np.uint8)
    weights = np.array([*amounts.values()]) / max(amounts.values())
    shares, guesses = (weights / weights.sum()).tolist(), fine_names(ch.to_lab(values))
    return [
        {
            "color": color,
            "hex": f"#{value.tobytes().hex()}",
            "name": name if isinstance(name := name_or_value(color), str) else guess,
            "share": share,
        }
        for color, value, share, guess in zip(amounts, values, shares, guesses, strict=True)
    ]
