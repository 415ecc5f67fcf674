"""Gathering the photos of an experiment, at a size that bounds its time and memory."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from colorhist._api.extract import histogram
from colorhist._binning import Regular
from colorhist._support.arguments import listed
from colorhist._support.batch import map_images
from colorhist.errors import ArgumentError, Error
from colorhist.reading import ImageLike, find_images, load_pixels, read_image

Photo: TypeAlias = NDArray[np.uint8]
Photos: TypeAlias = str | os.PathLike[str] | Iterable[ImageLike]
"""A folder, which is searched recursively, or a list of images."""
OnError: TypeAlias = Callable[[Any, Error], object] | None

SIZE = (384, 256)
"""The width and height of the papers' photos."""
_LONGEST = 512
_STRIP_ROWS = 32


def list_photos(photos: Photos, on_error: OnError) -> list[ImageLike]:
    """The paths in a folder, or the images given."""
    if isinstance(photos, str | os.PathLike):
        return [entry.path for entry in find_images(photos, on_error=on_error)]
    return listed(photos, "photos", "images, or a folder")


def too_few(found: int, needed: int, reason: str) -> ArgumentError:
    """The error for a collection that is too small; `reason` says what the photos are for."""
    return ArgumentError(f"at least {needed} readable photos are needed ({reason}); found {found}")


def resized(photo: Photo, size: tuple[int, int]) -> Photo:
    """`photo` at a (width, height)."""
    return np.asarray(Image.fromarray(photo).resize(size, Image.Resampling.LANCZOS))


def _shrunk(pixels: NDArray[Any], size: tuple[int, int]) -> Photo:
    """Decoded pixels at a (width, height). Going by strips avoids any copy at full size."""
    height, width = pixels.shape[:2]
    factors = max(width // (2 * size[0]), 1), max(height // (2 * size[1]), 1)
    step = factors[1] * _STRIP_ROWS
    strips = (read_image(pixels[top : top + step]) for top in range(0, height, step))
    reduced = [np.asarray(Image.fromarray(strip).reduce(factors)) for strip in strips]
    return resized(np.vstack(reduced), size)


def small_photo(image: ImageLike) -> Photo:
    """An image with its shape and alpha, shrunk if it is longer than 512 pixels."""
    pixels = load_pixels(image, at_least=_LONGEST)
    height, width = pixels.shape[:2]
    scale = min(_LONGEST / max(height, width), 1)
    photo = _shrunk(pixels, (max(round(width * scale), 1), max(round(height * scale), 1)))
    if photo.shape[2] == 4 and not photo[..., 3].any():
        raise ArgumentError("the image is fully transparent")
    return photo


def standard_photo(image: ImageLike) -> Photo:
    """An image stretched to SIZE, and laid on white if it has alpha."""
    photo = _shrunk(load_pixels(image, at_least=_LONGEST), SIZE)
    if photo.shape[2] == 3:
        return photo
    backdrop, layer = Image.new("RGB", SIZE, "white"), Image.fromarray(photo)
    backdrop.paste(layer, mask=layer)
    return np.asarray(backdrop)


def colorfulness(image: ImageLike) -> float:
    """How many colors an image has: the entropy, in bits, of its 8×8×8 RGB histogram."""
    shares = histogram(image, binning=Regular("rgb", (8, 8, 8)), threads=1).shares
    return float(shares[shares > 0] @ -np.log2(shares[shares > 0]))


def draw_photos(
    images: list[ImageLike],
    count: int,
    random: np.random.Generator,
    threads: int | None,
    on_error: OnError,
) -> list[Photo]:
    """Up to `count` standard photos, drawn at random. Others take the place of unreadable ones."""
    waiting = [images[i] for i in random.permutation(len(images))]
    drawn: list[Photo] = []
    while waiting and (missing := count - len(drawn)):
        batch, waiting = waiting[:missing], waiting[missing:]
        read = map_images(standard_photo, batch, threads=threads, on_error=on_error)
        drawn += [photo for photo in read if photo is not None]
    return drawn
