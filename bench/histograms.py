"""Times making histograms, and `to_lab`, against OpenCV. Arguments pick rows by name."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import duration, each, photos, print_table, race  # isort: skip

import cv2
import numpy as np

import colorhist as ch
import peers

RGB = ch.Regular("rgb", (8, 8, 8))
COUNT_BASED = "probability entropy fuzzy_probability fuzzy_entropy"
SIDES = (3, 5, 7, 9, 17, 33, 65)


def ours(**options: object) -> Callable[..., object]:
    return partial(ch.histogram, threads=1, **options)


def weighted(names: str) -> dict[str, tuple[Callable[..., object], Callable[..., object]]]:
    return {
        name: (ours(binning=RGB, weighting=name), peers.laplacian_hist) for name in names.split()
    }


JOBS = {
    "Adaptive": (ours(), peers.lab_hist),
    "Regular RGB": (ours(binning=RGB), peers.calc_hist),
    "Regular HSV": (ours(binning=ch.Regular("hsv", (8, 8, 8))), peers.hsv_hist),
    "Regular Lab": (ours(binning=ch.Regular("lab", (8, 8, 8))), peers.lab_hist),
    "additive": (ours(binning=RGB, accumulation="additive"), peers.window_hists),
    "multiplicative": (ours(binning=RGB, accumulation="multiplicative"), peers.window_hists),
    **weighted("laplacian_squared laplacian inverse_laplacian"),
    "laplacian_squared, adaptive": (ours(weighting="laplacian_squared"), peers.laplacian_hist),
    **weighted(COUNT_BASED),
}


def cells(mine: Callable[[], object], peer: Callable[[], object], count: int) -> Iterator[str]:
    best = race({"ours": mine, "peer": peer}, rounds=3 if count == 1 else 7)
    yield duration(best["ours"] / count)
    yield duration(best["peer"] / count)
    yield f"{best['peer'] / best['ours']:.1f}×"


def rows(sets: list[list[peers.Pixels]], wanted: Callable[[str], bool]) -> Iterator[list[str]]:
    for name, (mine, peer) in JOBS.items():
        if wanted(name):
            yield [name, *(c for s in sets for c in cells(each(mine, s), each(peer, s), len(s)))]
    if wanted("to_lab"):
        floats = [[pixels / np.float32(255) for pixels in images] for images in sets]
        mine = partial(ch.to_lab, threads=1)
        peer = partial(cv2.cvtColor, code=cv2.COLOR_RGB2Lab)
        for name, inputs in (("to_lab, uint8", sets), ("to_lab, float32", floats)):
            pairs = zip(inputs, floats, strict=True)
            yield [
                name,
                *(c for a, b in pairs for c in cells(each(mine, a), each(peer, b), len(a))),
            ]


def neighborhoods(images: list[peers.Pixels]) -> Iterator[list[str]]:
    for name in COUNT_BASED.split():
        small, large = (
            {
                str(side): each(ours(binning=RGB, weighting=name, neighborhood=side), images)
                for side in sides
            }
            for sides in (SIDES[:3], SIDES[3:])
        )
        first, *others = (race(small, rounds=9) | race(large, rounds=1)).values()
        yield [name, duration(first / len(images)), *(f"{best / first:.1f}×" for best in others)]


def extra_memory(image: peers.Pixels) -> int:
    """How many bytes an adaptive histogram adds to the peak of resident memory, on Linux."""

    def peak() -> int:
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024

    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    ch.histogram(image)
    return peak() - before


def main() -> None:
    def wanted(name: str) -> bool:
        return len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])

    small = [ch.read_image(path) for path in photos("wang", 20)]
    large = [ch.read_image(photos("large")[1])]
    print(f"SIMD level {ch.simd_level()}; the large photo has {large[0].size / 3e6:.1f} megapixels")
    print(f"Its first histogram adds {extra_memory(large[0]) / 1e6:.1f} MB to the peak memory")
    header = ["Job", "384×256", "OpenCV", "Speedup", "Large", "OpenCV", "Speedup"]
    print_table(header, rows([small, large], wanted))
    if wanted("neighborhood"):
        header = ["384×256", "D = 3", *(f"{side}, over that" for side in SIDES[1:])]
        print_table(header, neighborhoods(small[::2]))


if __name__ == "__main__":
    main()
