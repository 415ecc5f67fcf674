"""Error and time of palettes and of adaptive bins, beside other quantizers."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from harness import VERSUS, duration, each, photos, print_table, versus  # isort: skip

import fast_colorthief
import imagequant
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import colorhist as ch
import peers

Quantizer = Callable[[peers.Pixels, int], NDArray[np.floating]]


def with_alpha(pixels: peers.Pixels) -> peers.Pixels:
    return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


def pillow(method: Image.Quantize, pixels: peers.Pixels, count: int) -> NDArray[np.floating]:
    colors = Image.fromarray(pixels).quantize(count, method, dither=Image.Dither.NONE).getpalette()
    return ch.to_lab(np.reshape(np.uint8(colors), (-1, 3))[:count])


def libimagequant(pixels: peers.Pixels, count: int) -> NDArray[np.floating]:
    height, width = pixels.shape[:2]
    labels, colors = imagequant.quantize_raw_rgba_bytes(
        with_alpha(pixels).tobytes(), width, height, dithering_level=0, max_colors=max(count, 2)
    )
    return ch.to_lab(np.reshape(np.uint8(colors), (-1, 4))[: max(labels) + 1, :3])


def kmeans(pixels: peers.Pixels, count: int) -> NDArray[np.floating]:
    return peers.kmeans_lab(ch.to_lab(pixels), count)


def colorthief(pixels: peers.Pixels, count: int) -> NDArray[np.floating]:
    return ch.to_lab(fast_colorthief.get_palette(with_alpha(pixels), count))


BINS: dict[str, Quantizer] = {
    "`Adaptive()`": lambda pixels, _: ch.histogram(pixels, threads=1).lab,
    "`Adaptive(literal=True)`": lambda pixels, _: (
        ch.histogram(pixels, binning=ch.Adaptive(literal=True), threads=1).lab
    ),
    "libimagequant": libimagequant,
    "`cv2.kmeans` in Lab": kmeans,
    "Pillow median cut": partial(pillow, Image.Quantize.MEDIANCUT),
    "Pillow maximum coverage": partial(pillow, Image.Quantize.MAXCOVERAGE),
    "Pillow octree": partial(pillow, Image.Quantize.FASTOCTREE),
}
PALETTES: dict[str, Quantizer] = {
    "`palette(n=8)`": lambda pixels, count: ch.palette(pixels, n=count, threads=1).lab,
    "`cv2.kmeans` in Lab": kmeans,
    "fast_colorthief": colorthief,
}


def score(quantizer: Quantizer, images: list[peers.Pixels], counts: list[int]) -> list[str]:
    """Every method's pixels go to their nearest color under CIE94, which flatters the peers."""
    start = time.process_time()
    found = [quantizer(image, count) for image, count in zip(images, counts, strict=True)]
    seconds = (time.process_time() - start) / len(images)
    errors = []
    for image, lab in zip(images, found, strict=True):
        labels = ch.quantize(image, ch.Histogram(lab, np.ones(len(lab))))
        errors.append(ch.delta_e(ch.to_lab(image), np.float32(lab)[labels]).mean())
    return [
        f"{np.mean([len(lab) for lab in found]):.1f}",
        f"{np.mean(errors):.2f}",
        duration(seconds),
    ]


def bins() -> None:
    sets = [[ch.read_image(path) for path in photos(name, 100)] for name in ("wang", "bsds")]
    counts = [[len(histogram) for histogram in ch.histograms(images)] for images in sets]
    rows = (
        [name, *score(run, sets[0], counts[0]), *score(run, sets[1], counts[1])]
        for name, run in BINS.items()
    )
    print_table(["Method", "wang: colors", "error", "time", "bsds: colors", "error", "time"], rows)


def error() -> None:
    images = [ch.read_image(path) for path in photos("wang", 200)]
    rows = ([name, *score(run, images, [8] * len(images))] for name, run in PALETTES.items())
    print_table(["Method", "Colors", "Error", "Time from an array"], rows)


def speed() -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        for name, paths in (("384×256", photos("wang", 100)), ("8–12 megapixels", photos("large"))):
            files = [str(path) for path in paths]
            mine = each(partial(ch.palette, n=8, threads=1), files)
            peer = each(partial(fast_colorthief.get_palette, color_count=8), files)
            yield versus(f"`palette(path, n=8)`, {name}", mine, peer, per=len(files), rounds=3)

    print_table(VERSUS, rows())


if __name__ == "__main__":
    for part in (bins, error, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
