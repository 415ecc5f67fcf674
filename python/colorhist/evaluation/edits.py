"""What people and websites do to a picture. Each edit draws its details from a random generator."""

import io
import math
from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

Random: TypeAlias = np.random.Generator
Edit: TypeAlias = Callable[[Image.Image, Random], Image.Image]
"""From one RGB image to another."""

_font = cache(ImageFont.load_default)


def _text(random: Random, length: int) -> str:
    return "".join(random.choice(list("eeettaaooiinnsshrdlcumwfgypb     "), length)).capitalize()


def _color(random: Random) -> tuple[int, ...]:
    return tuple(random.integers(256, size=3).tolist())


def _half_size(image: Image.Image, _: Random) -> Image.Image:
    return image.reduce(2)


def _jpeg(image: Image.Image, _: Random) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "jpeg", quality=30)
    return Image.open(file).convert("RGB")


def _crop(kept: float, image: Image.Image, random: Random) -> Image.Image:
    """Anywhere in the image, and of a somewhat different shape."""
    across = random.uniform(0.3, 0.7)
    width = math.ceil(image.width * kept**across)
    height = math.ceil(image.height * kept ** (1 - across))
    left, top = random.integers([image.width - width + 1, image.height - height + 1]).tolist()
    return image.crop((left, top, left + width, top + height))


def _letterbox(image: Image.Image, random: Random) -> Image.Image:
    bar = random.uniform(0.1, 0.3)
    wide = image.width > image.height
    return ImageOps.expand(
        image, (0, round(bar * image.height)) if wide else (round(bar * image.width), 0)
    )


def _border(image: Image.Image, random: Random) -> Image.Image:
    fill = ("white", "black", _color(random))[random.integers(3)]
    return ImageOps.expand(image, round(random.uniform(0.03, 0.12) * max(image.size)), fill)


def _screenshot(image: Image.Image, random: Random) -> Image.Image:
    """A post on a screen: a title bar, a name, the image, some lines of text and a toolbar."""
    line = max(round(max(image.size) * random.uniform(0.04, 0.06)), 4)
    margin, lines = int(random.integers(3)) * line, int(random.integers(1, 5))
    paper, ink = (("white", "black"), ("#f0f2f5", "#333"), ("#121212", "#eee"))[random.integers(3)]
    width, below = image.width + 2 * margin, image.height + 4 * line
    screen = Image.new("RGB", (width, below + (lines + 3) * line), paper)
    screen.paste(image, (margin, 4 * line))
    draw, bar = ImageDraw.Draw(screen), _color(random)
    draw.rectangle((0, 0, width, 2 * line), bar)
    draw.rectangle((0, screen.height - 2 * line, width, screen.height), bar)
    for top in (line // 2, 5 * line // 2, *(below + line // 2 + i * line for i in range(lines))):
        words = _text(random, int(random.integers(10, 50)))
        draw.text((margin + line // 2, top), words, ink, _font(line * 3 // 4))
    return screen


def _caption(image: Image.Image, random: Random) -> Image.Image:
    """Outlined letters on the image, or plain ones on a band that covers or extends it."""
    band, style = max(round(image.height * random.uniform(0.1, 0.18)), 4), random.integers(3)
    captioned = ImageOps.expand(image, (0, 0, 0, band if style == 2 else 0))
    draw, (width, height) = ImageDraw.Draw(captioned), captioned.size
    if style > 0:
        draw.rectangle((0, height - band, width, height), "black")
    words, font = _text(random, 3 * width // band), _font(band * 3 // 5)
    middle = (width / 2, height - band / 2)
    draw.text(middle, words, "white", font, "mm", stroke_width=band // 16, stroke_fill="black")
    return captioned


def _watermark(image: Image.Image, random: Random) -> Image.Image:
    ink, marked = Image.new("L", image.size), image.copy()
    middle = tuple(random.uniform(0.3, 0.7, 2) * image.size)
    opacity, font = int(random.integers(90, 150)), _font(max(image.width // 8, 2))
    ImageDraw.Draw(ink).text(middle, "© " + _text(random, 9), opacity, font, "mm")
    marked.paste("white", mask=ink)
    return marked


def _mirror(image: Image.Image, _: Random) -> Image.Image:
    return ImageOps.mirror(image)


def _quarter_turn(image: Image.Image, random: Random) -> Image.Image:
    return image.rotate(random.choice([90, 270]), expand=True)


def _straighten(image: Image.Image, random: Random) -> Image.Image:
    """Turned by 2 to 5 degrees, and cropped until no corner is empty."""
    angle = random.uniform(2, 5)
    sine, cosine = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    cut = (1 - 1 / (cosine + sine * max(image.size) / min(image.size))) / 2
    turned = image.rotate(angle * random.choice([-1, 1]), Image.Resampling.BILINEAR)
    return ImageOps.crop(turned, (int(cut * image.width), int(cut * image.height)))


def _brightness(image: Image.Image, random: Random) -> Image.Image:
    factor = random.uniform(1.15, 1.35) ** random.choice([-1, 1])
    return ImageEnhance.Brightness(image).enhance(factor)


def _tint(image: Image.Image, random: Random) -> Image.Image:
    gains = 1 + random.uniform(0.12, 0.22) * random.permutation([-1, 0, 1])
    return image.point(np.outer(gains, range(256)).clip(0, 255).astype(int).ravel().tolist())


def _gray(image: Image.Image, _: Random) -> Image.Image:
    return image.convert("L").convert("RGB")


EDITS: dict[str, Edit] = {
    "half size": _half_size,
    "JPEG 30": _jpeg,
    "crop 10%": partial(_crop, 0.9),
    "crop 25%": partial(_crop, 0.75),
    "crop 50%": partial(_crop, 0.5),
    "letterbox": _letterbox,
    "border": _border,
    "screenshot": _screenshot,
    "caption": _caption,
    "watermark": _watermark,
    "mirror": _mirror,
    "quarter turn": _quarter_turn,
    "straighten": _straighten,
    "brightness": _brightness,
    "tint": _tint,
    "gray": _gray,
}


def two_edits(image: Image.Image, random: Random) -> Image.Image:
    """Two different EDITS, one after the other."""
    for name in random.choice(list(EDITS), 2, replace=False):
        image = EDITS[name](image, random)
    return image
