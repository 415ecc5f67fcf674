"""Puts the page, the API and the guard together."""

from __future__ import annotations

import os
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError

import colorhist as ch
from colorhist._support.arguments import listed, wrong_type
from colorhist.web import api
from colorhist.web.guard import Guard
from colorhist.web.indexing import Indexing
from colorhist.web.library import Library
from colorhist.web.responses import problem
from colorhist.web.thumbnails import Thumbnails

# Python's own table comes from the registry on Windows, where it is often wrong for scripts.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def app(
    index: ch.Index,
    *,
    folder: str | os.PathLike[str] | None = None,
    token: str | None = None,
    hosts: Iterable[str] = (),
    thumbnails: str | os.PathLike[str] | None = None,
) -> FastAPI:
    """An ASGI app that shows and searches `index`, and never changes it.

    Args:
        folder: Shows only the files under this folder.
        token: A secret that each request must bring. Without one, logins are your site's job.
        hosts: The names by which the site is reached, besides localhost and the server's address.
        thumbnails: A folder to keep thumbnails in; by default a temporary one.
    """
    if not isinstance(index, ch.Index):
        raise wrong_type("index", "an Index", index)
    if token == "":
        raise ch.ArgumentError("token must not be empty")
    names = [hosts] if isinstance(hosts, str) else listed(hosts, "hosts", "names")
    return assemble(Library(index, folder), Thumbnails(thumbnails), Indexing(), token, names)


def assemble(
    library: Library,
    thumbnails: Thumbnails,
    indexing: Indexing,
    token: str | None,
    hosts: Iterable[str],
) -> FastAPI:
    """`app`, from its parts."""
    site = FastAPI(
        title="colorhist",
        version=ch.__version__,
        description=api.__doc__ or "",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load their code from another site
        redoc_url=None,
        telemetry={"auto_configure": False},  # which an environment variable could turn on
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={ch.Error: _explain, RequestValidationError: _explain_parameters},
    )
    site.include_router(api.router(library, thumbnails, indexing))
    if token is not None:
        _describe_token(site)
    _add_page(site)
    site.add_middleware(Guard, token=token, hosts=hosts)
    return site


def _describe_token(site: FastAPI) -> None:
    schemes = {
        "query": {"type": "apiKey", "in": "query", "name": "token"},
        "bearer": {"type": "http", "scheme": "bearer"},
    }
    plain = site.openapi

    def openapi() -> dict[str, Any]:
        description = plain()
        description["components"]["securitySchemes"] = schemes
        return description | {"security": [{name: []} for name in schemes]}

    site.openapi = openapi  # type: ignore[method-assign]


def _add_page(site: FastAPI) -> None:
    page = {
        file.name: (file.read_bytes(), kind)
        for file in files(__package__).joinpath("page").iterdir()
        if (kind := _TYPES.get(file.name.rpartition(".")[2]))
    }

    @site.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in page:
            raise HTTPException(404)
        return Response(page[name][0], media_type=page[name][1])

    @site.get("/", include_in_schema=False)
    async def home() -> Response:
        return await static("index.html")


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, ch.UnknownIdError):
        return problem(404, error.args[0])
    return problem(503 if isinstance(error, ch.StorageError) else 422, error)


async def _explain_parameters(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return problem(422, f"{first['loc'][:2][-1]}: {first['msg']}")
