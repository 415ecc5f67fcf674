"""How many of search_colors' first 20 hits hold 5% of each color, by a count of pixels."""

from harness import photos, print_table  # isort: skip

from functools import cache
from itertools import combinations

import numpy as np

import colorhist as ch
from internals import COLOR_WORDS, pack, parse_color, search, search_colors

SETS = ("wang", "bsds", "vistex", "objects", "products")
VALUES = (
    *("#c82020", "#e88020", "#e8c830", "#3c8c38", "#6c7430", "#208088", "#80b8e8", "#2858b8"),
    *("#182450", "#783c98", "#e890b0", "#784828", "#d8c0a0", "#101010", "#808080", "#f4f4f4"),
)
SAMPLES, NEAR, LEAST, TOP = 2000, 18, 0.05, 20


def sampled(path):
    """The Lab colors of some of a photo's pixels, at full size."""
    pixels = ch.read_image(path).reshape(-1, 3)
    return ch.to_lab(pixels[np.random.default_rng(0).integers(len(pixels), size=SAMPLES)])


class Pool:
    def __init__(self, segment, pixels):
        self.segment, self.pixels = segment, pixels
        self.holds = cache(self._holds)
        names = (ch.Histogram(lab, np.ones(SAMPLES)).names for lab in pixels)
        self.words = np.array([[own.count(word) for word in COLOR_WORDS] for own in names])

    def _holds(self, color):
        if color in COLOR_WORDS:
            return self.words[:, COLOR_WORDS.index(color)] >= LEAST * SAMPLES
        near = ch.delta_e(self.pixels, ch.to_lab(parse_color(color))) <= NEAR
        return near.mean(1) >= LEAST

    def precision(self, queries):
        """For search_colors, search by histogram, and a search that made no mistake."""
        results = []
        for colors in queries:
            right = np.all([self.holds(color) for color in colors], 0)
            ours = search_colors([self.segment], colors, k=TOP)
            cosine = search([self.segment], ch.Histogram.from_colors(colors), k=TOP)
            found = [right[matches.rows[:TOP]].mean() for matches in (ours, cosine)]
            results.append([*found, min(right.sum() / TOP, 1)])
        return np.array(results)

    def rows(self):
        for kind, colors in (("values", VALUES), ("words", COLOR_WORDS)):
            for count in (2, 3):
                results = self.precision(combinations(colors, count))
                possible = results[results[:, 2] == 1]
                for name, part in (("all", results), ("that 20 photos answer", possible)):
                    figures = (f"{figure:.2f}" for figure in part.mean(0))
                    yield f"{count} {kind}, {name}", len(part), *figures


if __name__ == "__main__":
    paths = [path for name in SETS for path in photos(name)]
    pool = Pool(pack(ch.descriptors(paths)), np.array([sampled(path) for path in paths]))
    header = ("Queries", "Count", "`search_colors`", "`search(Histogram)`", "At best")
    print_table(header, pool.rows())
