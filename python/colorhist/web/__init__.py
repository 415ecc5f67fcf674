"""A page and a JSON API for an index. Needs the `web` extra."""

from colorhist.errors import MissingExtraError

try:
    from colorhist.web.application import app
except ModuleNotFoundError as cause:
    raise MissingExtraError.for_extra("serving an index", "web") from cause

__all__ = ["app"]
