"""How close search_containing comes to counting pixels, and color words to what people say."""

from harness import photos, print_table  # isort: skip

import numpy as np
from matplotlib.colors import XKCD_COLORS
from PIL import Image

import colorhist as ch
from internals import COLOR_WORDS, pack, parse_color, search_containing

SAMPLES = 20_000
VIVID = ("#cc0000", "#ffd700", "#000080", "#228b22", "#87ceeb", "#ff8c00", "#ff69b4", "#123456")
rng = np.random.default_rng(0)


def survey_agreement():
    """Over the survey's names that end in a basic word and hint at no other, such as "sky blue"."""
    said = {}
    for name, color in XKCD_COLORS.items():
        *rest, last = name.removeprefix("xkcd:").replace("grey", "gray").split()
        if last in COLOR_WORDS and not any(x[:3] == w[:3] for x in rest for w in COLOR_WORDS):
            said[color] = last
    agreed = sum(np.array(ch.Histogram.from_colors(list(said)).names) == list(said.values()))
    return f"{agreed} of {len(said)} names from the xkcd color survey get their own last word"


class Counted:
    """Images, with a random sample of their full-size pixels as the truth."""

    def __init__(self, images):
        descriptors, self.pixels, self.names = [], [], []
        for image in images:
            descriptors.append(ch.describe(image))
            pixels = ch.read_image(image).reshape(-1, 3)
            lab = ch.to_lab(pixels[rng.integers(len(pixels), size=SAMPLES)])
            names = ch.Histogram(lab, np.ones(SAMPLES)).names
            self.pixels.append(lab)
            self.names.append({word: names.count(word) / SAMPLES for word in COLOR_WORDS})
        self.segment = pack(descriptors)

    def true_shares(self, color, tolerance):
        if color in COLOR_WORDS:
            return [shares[color] for shares in self.names]
        center = ch.to_lab(parse_color(color))
        return [np.mean(ch.delta_e(lab, center) <= tolerance) for lab in self.pixels]

    def found_shares(self, color, tolerance):
        shares = np.zeros(len(self.pixels))
        found = search_containing([self.segment], {color: 0}, tolerance=tolerance, k=len(shares))
        shares[found.rows] = found.scores
        return shares

    def row(self, name, colors, tolerance=10):
        true = np.array([self.true_shares(color, tolerance) for color in colors])
        found = np.array([self.found_shares(color, tolerance) for color in colors])
        cells = [name, f"{100 * abs(found - true)[np.maximum(found, true) >= 0.01].mean():.1f}"]
        for least in (0.01, 0.05, 0.2):
            right = np.sum((found >= least) & (true >= least))
            counts = np.sum(found >= least), np.sum(true >= least)
            cells.append(", ".join(f"{right / count:.2f}" if count else "–" for count in counts))
        return cells


def with_door(path):
    """The photo with an upright patch of shaded red over 0.5% to 3% of it."""
    image = ch.read_image(path).copy()
    width = round(np.sqrt(rng.uniform(0.005, 0.03) * image[..., 0].size / 2))
    top, left = rng.integers(np.subtract(image.shape[:2], (2 * width, width)))
    door = image[top : top + 2 * width, left : left + width]
    door[:] = (0.8 + door.mean(-1, keepdims=True) / 255 * 0.3) * (200, 25, 30)
    return image


def large_photos():
    """Quarters of the camera photos, 2 to 3 megapixels each."""
    for path in photos("large"):
        for half in np.array_split(ch.read_image(path), 2):
            yield from np.array_split(half, 2, axis=1)


def rows():
    small = Counted(photos("wang", 250) + photos("bsds", 150))
    seen = [Image.open(path).convert("RGB").getpixel((99, 99)) for path in photos("wang", 30)]
    yield small.row("The 11 words", COLOR_WORDS)
    for tolerance in (5, 10, 20):
        yield small.row(f"30 colors from photos, tolerance {tolerance}", seen, tolerance)
    yield small.row("8 vivid colors", VIVID)
    doors = Counted(map(with_door, photos("bsds", 150)))
    yield doors.row("A small red patch, as `red`", ["red"])
    yield doors.row("The same, as `#c8191e`", ["#c8191e"])
    large = Counted(large_photos())
    yield large.row("The 11 words, large photos", COLOR_WORDS)
    yield large.row("The 30 colors, large photos", seen)


if __name__ == "__main__":
    print(survey_agreement())
    print_table(("Query", "Error, points", "At least 1%", "5%", "20%"), rows())
