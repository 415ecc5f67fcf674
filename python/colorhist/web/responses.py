"""JSON that keeps every file name, even one that is not valid Unicode."""

import json

from fastapi import Response

from colorhist.display.text import printable

_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def answer(content: object, status: int = 200) -> Response:
    """`content` as ASCII JSON."""
    return Response(_encode(content), status, media_type="application/json")


def problem(status: int, message: object) -> Response:
    """A refusal, in the one form that all of them have."""
    return answer({"detail": printable(message)}, status)
