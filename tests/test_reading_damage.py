"""Pixels that a file lacks are never counted, and damage elsewhere never blocks sound ones."""

import gzip
import io
import os
import pickle
import subprocess
import sys
import tarfile
import zlib
from contextvars import copy_context

import numpy as np
import pytest
from PIL import Image, ImageFile

from colorhist import histograms, read_image
from colorhist.errors import ArgumentError, Error, ImageError, MissingExtraError
from image_files import (
    P3,
    decoded,
    exif,
    gap,
    heic,
    iccp,
    managed,
    noise,
    png,
    rgb_profile,
    save,
    scene,
    tiff,
)
from internals import decoder_versions, is_file_at_fault, load_pixels, memory

PHOTO = scene(400, 64) + (noise(400, 64, 3) >> 4)
KINDS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")
WRITERS = {
    **{
        kind: lambda kind=kind: save(PHOTO, kind)
        for kind in (*KINDS, "JPEG2000", "PPM", "TGA", "PCX")
    },
    "restarts": lambda: save(PHOTO, "JPEG", restart_marker_rows=1),
    "optimized": lambda: save(PHOTO, "JPEG", optimize=True),
    "gray JPEG": lambda: save(PHOTO[..., 0], "JPEG"),
    "lossless WebP": lambda: save(PHOTO, "WEBP", lossless=True),
    "LZW": lambda: save(PHOTO, "TIFF", compression="tiff_lzw"),
    "32-bit BMP": lambda: save(Image.fromarray(PHOTO).convert("RGBA"), "BMP"),
    "ICO": lambda: save(noise(64, 64, 3), "ICO", bitmap_format="bmp", sizes=[(64, 64)]),
    "QOI": lambda: save(PHOTO[:16], "QOI"),
    "HEIC": lambda: heic(PHOTO),
}
UNCOMPRESSED = ("TIFF", "BMP", "32-bit BMP", "PPM", "TGA", "PCX", "ICO")


@pytest.fixture(params=[False, True], ids=["strict", "LOAD_TRUNCATED_IMAGES"])
def any_setting(request, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", request.param)


def shown(result, whole):
    """The share of pixels that are counted, which must be those of the whole file."""
    visible = result[..., 3] > 0 if result.shape[2] == 4 else np.ones(1, bool)
    wrong = np.abs(result[..., :3] - whole[..., :3].astype(int)).max(axis=2) > 24
    assert (wrong & visible).mean() < 0.012  # the block of a JPEG in which the data ends
    return visible.mean()


@pytest.mark.usefixtures("any_setting")
@pytest.mark.parametrize("kind", WRITERS)
def test_a_cut_file_is_refused_or_nearly_whole(kind, capfd):
    data = WRITERS[kind]()
    whole = read_image(data)
    for share in np.linspace(0, 0.95, 12):
        with pytest.raises(ImageError) as caught:
            read_image(data[: int(share * len(data))])
        assert is_file_at_fault(caught.value)
    for missing in (1, 2, 5, 20):
        try:
            assert shown(read_image(data[:-missing]), whole) >= 0.98
        except ImageError:
            assert kind not in (
                "JPEG",
                "PNG",
                "GIF",
                "TIFF",
                "BMP",
                "32-bit BMP",
                "PPM",
                "restarts",
            )
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "TIFF", "BMP", "32-bit BMP", "PPM"])
def test_the_last_pixels_are_left_out(kind):
    data = WRITERS[kind]()
    assert 0.98 <= shown(read_image(data[: -len(data) // 100]), read_image(data)) < 1


@pytest.mark.usefixtures("any_setting")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "TIFF", "BMP", "TGA", "PPM"])
def test_half_a_file_is_refused_as_a_pil_image_too(kind):
    data = WRITERS[kind]()
    with pytest.raises(ImageError):
        read_image(Image.open(io.BytesIO(data[: len(data) // 2])))


@pytest.mark.usefixtures("any_setting")
@pytest.mark.parametrize("kind", ["GIF", "PNG", "TIFF"])
def test_a_cut_later_frame_is_refused(kind):
    frames = [Image.fromarray(noise(64, 64) >> shift) for shift in (1, 0)]
    data = save(frames[0], kind, save_all=True, append_images=frames[1:])
    image = Image.open(io.BytesIO(data[:-1500]))
    image.seek(1)
    with pytest.raises(ImageError):
        read_image(image)


@pytest.mark.usefixtures("any_setting")
@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind not in UNCOMPRESSED])
@pytest.mark.parametrize("share", [0.3, 0.5, 0.9])
def test_an_unfinished_download_is_refused(kind, share):
    data = WRITERS[kind]()
    with pytest.raises(ImageError):
        read_image(data[: int(share * len(data))].ljust(len(data), b"\0"))


@pytest.mark.parametrize("color", [0, 128, 255])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {"optimize": True}),
        ("JPEG", {"progressive": True}),
        ("JPEG", {"restart_marker_blocks": 3}),
        ("WEBP", {}),
        ("WEBP", {"lossless": True, "method": 0}),
        ("AVIF", {"speed": 10}),
        ("PNG", {}),
    ],
)
def test_flat_endings_and_padding_are_not_damage(color, kind, options):
    pixels = np.full((640, 480, 3), color, np.uint8)
    pixels[:40] = noise(40, 480, 3)
    data = save(pixels, kind, **options)
    assert gap(read_image(data), decoded(data)) == 0
    assert gap(read_image(data + bytes(99)), decoded(data)) == 0


