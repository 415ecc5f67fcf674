"""Reading: decoding, color profiles, batches, folder walks, memory and refusals.

Name sections to run only those: python bench/reading.py profiles batch
"""

import os
import struct
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness import VERSUS, duration, each, photos, print_table, race, versus

# isort: split
import cv2
import numpy as np
from PIL import AvifImagePlugin, Image, ImageCms

import colorhist as ch
from image_files import P3, SRGB, exif, png, rgb_profile
from internals import describe_file, find_images, load_pixels

SIZES = {"384×256": ("wang", 100), "8–12 MP": ("large", None)}


def with_segment(jpeg: bytes, marker: int, body: bytes) -> bytes:
    """The same compressed pixels with one more header segment."""
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + jpeg[2:]


def tagged(jpeg: bytes, primaries: object) -> bytes:
    return with_segment(jpeg, 0xE2, b"ICC_PROFILE\0\1\1" + rgb_profile(primaries))


def decoding(_: Path) -> None:
    def pillow(path: str) -> object:
        with Image.open(path) as image:
            return np.asarray(image)

    rows = []
    for size, source in SIZES.items():
        paths = [str(path) for path in photos(*source)]
        for name, peer in (("`np.asarray(Image.open())`", pillow), ("`cv2.imread`", cv2.imread)):
            jobs = each(load_pixels, paths), each(peer, paths)
            rows.append(versus(f"{size} JPEG, against {name}", *jobs, per=len(paths)))
    print_table(VERSUS, rows)


def profiles(folder: Path) -> None:
    def imagecms(path: Path) -> object:
        with Image.open(path) as image:
            ImageCms.applyTransform(image, transform, inPlace=True)
            return ch.histogram(np.asarray(image), threads=1)

    (folder / "p3.icc").write_bytes(rgb_profile(P3))
    srgb = ImageCms.createProfile("sRGB")
    transform = ImageCms.buildTransform(str(folder / "p3.icc"), srgb, "RGB", "RGB")
    rows = []
    for size, source in SIZES.items():
        jobs = {}
        for name, primaries in (("untagged", None), ("sRGB", SRGB), ("P3", P3)):
            paths = []
            for original in photos(*source):
                paths.append(folder / f"{name}-{original.name}")
                data = original.read_bytes()
                paths[-1].write_bytes(tagged(data, primaries) if primaries else data)
            jobs[name] = each(partial(ch.histogram, threads=1), paths)
        best = race(jobs) | race({"ImageCms": each(imagecms, paths)}, rounds=1)
        base = best["untagged"]
        rows.append(
            [size, *(f"{duration(t / len(paths))} ({t / base:.2f}×)" for t in best.values())]
        )
    print_table(("`histogram(path)`", "Untagged", "sRGB", "Display P3", "P3 by ImageCms"), rows)


def cameras(folder: Path) -> None:
    """`describe_file` is what `update` does with each file."""
    import pillow_heif
    import rawpy

    def develop(path: str) -> object:
        with rawpy.imread(path) as raw:
            return raw.postprocess(half_size=True)

    def library(path: str) -> object:
        if path.lower().endswith(".heic"):
            return pillow_heif.read_heif(path)
        with Image.open(path) as image:
            return image.load()

    pillow_heif.options.DECODE_THREADS = AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    real = Path(os.environ["COLORHIST_DATA"], "real")
    raw, heic = str(real / "CRW_0305.CRW"), str(real / "arrow.heic")
    full = partial(describe_file, heic)
    rows = [
        versus(
            "RAW, against a half-size develop", partial(describe_file, raw), partial(develop, raw)
        ),
        versus("HEIC with `previews`, against without", partial(full, True), full),
    ]
    print_table(VERSUS, rows)

    with Image.open(photos("large")[0]) as large:
        photo = large.reduce(2)
    options = {"png": {"compress_level": 1}, "webp": {"method": 0}, "avif": {"speed": 10}}
    for suffix, quick in options.items():
        photo.save(folder / f"a.{suffix}", **quick)
    rows = []
    for path in (heic, *(str(folder / f"a.{suffix}") for suffix in options)):
        count = 2 if path == heic else 6
        jobs = {
            "library": each(library, [path] * count),
            **{str(n): partial(ch.descriptors, [path] * count, threads=n) for n in (1, 2)},
        }
        alone, one, two = race(jobs, rounds=3).values()
        times = duration(alone / count), duration(one / count)
        rows.append([Path(path).suffix, *times, f"{one / alone - 1:+.0%}", f"{one / two:.2f}×"])
    print_table(("Format", "Its library's decode", "`describe`", "More", "On 2 threads"), rows)


def batch(_: Path) -> None:
    paths = photos("wang")
    best = race({str(n): partial(ch.histograms, paths, threads=n) for n in (1, 2)})
    row = [f"`histograms`, {len(paths)} small JPEGs", *map(duration, best.values())]
    print_table(("Job", "1 thread", "2 threads", "Gain"), [[*row, f"{best['1'] / best['2']:.2f}×"]])


def walk(folder: Path) -> None:
    def bare(path: str | Path) -> None:
        with os.scandir(path) as entries:
            for entry in entries:
                bare(entry.path) if entry.is_dir() else entry.stat()

    def ours() -> None:
        for entry in find_images(folder):
            entry.stat()

    for album in range(100):
        (folder / str(album)).mkdir()
        for number in range(200):
            (folder / str(album) / f"IMG_{number}.JPG").touch()
    job = "Find and `stat` 20,000 files, against bare `os.scandir`"
    print_table(VERSUS, [versus(job, ours, partial(bare, folder))])


def limits(folder: Path) -> None:
    def peak(data: bytes) -> tuple[str, str]:
        (path := folder / "huge.jpg").write_bytes(data)
        script = (
            "import sys, time, colorhist; start = time.perf_counter();"
            "colorhist.histogram(sys.argv[1], threads=1); print(time.perf_counter() - start);"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        seconds, kibibytes = subprocess.check_output([sys.executable, "-c", script, path]).split()
        return duration(float(seconds)), f"{int(kibibytes) * 1024 / 1e9:.2f} GB"

    def refuse() -> None:
        with suppress(ch.ImageError):
            ch.histogram(folder / "over.png")
            raise SystemExit("not refused")

    photo = cv2.resize(cv2.imread(str(photos("large")[0])), (16320, 12240))
    data = cv2.imencode(".jpg", photo, (cv2.IMWRITE_JPEG_QUALITY, 90))[1].tobytes()
    del photo
    (folder / "over.png").write_bytes(png(np.zeros((1, 1, 3), np.uint8), size=(60000, 60000)))
    rows = [
        ("200-megapixel JPEG", *peak(data)),
        ("The same, rotated and Display P3", *peak(with_segment(tagged(data, P3), 0xE1, exif(6)))),
        ("Refusing a 60000×60000 PNG", duration(race({"": refuse})[""]), ""),
    ]
    print_table(("`histogram(path)`", "Time", "Peak memory"), rows)


if __name__ == "__main__":
    for section in (decoding, profiles, cameras, batch, walk, limits):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                section(Path(scratch))
