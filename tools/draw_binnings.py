"""Draws one photo under each binning, for docs/experiments.md: `python tools/draw_binnings.py`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import colorhist as ch
from colorhist.evaluation import color_retention
from colorhist.evaluation.retention import interval_labels

ROOT = Path(__file__).parents[1]
BINNINGS = {
    "Regular Lab": ch.Regular("lab", (8, 8, 8)),
    "Clustered": ch.Clustered(),
    "Adaptive": ch.Adaptive(literal=True),
}
SIDE, CAPTION, GAP = 230, 24, 6


def repainted(photo: np.ndarray, name: str) -> tuple[np.ndarray, str]:
    binning = BINNINGS[name]
    found = ch.histogram(photo, binning=binning)
    regular = isinstance(binning, ch.Regular)
    labels = interval_labels(ch.to_lab(photo), found.lab) if regular else ch.quantize(photo, found)
    kept = color_retention(photo, binning=binning)
    return found.rgb[labels], f"{name}: {kept.bins} bins, error {kept.error:.1f}"


if __name__ == "__main__":
    photo = np.asarray(Image.open(ROOT / "examples/gallery/parrot.jpg").resize((SIDE, SIDE)))
    panels = [(photo, "The photo"), *(repainted(photo, name) for name in BINNINGS)]
    sheet = Image.new("RGB", (len(panels) * (SIDE + GAP) - GAP, SIDE + CAPTION), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for i, (pixels, caption) in enumerate(panels):
        left = i * (SIDE + GAP)
        sheet.paste(Image.fromarray(pixels), (left, 0))
        draw.text((left + SIDE // 2, SIDE + CAPTION // 2), caption, "black", font, "mm")
    sheet.save(ROOT / "docs/images/binnings.jpg", quality=90, subsampling=0)
