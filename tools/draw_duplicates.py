"""Draws the picture in docs/duplicates.md: `python tools/draw_duplicates.py`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

import colorhist as ch
from colorhist.evaluation.edits import EDITS

ROOT = Path(__file__).parents[1]
COLUMNS, WIDTH, HEIGHT, LABEL, GAP = 8, 116, 96, 36, 8

if __name__ == "__main__":
    original = Image.open(ROOT / "examples" / "photos" / "coffee.jpg")
    random = np.random.default_rng(0)
    copies = {name: edit(original, random) for name, edit in EDITS.items()}
    with ch.Index() as originals, ch.Index() as edited:
        originals.add(["original"], [original])
        edited.add(list(copies), list(copies.values()))
        pairs = {pair.b: pair for pair in originals.duplicates(edited).pairs}

    size = COLUMNS * (WIDTH + GAP) + GAP, len(copies) // COLUMNS * (HEIGHT + LABEL + GAP) + GAP
    sheet = Image.new("RGB", size, "#eee")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for i, (name, copy) in enumerate(copies.items()):
        left, top = GAP + i % COLUMNS * (WIDTH + GAP), GAP + i // COLUMNS * (HEIGHT + LABEL + GAP)
        sheet.paste(ImageOps.pad(copy, (WIDTH, HEIGHT), color="#eee"), (left, top))
        pair = pairs.get(name)
        verdict = f"{pair.score:.2f}{', recolored' * pair.recolored}" if pair else "not found"
        place = left + WIDTH // 2, top + HEIGHT + 3
        draw.text(place, f"{name}\n{verdict}", "black", font, "ma", align="center")
    sheet.save(ROOT / "docs" / "images" / "duplicates.jpg", quality=85)
