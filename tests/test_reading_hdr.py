"""HDR is mapped to SDR with 203 nits as white, and highlights keep their hues."""

import numpy as np
import pytest

from colorhist import read_image
from image_files import SRGB, from_linear, gap, heic, iccp, png, rgb_profile, sampled, tiff

imagecodecs = pytest.importorskip("imagecodecs")

PQ, HLG = 16, 18
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
# Linear sRGB. The last is an orange at three times the brightness of white.
LIGHT = np.array([[1, 1, 1], [0.18] * 3, [0, 0, 0], [0.6, 0.1, 0.1], [0.1, 0.3, 0.4], [3, 1, 0.3]])
EXPECTED = from_linear(LIGHT / np.maximum(LIGHT.max(axis=1, keepdims=True), 1))


def patches(colors):
    return colors[None].repeat(16, axis=0).repeat(16, axis=1)


def centers(data):
    return read_image(data)[8, 8::16, :3]


def signal(transfer, top=65535):
    """LIGHT as ITU-R BT.2100 codes it."""
    nits = 203 * LIGHT @ TO_2020.T
    if transfer == PQ:
        y = (nits / 10000) ** 0.1593017578125
        coded = ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y)) ** 78.84375
    else:
        luminance = np.maximum(nits @ [[0.2627], [0.678], [0.0593]] / 1000, 1e-9)
        scene = nits / 1000 * luminance ** (-0.2 / 1.2)
        bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        coded = np.where(scene > 1 / 12, bright, np.sqrt(3 * scene))
    return patches(np.rint(coded * top).astype(np.uint16))


def as_png(transfer):
    return png(signal(transfer), cICP=bytes((9, transfer, 0, 1)))


def as_narrow_png(transfer):
    return png(signal(transfer, 219 << 8) + (16 << 8), cICP=bytes((9, transfer, 0, 0)))


def as_heic(transfer):
    codes = {"color_primaries": 9, "transfer_characteristics": transfer, "matrix_coefficients": 9}
    return heic(signal(transfer), chroma=444, **codes)


def as_avif(transfer):
    options = {"bitspersample": 10, "primaries": 9, "transfer": transfer, "matrix": 9}
    return imagecodecs.avif_encode(signal(transfer, 1023), level=95, speed=10, **options)


def with_profile(transfer):
    profile = rgb_profile(SRGB, cicp=b"cicp\0\0\0\0" + bytes((9, transfer, 0, 1)))
    return tiff(signal(transfer), tags={34675: profile})


def with_named_profile(transfer):
    name = "Rec. ITU-R BT.2100 " + ("PQ" if transfer == PQ else "HLG")
    return png(signal(transfer), iCCP=iccp(rgb_profile(SRGB, desc=name.encode("utf-16-be"))))


@pytest.mark.parametrize("transfer", [PQ, HLG])
@pytest.mark.parametrize(
    ("write", "tolerance"),
    [
        (as_png, 1),
        (as_narrow_png, 1),
        (with_profile, 1),
        (with_named_profile, 1),
        (as_heic, 3),
        (as_avif, 6),  # which Pillow decodes at 8 bits
    ],
)
def test_hdr(write, tolerance, transfer):
    assert gap(centers(write(transfer)), EXPECTED) <= tolerance


@pytest.mark.parametrize("transfer", [PQ, HLG])
@pytest.mark.parametrize("write", [as_avif, as_heic])
def test_hdr_that_only_the_codecs_header_declares(write, transfer):
    data = write(transfer)
    assert b"colr" in data
    assert gap(centers(data.replace(b"colrnclx", b"freenclx")), centers(data)) <= 1


def test_floating_point_with_a_profile():
    data = tiff(patches(LIGHT).astype("f4"), tags={34675: rgb_profile(SRGB, sampled([]))})
    assert gap(centers(data), EXPECTED) <= 1
