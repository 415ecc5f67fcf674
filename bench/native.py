"""Times the same calls from C++ and from Python. With "build", it only compiles native.cpp."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import duration, photos, print_table, race  # isort: skip

import colorhist as ch

HERE = Path(__file__).parent
BUILD = HERE.parent / "build" / "bench"


def times(path: Path) -> dict[str, list[str]]:
    image = ch.read_image(path)
    with tempfile.NamedTemporaryFile() as raw:
        image.tofile(raw.name)
        command = [BUILD / "native", raw.name, str(image.shape[1]), str(image.shape[0])]
        lines = subprocess.check_output(command, text=True).splitlines()
    native = dict(line.split("\t") for line in lines)
    bins, few, rgb = ch.histogram(image), ch.palette(image, n=8), ch.Regular("rgb", 8)
    histogram = partial(ch.histogram, image, threads=1)
    jobs = {
        "histogram": histogram,
        "regular": partial(histogram, binning=rgb),
        "laplacian": partial(histogram, binning=rgb, weighting="laplacian"),
        "to_lab": partial(ch.to_lab, image, threads=1),
        "quantize": partial(ch.quantize, image, bins, threads=1),
        "palette": partial(ch.palette, image, n=8, threads=1),
        "describe": partial(ch.describe, image, threads=1),
        "subject_colors": partial(ch.subject_colors, image, threads=1),
        "similarity": partial(ch.similarity, bins, few),
    }
    rounds = 3 + 10**8 // image.size
    return {
        name: [duration(float(native[name])), duration(race({name: job}, rounds=rounds)[name])]
        for name, job in jobs.items()
    }


if __name__ == "__main__":
    for arguments in (["-S", HERE, "-B", BUILD, "-DCMAKE_BUILD_TYPE=Release"], ["--build", BUILD]):
        subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    if "build" not in sys.argv:
        small, large = times(photos("bsds")[0]), times(photos("large")[0])
        header = ["Call", "481×321: C++", "Python", "8 MP: C++", "Python"]
        print_table(header, ([name, *small[name], *large[name]] for name in small))
