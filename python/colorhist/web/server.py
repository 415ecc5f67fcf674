"""Listens on a socket, and runs an app there."""

import ipaddress
import socket

import uvicorn
from starlette.types import ASGIApp

import colorhist as ch

# Seconds that requests get to finish after Ctrl-C.
_GRACE = 2


def listen(host: str, port: int) -> socket.socket:
    """A socket that already accepts connections, so that its address can be given out."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as cause:
        raise ch.ArgumentError(f"cannot listen on {host!r}, port {port}: {cause}") from cause
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgment.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    """Whether only this machine can reach a socket."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address(listener: socket.socket) -> str:
    """The URL by which this machine reaches a socket."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serves until a signal comes, which then has its usual effect."""
    # An access log would hold the token.
    config = uvicorn.Config(
        app,
        # So that an overlong query gets the API's own error, which says what is too long.
        h11_max_incomplete_event_size=1 << 20,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_GRACE,
    )
    uvicorn.Server(config).run([listener])