def taller(jpeg, height):
    start = max(jpeg.find(b"\xff\xc0"), jpeg.find(b"\xff\xc2\0")) + 5
    return jpeg[:start] + height.to_bytes(2) + jpeg[start + 2 :]


@pytest.mark.parametrize(
    "data",
    [
        taller(WRITERS["JPEG"](), 4000),
        taller(WRITERS["gray JPEG"](), 440),
        taller(WRITERS["restarts"](), 800),
        taller(save(PHOTO, "JPEG", progressive=True), 800),
        taller(save(Image.new("CMYK", (64, 64), "red"), "JPEG"), 800),
        png(PHOTO, size=(64, 800)),
        png(PHOTO[..., 0], size=(64, 800)),
        tiff(PHOTO, tags={257: [4000]}),
        tiff(PHOTO, tags={257: [4000], 278: [4000]}),
        tiff(PHOTO, tags={257: [4000]}, deflate=True, planar=True),
        tiff(PHOTO, tags={257: [4000], 278: [4000]}, deflate=True),
    ],
    ids=lambda _: "",
)
def test_a_height_beyond_the_data_is_refused(data):
    for read in (read_image, lambda data: load_pixels(data, at_least=8)):
        with pytest.raises(ImageError, match="truncated"):
            read(data)
    with pytest.raises(ImageError, match="truncated"):
        read_image(Image.open(io.BytesIO(data)))


