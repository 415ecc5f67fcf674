"""Fuzzes our own parsers of image files with atheris: python fuzz/reading.py SECONDS [TARGET...]

The seconds are for each target. A parser may refuse any bytes, but only with an error that the
reader explains, and never by taking long or by filling memory. Findings go to the current folder.
"""

import struct
import subprocess
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["colorhist.reading"], enable_loader_override=False):
    import numpy as np
    from PIL import Image

    import image_files as files
    from colorhist import ImageError, read_image
    from internals import Exif, items, jpeg, jpeg_cut, jxl_header, load_pixels, memory, profiles

SCENE = files.scene(16, 24)
# How a parser says that a box or a header ends too soon.
CUT_SHORT = (ImageError, EOFError, IndexError, struct.error)


def fuzz_jpeg(data: bytes) -> None:
    with suppress(ImageError):
        header = jpeg.read_header(data)
        assert data[header.first_scan : header.first_scan + 2] == b"\xff\xda"
        if header.components:
            assert b"\xff\xd9" in jpeg_cut.finished(data, header)
    fuzz_files(b"\xff\xd8\xff" + data[3:])


def fuzz_exif(data: bytes) -> None:
    exif = Exif(data)  # damaged EXIF never raises
    assert isinstance(exif.orientation(), int | None)
    assert isinstance(exif.says_adobe_rgb(), bool)


def fuzz_icc(data: bytes) -> None:
    for mode, pixels in (("RGB", SCENE), ("RGB", SCENE.astype("f4") / 128), ("L", SCENE[..., 0])):
        with suppress(ImageError):
            result = profiles.to_srgb(profiles.Raster(pixels.copy(), mode, data))
            assert read_image(np.atleast_3d(result)[..., :3]).shape == SCENE.shape


def fuzz_boxes(data: bytes) -> None:
    with suppress(*CUT_SHORT):
        jxl_header.read_header(data)
    with suppress(*CUT_SHORT):
        primary = items.Primary(data)
        for step in (primary.coding, primary.profile, primary.check_whole):
            with suppress(*CUT_SHORT):
                step()
        assert SCENE[primary.crop(24, 16)].size


def fuzz_files(data: bytes) -> None:
    with suppress(ImageError):
        assert read_image(load_pixels(data, at_least=4)).size


def seeds(target: str) -> list[bytes]:
    p3, picture = files.rgb_profile(files.P3), Image.fromarray(SCENE)
    if target == "jpeg":
        tags = {"exif": files.exif(6), "icc_profile": p3, "xmp": b'tiff:Orientation="3"'}
        variants = ({}, tags, {"progressive": True}, {"restart_marker_blocks": 1})
        made = [files.save(picture, "JPEG", **options) for options in variants]
        return [*made, files.with_large_thumbnail(SCENE, SCENE)]
    if target == "exif":
        return [files.exif(6, color_space=0xFFFF, interop=b"R03", order=order) for order in "<>"]
    if target == "icc":
        curves = (files.sampled([0, 9000, 65535]), files.parametric(2, 2.2, 0.98, 0, 0.04))
        hdr = files.rgb_profile(files.P3, cicp=b"cicp\0\0\0\0\x09\x10\0\1", desc=b"BT.2100 PQ")
        return [p3, hdr, files.gray_profile(2), *(files.rgb_profile(files.P3, c) for c in curves)]
    if target == "boxes":
        import imagecodecs

        avif, heic = files.save(picture, "AVIF"), files.heic(files.noise(16, 16, 4))
        cropped = files.with_property(avif, b"clap", struct.pack(">8i", 8, 1, 8, 1, 0, 1, 0, 1))
        untagged = [data.replace(b"colr", b"free") for data in (avif, heic)]
        deep = imagecodecs.jpegxl_encode(files.noise(2, 4, 4, 4, dtype="u2"), usecontainer=True)
        return [cropped, heic, *untagged, deep]
    deep = SCENE * np.uint16(257)
    return [
        files.png(deep, iCCP=files.iccp(p3), tRNS=bytes(6), eXIf=files.exif(6)[6:]),
        files.save(picture.convert("P"), "PNG", save_all=True, append_images=[picture]),
        files.tiff(deep, planar=True, deflate=True, tags={317: [2], 274: [6]}),
        files.tiff(files.noise(4, 4, 5), tags={262: [5], 338: [1]}),
        files.psd(files.noise(4, 4, 4), 3, alpha=True, runs=True, resources={1039: p3}),
        *(files.save(picture.convert("RGBA"), kind) for kind in ("BMP", "TGA", "WEBP", "GIF")),
    ]


# Fewer than most machines manage, so that a short run tries the same inputs on all of them.
RUNS_A_SECOND = 2000

TARGETS = {
    "jpeg": fuzz_jpeg,
    "exif": fuzz_exif,
    "icc": fuzz_icc,
    "boxes": fuzz_boxes,
    "files": fuzz_files,
}


def run(target: str, seconds: int, corpus: Path) -> None:
    for number, seed in enumerate(seeds(target)):
        (corpus / str(number)).write_bytes(seed)
    memory.MAX_PIXELS = 1 << 16  # or the time goes into clearing pixels
    # The reader would take a warning that is raised for damage, so it ends the process.
    warnings.showwarning = lambda *warning: sys.exit(f"warning: {warning}")
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # GIF is under its limit
    limits = [f"-max_total_time={seconds}", "-timeout=60", "-verbosity=0", "-print_final_stats=1"]
    limits.append(f"-runs={RUNS_A_SECOND * seconds}")
    atheris.Setup([sys.argv[0], str(corpus), "-seed=1", *limits], TARGETS[target])
    atheris.Fuzz()


if __name__ == "__main__":
    seconds, *names = sys.argv[1:]
    if names[:1] == ["--in"]:  # libFuzzer ends its process, so each target gets its own
        run(names[2], int(seconds), Path(names[1]))
    for name in names or TARGETS:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, __file__, seconds, "--in", folder, name], check=True)
