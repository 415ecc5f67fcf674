"""Error and time of palettes and of adaptive bins, beside other quantizers."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import VERSUS, duration, each, photos, print_table, versus  # isort: skip

import fast_colorthief
import imagequant
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import colorhist as ch
import peers

Labs = NDArray[np.floating]
# From pixels and a number of colors to the colors, and each pixel's if the method assigns it.
Quantizer = Callable[[peers.Pixels, int], tuple[Labs, NDArray[np.integer] | None]]


def with_alpha(pixels: peers.Pixels) -> peers.Pixels:
    return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


def pillow(method: Image.Quantize, pixels: peers.Pixels, count: int) -> tuple[Labs, peers.Pixels]:
    result = Image.fromarray(pixels).quantize(count, method, dither=Image.Dither.NONE)
    return ch.to_lab(np.reshape(np.uint8(result.getpalette()), (-1, 3))[:count]), np.asarray(result)


def libimagequant(pixels: peers.Pixels, count: int) -> tuple[Labs, peers.Pixels]:
    height, width = pixels.shape[:2]
    indices, colors = imagequant.quantize_raw_rgba_bytes(
        with_alpha(pixels).tobytes(), width, height, dithering_level=0, max_colors=max(count, 2)
    )
    labels = np.frombuffer(indices, np.uint8).reshape(height, width)
    return ch.to_lab(np.reshape(np.uint8(colors), (-1, 4))[: int(labels.max()) + 1, :3]), labels


def kmeans(pixels: peers.Pixels, count: int) -> tuple[Labs, None]:
    return peers.kmeans_lab(ch.to_lab(pixels), count), None


def colorthief(pixels: peers.Pixels, count: int) -> tuple[Labs, None]:
    # It returns one color fewer than it is asked for.
    return ch.to_lab(fast_colorthief.get_palette(with_alpha(pixels), count + 1)), None


def adaptive(pixels: peers.Pixels, _: int, *, literal: bool) -> tuple[Labs, None]:
    return ch.histogram(pixels, binning=ch.Adaptive(literal=literal), threads=1).lab, None


def by_default(pixels: peers.Pixels, _: int) -> tuple[Labs, None]:
    return ch.palette(pixels, threads=1).lab, None


BINS: dict[str, Quantizer] = {
    "`Adaptive()`": partial(adaptive, literal=False),
    "`Adaptive(literal=True)`": partial(adaptive, literal=True),
    "libimagequant": libimagequant,
    "libimagequant's colors, through `quantize`": lambda *job: (libimagequant(*job)[0], None),
    "`cv2.kmeans` in Lab, through `quantize`": kmeans,
    "Pillow median cut": partial(pillow, Image.Quantize.MEDIANCUT),
    "Pillow maximum coverage": partial(pillow, Image.Quantize.MAXCOVERAGE),
    "Pillow octree": partial(pillow, Image.Quantize.FASTOCTREE),
}
PALETTES: dict[str, Quantizer] = {
    "`palette(n=8)`": lambda pixels, count: (ch.palette(pixels, n=count, threads=1).lab, None),
    "`cv2.kmeans` in Lab": kmeans,
    "fast_colorthief": colorthief,
}


def score(quantizer: Quantizer, images: list[peers.Pixels], counts: list[int]) -> list[str]:
    start = time.process_time()
    found = [quantizer(image, count) for image, count in zip(images, counts, strict=True)]
    seconds = (time.process_time() - start) / len(images)
    errors = []
    for image, (lab, labels) in zip(images, found, strict=True):
        if labels is None:
            labels = ch.quantize(image, ch.Histogram(lab, np.ones(len(lab))))
        errors.append(ch.delta_e(ch.to_lab(image), np.float32(lab)[labels]).mean())
    colors = np.mean([len(lab) for lab, _ in found])
    return [f"{colors:.1f}", f"{np.mean(errors):.2f}", duration(seconds)]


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


def graphics() -> None:
    """The share of logos and flags with every fill found and none invented, within 5 units."""
    paths = photos("graphics")
    truth = json.loads(paths[0].with_name("colors.json").read_text())

    def is_right(path: Path, quantizer: Quantizer) -> bool:
        need, may = (ch.Histogram.from_colors(truth[path.name][key]).lab for key in ("need", "may"))
        pixels = ch.read_image(path)
        if pixels.shape[2] == 4 and quantizer is not by_default:
            pixels = pixels[pixels[..., 3] > 127][None, :, :3]
        found = np.asarray(quantizer(np.ascontiguousarray(pixels), len(need))[0], float)
        missed = ch.delta_e(need[:, None], found).min(1)
        invented = ch.delta_e(may[:, None], found).min(0)
        return bool(max(*missed, *invented) <= 5)

    def row(name: str, quantizer: Quantizer) -> list[str]:
        kinds = ([path for path in paths if path.suffix == suffix] for suffix in (".png", ".jpg"))
        return [name, *(f"{np.mean([is_right(p, quantizer) for p in kind]):.2f}" for kind in kinds)]

    # The peers are told how many fills there are, and get only the opaque pixels.
    methods = {"`palette()`": by_default, "libimagequant": libimagequant, "`cv2.kmeans`": kmeans}
    print_table(["Method", "PNG", "JPEG"], (row(*method) for method in methods.items()))


def speed() -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        for name, paths in (("384×256", photos("wang", 100)), ("8–12 megapixels", photos("large"))):
            files = [str(path) for path in paths]
            mine = each(partial(ch.palette, n=8, threads=1), files)
            peer = each(partial(fast_colorthief.get_palette, color_count=8), files)
            yield versus(f"`palette(path, n=8)`, {name}", mine, peer, per=len(files), rounds=9)

    print_table(VERSUS, rows())


if __name__ == "__main__":
    for part in (bins, error, graphics, speed):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
