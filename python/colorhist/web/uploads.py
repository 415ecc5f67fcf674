"""Images that were sent to search by. The latest stay in memory, so that a URL can name them."""

import hashlib
import threading
from collections import OrderedDict

from fastapi import HTTPException, Request
from PIL import Image
from starlette.requests import ClientDisconnect

import colorhist as ch
from colorhist.reading import load_pixels
from colorhist.reading.memory import watcher
from colorhist.web import pictures
from colorhist.web.library import Entry

MOST_BYTES, MOST_PIXELS, MOST_KEPT = 64 << 20, 64_000_000, 32
PREFIX = "~"
"""Starts the key of an upload, and that of no indexed image."""

_KEPT_SIDE = 1024


async def receive(request: Request, most_bytes: int) -> bytes:
    """A request's body. One that is too long is refused as soon as that is known."""
    too_long = HTTPException(413, f"this upload may have at most {most_bytes >> 20} MB")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > most_bytes:
        raise too_long
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                raise too_long
    except ClientDisconnect:
        raise HTTPException(422, "the upload was cut short") from None
    return bytes(body)


def _refuse_if_large(pixels: int) -> None:
    if pixels > MOST_PIXELS:
        raise ch.ImageError(f"an upload may decode to at most {MOST_PIXELS // 10**6} megapixels")


class Uploads:
    """The uploads that were used last, each as its descriptor and a reduced copy."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, data: bytes) -> Entry:
        """Reads an image file's contents."""
        watching = watcher.set(_refuse_if_large)
        try:
            descriptor = ch.describe(data)
            colors = ch.palette(data)
            reduced = load_pixels(data, at_least=_KEPT_SIDE)
        finally:
            watcher.reset(watching)
        copy = pictures.encode(Image.fromarray(ch.read_image(reduced)), "large")
        key = PREFIX + hashlib.sha256(data).hexdigest()[:24]
        entry = Entry(key, "Your image", descriptor, copy, colors)
        with self._lock:
            self._entries[key] = entry
            self._entries.move_to_end(key)
            if len(self._entries) > MOST_KEPT:
                self._entries.popitem(last=False)
        return entry

    def entry(self, key: str) -> Entry:
        """The upload with this key."""
        with self._lock:
            if key not in self._entries:
                raise ch.UnknownIdError("that image is no longer kept; choose it again")
            self._entries.move_to_end(key)
            return self._entries[key]
