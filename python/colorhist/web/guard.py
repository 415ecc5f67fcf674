"""Decides who may ask, and tells browsers what the answers may do."""

import secrets
from collections.abc import Iterable

from starlette.datastructures import Headers, QueryParams
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from colorhist.web.responses import problem

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"no-referrer",
    b"cache-control": b"no-store",
}
_NO_TOKEN = "This address lacks the right token. Open the one that colorhist printed as it started."


class Guard:
    """ASGI middleware that checks the Host, the Origin and the token.

    The token is never put in a cookie, which browsers would send to every port of this host.
    """

    def __init__(self, app: ASGIApp, token: str | None, hosts: Iterable[str]) -> None:
        self._app, self._token = app, token
        self._hosts = {"localhost", "127.0.0.1", "::1", *(_name(host) for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(_HEADERS | dict(message["headers"])).items()]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # Another site can point its own name at this machine, and then counts as the same origin.
        if _name(host) not in self._hosts and _name(host) != (scope.get("server") or [None])[0]:
            return problem(403, f"the host {host!r} is not allowed; see --allow-host, or hosts=")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return problem(403, "requests from other sites are not allowed")
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        # A script cannot pass the token to the ones it imports. They tell nothing of the library.
        if path.startswith("/static/") or self._has_token(scope, headers):
            return None
        refusal = PlainTextResponse(_NO_TOKEN, 401) if path == "/" else problem(401, _NO_TOKEN)
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal

    def _has_token(self, scope: Scope, headers: Headers) -> bool:
        if self._token is None:
            return True
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        query = QueryParams(scope["query_string"])
        given = query.get("token", bearer if scheme.lower() == "bearer" else "")
        return secrets.compare_digest(given.encode(), self._token.encode())


def _name(host: str) -> str:
    """A host without its port, or the brackets of IPv6."""
    name, colon, port = host.lower().rpartition(":")
    has_port = colon and port.isdecimal() and (":" not in name or name.endswith("]"))
    return (name if has_port else host.lower()).strip("[]")