def test_a_progressive_jpeg_may_lack_only_its_finest_detail():
    data = save(PHOTO, "JPEG", progressive=True)
    assert gap(read_image(data[:-2]), decoded(data)) == 0
    assert shown(read_image(data[: -len(data) // 50]), decoded(data)) == 1
    with pytest.raises(ImageError, match="truncated"):
        read_image(data[: len(data) // 2])


@pytest.mark.parametrize(
    "chunks",
    [
        {"iTXt": b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(bytes(3 << 20))},
        {"zTXt": b"Comment\0\7junk"},
        {"tEXt": b"Raw profile type exif\0\nexif\n4\nnot hex"},
        {"tEXt": b"Raw profile type exif\0\nexif\n4\n00112233"},
        {"eXIf": b"II*\0\xff\xff\xff\x7f"},
        {"pHYs": b"\1", "sRGB": b"", "gAMA": b"\1", "tRNS": b"\1", "acTL": bytes(8)},
        {"acTL": b"\xff" * 8},
        {"iCCP": b"sRGB IEC61966-2.1\0\0junk"},
    ],
    ids=lambda chunks: next(iter(chunks)),
)
def test_side_chunks_never_block_a_png(chunks):
    assert gap(read_image(png(scene(), **chunks)), scene()) == 0


def test_side_chunks_count_despite_size_or_checksum():
    text = b"Raw profile type exif\0\0" + zlib.compress(b"\nexif\n9\n" + exif(6).hex().encode())
    data = png(scene(), iCCP=iccp(rgb_profile(P3, junk=bytes(2 << 20))), zTXt=text)
    for name in (b"zTXt", b"IDAT"):
        checksum = data.index(name) - 8
        data = data[:checksum] + b"oops" + data[checksum + 4 :]
    assert gap(read_image(data), np.rot90(managed(scene(), rgb_profile(P3)), -1)) <= 1
    with pytest.raises(ImageError, match="profile is damaged"):
        read_image(png(scene(), iCCP=iccp(rgb_profile(P3))[:-30]))


@pytest.mark.parametrize("kind", ["AVIF", "WEBP"])
def test_damaged_exif_blocks_nothing(kind):
    data = save(scene(), kind, exif=exif(1, color_space=7))
    damaged = data.replace(b"*\0\x08\0\0\0", b"*\0\xf0\xff\0\0")
    assert damaged != data
    assert gap(read_image(damaged), decoded(data)) == 0


def test_a_member_of_a_streamed_archive():
    data, archive = png(PHOTO), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name in "abc":
            (member := tarfile.TarInfo(name)).size = len(data)
            tar.addfile(member, io.BytesIO(data))
    for read in (lambda files: [read_image(file) for file in files], histograms):
        with tarfile.open(fileobj=io.BytesIO(archive.getvalue()), mode="r|") as tar:
            assert len(read(tar.extractfile(member) for member in tar)) == 3

    class Pipe:
        read = io.BytesIO(gzip.compress(data)).read

    assert gap(read_image(gzip.GzipFile(fileobj=Pipe())), PHOTO) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_a_lack_of_memory_is_never_the_files_fault(tmp_path):
    large = Image.new("RGB", (2500, 2000), "teal")
    large.save(tmp_path / "a.jpg", progressive=True, subsampling=0)
    large.save(tmp_path / "a.webp", method=0)
    large.save(tmp_path / "a.avif", speed=10)
    script = """
import resource, sys
from colorhist import Error, read_image
from colorhist.reading.failures import is_file_at_fault
for path in sys.argv[1:]:
    read_image(path)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
failures = 0
for spare in range(2, 50, 6):
    resource.setrlimit(resource.RLIMIT_AS, (used + (spare << 20), -1))
    for path in sys.argv[1:]:
        try:
            read_image(path)
        except (Error, MemoryError) as error:
            failures += 1
            assert not is_file_at_fault(error), error
assert failures
"""
    # Otherwise glibc keeps what the first reads used, and the limit is never reached.
    environment = {**os.environ, "MALLOC_MMAP_THRESHOLD_": "65536", "MALLOC_ARENA_MAX": "1"}
    subprocess.run([sys.executable, "-c", script, *tmp_path.iterdir()], check=True, env=environment)


def test_who_is_at_fault(tmp_path):
    for image, at_fault in ((tmp_path, False), (tmp_path / "gone", False), (b"text", True)):
        with pytest.raises(Error) as caught:
            read_image(image)
        assert is_file_at_fault(caught.value) == at_fault
    assert f"Pillow {Image.__version__}" in decoder_versions()


@pytest.mark.parametrize(
    ("extra", "module", "start"),
    [
        ("heif", "pillow_heif", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"),
        ("raw", "rawpy", b"FUJIFILMCCD-RAW"),
        ("jxl", "imagecodecs._jpegxl", b"\xff\x0a"),
        ("svg", "resvg_py", b"<?xml version='1.0'?>\n<!-- a comment -->\n<svg />"),
    ],
)
def test_a_missing_extra(monkeypatch, extra, module, start):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=rf"colorhist\[{extra}\]") as caught:
        read_image(start)
    assert pickle.loads(pickle.dumps(caught.value)).extra == extra
    assert not is_file_at_fault(caught.value)


@pytest.mark.parametrize("kind", [*WRITERS, "array"])
def test_pixels_are_announced(kind):
    image = PHOTO.astype("f2") / 255 if kind == "array" else WRITERS[kind]()
    heard, context = [], copy_context()
    context.run(memory.watcher.set, heard.append)
    height, width = context.run(load_pixels, image).shape[:2]
    assert max(heard) == height * width


def test_an_array_past_the_limit_is_not_copied():
    huge = np.broadcast_to(np.float16(0), (10**6, 10**6, 3))
    for read in (read_image, lambda image: histograms(iter([image]), threads=2)):
        with pytest.raises(ArgumentError, match=r"2\^30"):
            read(huge)
