"""Draws the picture at the top of docs/palettes.md: `python tools/draw_palettes.py`."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

import colorhist as ch

ROOT = Path(__file__).parents[1]
PHOTOS = ("astronaut", "coffee", "rocket", "chelsea")
COLORS, WIDTH, HEIGHT, ROW, GAP = 5, 190, 140, 24, 8


def card(path: Path) -> Image.Image:
    picture = Image.new("RGB", (WIDTH, HEIGHT + COLORS * ROW))
    picture.paste(ImageOps.fit(Image.open(path), (WIDTH, HEIGHT), centering=(0.5, 0.2)))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
    colors = ch.palette(path, n=COLORS)
    for i, (code, text) in enumerate(zip(colors.hex, colors.text_colors, strict=True)):
        top = HEIGHT + i * ROW
        middle = top + ROW // 2
        draw.rectangle((0, top, WIDTH, top + ROW), code)
        draw.text((GAP, middle), code, text, font, "lm")
        draw.text((WIDTH - GAP, middle), f"{colors.shares[i]:.0%}", text, font, "rm")
        if i == colors.accent:
            draw.circle((WIDTH // 2, middle), 4, text)
    return picture


if __name__ == "__main__":
    cards = [card(ROOT / "examples" / "photos" / f"{name}.jpg") for name in PHOTOS]
    sheet = Image.new("RGB", (len(cards) * (WIDTH + GAP) - GAP, cards[0].height), "white")
    for place, picture in enumerate(cards):
        sheet.paste(picture, (place * (WIDTH + GAP), 0))
    sheet.save(ROOT / "docs" / "images" / "palettes.jpg", quality=85, subsampling=0)
