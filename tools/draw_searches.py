"""Draws the manual's pictures of searches and masks. Run it from the top of the checkout."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import colorhist as ch

HEIGHT, GAP, CAPTION = 170, 8, 24
FONT = ImageFont.load_default(14)
GALLERY = Path("examples/gallery")


def tile(pixels, caption, box=None):
    picture = Image.fromarray(pixels)
    picture = picture.resize((picture.width * HEIGHT // picture.height, HEIGHT), Image.LANCZOS)
    if box:
        corners = np.multiply(box, picture.size * 2).tolist()
        ImageDraw.Draw(picture).rectangle(corners, outline="#e00000", width=3)
    card = Image.new("RGB", (picture.width, HEIGHT + CAPTION), "white")
    card.paste(picture)
    ImageDraw.Draw(card).text((0, HEIGHT + 3), caption, "black", FONT)
    return card


def save(name, *rows):
    width = max(sum(card.width + GAP for card in row) for row in rows) + GAP
    sheet = Image.new("RGB", (width, len(rows) * (HEIGHT + CAPTION + GAP) + GAP), "white")
    for number, row in enumerate(rows):
        left = GAP
        for card in row:
            sheet.paste(card, (left, GAP + number * (HEIGHT + CAPTION + GAP)))
            left += card.width + GAP
    sheet.save(f"docs/images/{name}.jpg", quality=85, optimize=True)


def found(hits):
    return [tile(ch.read_image(hit.id), f"{hit.score:.2f}", hit.box) for hit in hits]


def swatches(colors):
    stripes = ch.Histogram.from_colors(colors).rgb[None].repeat(12, 0).repeat(12 // len(colors), 1)
    return tile(stripes.repeat(15, 0).repeat(15, 1), ", ".join(colors))


def cut_out(name):
    pixels = ch.read_image(GALLERY / f"{name}.jpg")
    checks = (np.indices(pixels.shape[:2]) // 24).sum(0) % 2 * 40 + 205
    shown = np.where(ch.background_mask(pixels)[..., None], pixels, checks[..., None])
    return tile(shown.astype(np.uint8), ", ".join(list(ch.subject_colors(pixels))[:2]))


index = ch.Index()
index.update("examples")
queries = ["skyblue", "white"], ["purple"]
save("colors", *([swatches(query), *found(index.search_colors(query, k=3))] for query in queries))
save("regions", found(index.search_region(GALLERY / "parrot.jpg", k=2)))
subjects = "sunflower", "chameleon", "hummingbird_gray", "jacamar", "bulb"
originals = [tile(ch.read_image(GALLERY / f"{name}.jpg"), "") for name in subjects]
save("masks", originals, [*map(cut_out, subjects)])
