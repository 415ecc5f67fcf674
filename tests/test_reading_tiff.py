"""TIFF in every layout, as another library writes it."""

import io

import numpy as np
import pytest
from PIL import Image

from colorhist import read_image
from colorhist.errors import ImageError
from image_files import decoded, gap, noise, save, scene, tiff

tifffile = pytest.importorskip("tifffile")


def write(pixels, *, planar=False, **options):
    file = io.BytesIO()
    if pixels.ndim == 3:
        options["planarconfig"] = "separate" if planar else "contig"
        pixels = np.moveaxis(pixels, 2, 0) if planar else pixels
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def as_type(pixels, dtype):
    return (
        pixels / 255 if dtype[0] == "f" else pixels.astype(dtype) * {"u1": 1, "u2": 257}[dtype]
    ).astype(dtype)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("blocks", [{"rowsperstrip": 7}, {"tile": (16, 32)}], ids=str)
@pytest.mark.parametrize(
    "coding",
    [
        {"byteorder": ">", "bigtiff": True},
        {"compression": "lzw", "predictor": True, "byteorder": ">"},
        {"compression": "zlib", "predictor": True, "bigtiff": True},
        {"compression": "packbits"},
    ],
    ids=lambda coding: coding.get("compression", "none"),
)
def test_layouts(dtype, planar, blocks, coding):
    samples = noise(37, 45, 6)
    extras = ("unspecified", "unassalpha", "unspecified")
    options = {"photometric": "rgb", "extrasamples": extras, **blocks, **coding}
    data = write(as_type(samples, dtype), planar=planar, **options)
    assert gap(read_image(data), samples[..., [0, 1, 2, 4]]) == 0


@pytest.mark.parametrize("channels", [3, 4])
def test_predicted_bytes(channels):
    pixels = noise(37, 45, channels)
    assert gap(read_image(write(pixels, compression="lzw", predictor=True)), pixels) == 0


def test_a_page_of_several_bands():
    pixels = np.tile(noise(30, 1500, 3), (35, 1, 1))
    assert gap(read_image(write(pixels, compression="packbits", rowsperstrip=11)), pixels) == 0


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("alpha", ["assocalpha", "unassalpha", "unspecified"])
@pytest.mark.parametrize(
    ("photometric", "stored", "look"),
    [
        ("minisblack", [200], [200] * 3),
        ("miniswhite", [200], [55] * 3),
        ("separated", [0, 255, 255, 0], [237, 28, 36]),
        ("rgb", [200, 40, 50], [200, 40, 50]),
    ],
)
def test_alpha_in_each_color_model(dtype, alpha, photometric, stored, look):
    color = np.array(stored) * (0.6 if alpha == "assocalpha" else 1)
    samples = as_type(np.tile(np.rint([*color, 153]).astype("u1"), (4, 5, 1)), dtype)
    result = read_image(write(samples, photometric=photometric, extrasamples=[alpha]))
    assert gap(result[0, 0], look + [153] * (alpha != "unspecified")) <= 2


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_palettes(dtype):
    indexes, table = noise(5, 6, dtype=dtype), noise(3, np.iinfo(dtype).max + 1, dtype=np.uint16)
    assert gap(read_image(write(indexes, colormap=table)), table.T[indexes] >> 8) == 0


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_lab(planar, dtype):
    blue = np.array([[[75, 68, 256 - 112]]], dtype) << 8 * (dtype == np.uint16)
    assert gap(read_image(tiff(blue, planar=planar, tags={262: [8]})), [[[0, 0, 255]]]) <= 5


@pytest.mark.parametrize(
    "data",
    [
        save(scene(), "TIFF", compression="jpeg"),
        write(scene(), compression="jpeg", tile=(16, 32)),
        write(scene(), compression="jpeg", rowsperstrip=32, byteorder=">"),
        write(scene(), compression="jpeg", planar=True, photometric="rgb"),
        save(Image.fromarray(scene()).convert("YCbCr"), "TIFF", compression="tiff_lzw"),
        save(noise(40, 50) > 99, "TIFF", compression="group4"),
        save(noise(40, 50) > 99, "TIFF", compression="group3"),
        write(noise(40, 50) > 99, tile=(16, 16)),
        write(noise(40, 50) >> 4, bitspersample=4),
    ],
    ids=lambda _: "",
)
def test_what_is_left_to_pillow(data):
    assert gap(read_image(data), Image.open(io.BytesIO(data)).convert("RGB")) == 0


def test_a_thumbnail_before_the_page_is_passed_over():
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(noise(6, 8, 3), subfiletype=1)
        writer.write(scene())
    assert gap(read_image(file), scene()) == 0


def test_damage_is_kept_off_stderr(capfd):
    data = bytearray(save(noise(64, 64, 3), "TIFF", compression="tiff_lzw"))
    data[500:900] = b"\xff" * 400
    with pytest.raises(ImageError, match="damaged"):
        read_image(data)
    odd_tags = tiff(scene(), tags={274: [1, 1], 282: [1, 2, 3], 34665: [1 << 30]})
    assert gap(read_image(odd_tags), scene()) == 0
    assert read_image(tiff(noise(4, 4), tags={258: [4], 262: [1, 1]})).shape == (4, 4, 3)
    assert capfd.readouterr().err == ""
    with pytest.raises(OSError, match=r"broken|decoder error"):
        decoded(data)
    assert capfd.readouterr().err != ""  # other users of Pillow still hear from libtiff


def test_an_unsupported_layout_is_named():
    with pytest.raises(ImageError, match="3 channels of 10 bits"):
        read_image(tiff(noise(4, 4, 3, dtype=np.uint16), tags={258: [10] * 3}))
