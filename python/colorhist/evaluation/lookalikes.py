"""Seeded collections of different images that are much alike: the hard case for any search.

Each function draws one image, as RGB or RGBA, from a random generator.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Picture: TypeAlias = NDArray[np.uint8]
Random: TypeAlias = np.random.Generator

_LINE = 11  # pixels from one line of text to the next
_VOCABULARY = 400


@cache
def _words() -> list[Picture]:
    """How much ink each of some made-up words lays down, with a space after it."""
    random, font = np.random.default_rng(0), ImageFont.load_default(_LINE - 2)
    words = []
    for length in random.integers(2, 10, _VOCABULARY):
        text = "".join(random.choice(list("eeettaaooiinnsshrdlcumwfgypb"), length)) + " "
        ink = Image.new("L", (round(font.getlength(text)), _LINE))
        ImageDraw.Draw(ink).text((0, 0), text, 255, font)
        words.append(np.asarray(ink))
    return words


def _paragraphs(random: Random, height: int, width: int) -> Picture:
    """The ink of a block of text, in which some lines end early."""
    ink, words = np.zeros((height, width), np.uint8), _words()
    for top in range(0, height - _LINE + 1, _LINE):
        line = np.hstack([words[i] for i in random.integers(_VOCABULARY, size=width // 10 + 1)])
        end = int(min(width * (random.random() if random.random() < 0.2 else 1), line.shape[1]))
        ink[top : top + _LINE, :end] = line[:, :end]
    return ink


def _color(random: Random) -> tuple[int, ...]:
    return tuple(random.integers(20, 236, 3).tolist())


def _shapes(random: Random, size: tuple[int, int], count: int) -> Image.Image:
    """The outline of an object: a few overlapping boxes and ovals about the middle."""
    outline = Image.new("L", size)
    draw = ImageDraw.Draw(outline)
    for _ in range(count):
        middle, half = random.uniform(0.3, 0.7, 2) * size, random.uniform(0.05, 0.25, 2) * size
        box = [*(middle - half).tolist(), *(middle + half).tolist()]
        (draw.ellipse if random.random() < 0.5 else draw.rectangle)(box, fill=255)
    return outline


def page(random: Random) -> Picture:
    """Black text on white, within the same margins."""
    paper = np.full((340, 240), 255, np.uint8)
    paper[26:-26, 22:-22] -= _paragraphs(random, 288, 196)
    return np.dstack([paper] * 3)


def screenshot(random: Random) -> Picture:
    """One application, in one of a few themes, showing different cards of text."""
    bar = [(40, 90, 200), (45, 45, 50), (20, 130, 90)][random.integers(3)]
    screen = np.full((200, 320, 3), 240, np.uint8)
    screen[:18], screen[18:, :60] = bar, 215
    top = 24
    while (bottom := top + int(random.integers(2, 6)) * _LINE) < 196:
        screen[top:bottom, 66:314] = 255
        screen[top:bottom, 66:90] = _color(random)
        screen[top:bottom, 94:310] -= _paragraphs(random, bottom - top, 216)[..., None]
        top = bottom + 5
    return screen


def icon(random: Random) -> Picture:
    """A black glyph with holes, on a clear ground."""
    solid, holes = (np.asarray(_shapes(random, (192, 192), count)) for count in (5, 2))
    alpha = np.asarray(Image.fromarray(np.where(holes, 0, solid) | holes & ~solid).reduce(2))
    return np.dstack([np.zeros((96, 96, 3), np.uint8), alpha])


def product(random: Random) -> Picture:
    """A shaded object of one color, with a label of another, on white."""
    size = (150, 200)
    picture = Image.new("RGB", size, "white")
    light = Image.linear_gradient("L").rotate(random.uniform(0, 360)).crop((53, 28, 203, 228))
    body = Image.new("RGB", size, _color(random))
    body.paste(_color(random), mask=_shapes(random, size, 1))
    body.paste("black", mask=light.point(lambda value: value // 3))
    picture.paste(body, mask=_shapes(random, size, 4))
    return np.asarray(picture)


def frame(random: Random, scene: Picture) -> Picture:
    """What a fixed camera sees of `scene`: the light drifts, and a few small things pass by."""
    height, width = scene.shape[:2]
    seen = scene * np.float32(random.uniform(0.93, 1.07))
    for _ in range(random.integers(1, 4)):
        top, left = random.integers(height * 5 // 6), random.integers(width * 11 // 12)
        seen[top : top + height // 6, left : left + width // 12] = _color(random)
    seen += random.integers(-3, 4, (height, width, 1), np.int8)
    return seen.clip(0, 255).astype(np.uint8)


KINDS: dict[str, Callable[[Random], Picture]] = {
    "pages": page,
    "screenshots": screenshot,
    "icons": icon,
    "products": product,
}
"""The kinds that need no photo."""


def lookalikes(draw: Callable[[Random], Picture], count: int, seed: int = 0) -> Iterator[Picture]:
    """`count` images of one kind."""
    random = np.random.default_rng(seed)
    return (draw(random) for _ in range(count))
