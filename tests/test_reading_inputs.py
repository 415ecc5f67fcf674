"""Arrays, paths, bytes, open files and PIL images all read alike, and stay as they were."""

import io
import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image, ImageOps

from colorhist import read_image
from colorhist.errors import ArgumentError, ArgumentTypeError, ImageError
from image_files import P3, decoded, exif, gap, noise, png, rgb_profile, save, scene, tiff
from internals import load_pixels


@pytest.fixture
def phone_photo(tmp_path):
    path = tmp_path / "café 写真.JPG"
    path.write_bytes(save(scene(), "JPEG", exif=exif(6), icc_profile=rgb_profile(P3)))
    return path


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 1), (5, 6, 3), (5, 6, 4)])
def test_arrays_are_not_copied(dtype, shape):
    array = np.zeros(shape, dtype)[::-1, ::2]
    assert np.shares_memory(load_pixels(array), array)


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a.astype("u2") * 257,
        lambda a: (a.astype("u2") * 257).astype(">u2"),
        lambda a: a / 255,
        lambda a: (a / 255).astype("f2"),
        lambda a: (a / 255).astype(">f4"),
        lambda a: np.frombuffer(b"\0" + (a / 255).tobytes(), offset=1).reshape(a.shape),
        np.asfortranarray,
        lambda a: a.view(np.memmap),
    ],
)
def test_the_type_sets_the_range(convert):
    pixels = noise(5, 6, 3)
    result = read_image(convert(pixels))
    assert result.flags.c_contiguous
    np.testing.assert_array_equal(result, pixels, strict=True)


def test_gray_and_boolean_arrays():
    assert read_image(np.array([[True, False]])).tolist() == [[[255] * 3, [0] * 3]]
    assert read_image(np.array([[[7, 9]]], "u1")).tolist() == [[[7, 7, 7, 9]]]


def test_bgr_applies_to_arrays_only():
    assert read_image(np.array([[[1, 2, 3]]], "u1"), channel_order="bgr").tolist() == [[[3, 2, 1]]]
    bgra = np.array([[[1, 2, 3, 4]]], "u1")
    assert read_image(bgra, channel_order="bgr").tolist() == [[[3, 2, 1, 4]]]
    assert bgra.tolist() == [[[1, 2, 3, 4]]]
    assert gap(read_image(png(scene()), channel_order="bgr"), scene()) == 0
    with pytest.raises(ArgumentError, match="channel_order"):
        read_image(bgra, channel_order="grb")


@pytest.mark.parametrize(
    ("image", "advice"),
    [
        (np.zeros((8, 8, 3), np.int64), "astype"),
        (np.zeros((3, 8, 8), np.uint8), "moveaxis"),
        (np.zeros((2, 8, 8, 3), np.uint8), "histograms"),
        (np.zeros(8, np.uint8), "shape"),
        (np.zeros((0, 8, 3), np.uint8), "no pixels"),
        (Image.new("RGB", (0, 4)), "no pixels"),
        (np.ma.zeros((8, 8)), "mask="),
        (None, "cv2.imread"),
        (3, "not int"),
        ([[1, 2]], "not list"),
    ],
)
def test_bad_arguments_say_what_to_pass(image, advice):
    with pytest.raises(ArgumentError, match=advice):
        read_image(image)


def test_another_librarys_tensor():
    class Tensor:
        def __array__(self, dtype=None, copy=None):
            return scene()

    class TensorOnGpu:
        def __array__(self, dtype=None, copy=None):
            raise TypeError("copy it to the host first")

    assert gap(read_image(Tensor()), scene()) == 0
    with pytest.raises(ArgumentTypeError, match="host first"):
        read_image(TensorOnGpu())


def test_every_kind_of_source_reads_alike(phone_photo):
    class Download:
        read = io.BytesIO(phone_photo.read_bytes()).read

    expected = read_image(phone_photo)
    assert expected.shape == (64, 48, 3)
    data = phone_photo.read_bytes()
    with phone_photo.open("rb") as file, Image.open(phone_photo) as image:
        sources = [str(phone_photo), data, bytearray(data), memoryview(data), Download(), file]
        for source in [*sources, image, image]:
            assert gap(read_image(source), expected) == 0
        for derived in (image.copy(), ImageOps.exif_transpose(image)):
            assert gap(read_image(derived), expected) == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_by_name(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=(png(noise(300, 300, 3)),))
    writer.start()
    assert gap(read_image(pipe), noise(300, 300, 3)) == 0
    writer.join()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "GIF", "WEBP", "BMP"])
@pytest.mark.parametrize("buffering", [0, -1])
def test_a_callers_file_stays_open_and_in_place(tmp_path, kind, buffering):
    (path := tmp_path / "a").write_bytes(save(noise(250, 250, 3), kind))
    with path.open("rb", buffering=buffering) as file:
        file.seek(5)
        assert gap(read_image(file), read_image(path)) == 0
        assert file.read() == path.read_bytes()[5:]


def test_a_callers_image_is_unchanged(phone_photo):
    with Image.open(phone_photo) as image:
        info = dict(image.info)
        read_image(image)[:] = 0
        assert image.info == info
        assert gap(image, decoded(phone_photo.read_bytes())) == 0


@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBX", "RGBA", "RGBa", "YCbCr", "HSV"]
)
def test_pil_modes(mode):
    image = Image.fromarray(scene()).convert("P" if mode == "PA" else "RGB")
    image = image.convert("RGBA").convert(mode) if mode == "RGBa" else image.convert(mode)
    expected = image.convert("RGBA" if mode[-1] in "Aa" else "RGB")
    assert gap(read_image(image), expected) == 0


def test_a_pil_image_gives_its_current_frame():
    red, blue = (Image.new("RGB", (4, 4), color) for color in ("red", "blue"))
    for kind in ("GIF", "TIFF", "PNG"):
        image = Image.open(io.BytesIO(save(red, kind, save_all=True, append_images=[blue])))
        assert read_image(image)[0, 0, :3].tolist() == [255, 0, 0]
        image.seek(1)
        assert read_image(image)[0, 0, :3].tolist() == [0, 0, 255]


@pytest.mark.parametrize(
    "data",
    [
        png(scene(), cICP=bytes((12, 13, 0, 1))),
        png(noise(4, 4) >> 4, depth=4, tRNS=bytes((0, int(noise(4, 4)[0, 0]) >> 4))),
        tiff(noise(4, 6), tags={274: [6]}),
        tiff(noise(4, 6, 3, dtype=np.uint16), planar=True),
    ],
    ids=["cICP", "4-bit key", "rotated gray", "planar"],
)
def test_an_opened_image_escapes_pillows_mistakes(tmp_path, data):
    (path := tmp_path / "a").write_bytes(data)
    with Image.open(path) as image:
        assert gap(read_image(image), read_image(data)) == 0


def test_unusable_files_say_why(phone_photo):
    with phone_photo.open() as text, pytest.raises(ImageError, match="'rb'"):
        read_image(text)
    with pytest.raises(ImageError, match="closed"):
        read_image(text)
    with Image.open(phone_photo) as image:
        pass
    with pytest.raises(ImageError, match="closed before"):
        read_image(image)
    with pytest.raises(ImageError, match="folder"):
        read_image(phone_photo.parent)
    with pytest.raises(ImageError, match="download"):
        read_image("https://example.invalid/a.jpg")


def test_a_missing_file():
    with pytest.raises(FileNotFoundError, match=r"gone\\x9b\.jpg") as caught:
        read_image("gone\x9b.jpg")
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ImageError)
    assert (str(error), error.reason) == (str(caught.value), "no such file or folder")


def test_reading_a_jpeg_imports_little_and_changes_no_setting(phone_photo):
    script = """
import sys
from PIL import Image
limit = Image.MAX_IMAGE_PIXELS
from colorhist.reading import read_image
read_image(sys.argv[1])
heavy = {"PIL.ImageCms", "PIL.TiffImagePlugin", "pillow_heif", "concurrent.futures"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
assert Image.MAX_IMAGE_PIXELS == limit
"""
    subprocess.run([sys.executable, "-c", script, phone_photo], check=True)
