"""Profiles and other color tags are applied, in the right order of precedence."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

from colorhist import read_image
from colorhist.errors import ImageError
from image_files import (
    ADOBE,
    P3,
    PROPHOTO,
    SRGB,
    decoded,
    exif,
    from_linear,
    gap,
    gray_profile,
    heic,
    icc,
    iccp,
    managed,
    noise,
    parametric,
    png,
    rgb_profile,
    sampled,
    save,
    scene,
    tiff,
)
from internals import press_profile

PROFILES = {
    "p3": rgb_profile(P3),
    "adobe": rgb_profile(ADOBE, sampled([563])),
    "prophoto": rgb_profile(PROPHOTO, parametric(0, 1.8)),
    "linear": rgb_profile(SRGB, sampled([])),
    "sampled": rgb_profile(P3, sampled(np.linspace(0, 1, 1024) ** 2.2 * 65535)),
    "monitor": rgb_profile(P3, parametric(0, 2.0), gTRC=parametric(1, 2.3, 1.05, -0.05)),
    "lifted black": rgb_profile(P3, parametric(2, 2.2, 0.98, 0, 0.04)),
}
LINEAR_GAMMA = struct.pack(">I", 100000)


def color_cube():
    """Every face and edge of the RGB cube is in it, where clipping happens."""
    levels = np.r_[0:255:7, 1, 2, 254, 255].astype(np.uint8)
    return np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(len(levels), -1, 3)


@pytest.mark.parametrize("name", PROFILES)
def test_profiles_agree_with_imagecms(name):
    result = read_image(png(color_cube(), iCCP=iccp(PROFILES[name])))
    expected = managed(color_cube(), PROFILES[name])
    assert gap(result, expected) <= 1
    assert (result == expected).mean() > 0.9


def test_grays_survive_display_p3():
    grays = np.arange(256, dtype=np.uint8).repeat(3).reshape(1, 256, 3)
    assert gap(read_image(png(grays, iCCP=iccp(PROFILES["p3"]))), grays) == 0


@pytest.mark.parametrize(
    "profile",
    [
        rgb_profile(SRGB),
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
        b"not a profile",
        PROFILES["p3"][:100],
        rgb_profile(SRGB, b"junk", desc=b"desc sRGB IEC61966-2.1"),
        press_profile(),
        gray_profile(1.0),
    ],
    ids=["sRGB", "ImageCms sRGB", "junk", "no tags", "damaged sRGB", "CMYK", "gray"],
)
def test_srgb_damaged_and_leftover_profiles_change_nothing(profile):
    assert gap(read_image(png(color_cube(), iCCP=iccp(profile))), color_cube()) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    ("mode", "profile"),
    [
        ("RGB", PROFILES["prophoto"][:140]),
        ("RGB", PROFILES["prophoto"][:-20]),
        ("RGB", PROFILES["prophoto"][:230].ljust(400, b"\0")),
        ("RGB", rgb_profile(SRGB, b"junk", desc=b"desc Linear sRGB")),
        ("L", gray_profile(1.0)[:-10]),
    ],
    ids=["cut early", "cut late", "zeros", "linear", "gray"],
)
def test_a_damaged_profile_that_decides_the_colors_is_refused(kind, mode, profile):
    with pytest.raises(ImageError, match="profile is damaged"):
        read_image(save(Image.new(mode, (8, 8), "gray"), kind, icc_profile=profile))


def test_a_profile_made_of_tables():
    swap = np.array([[b, g, r] for r in (0, 1) for g in (0, 1) for b in (0, 1)]) @ np.array(SRGB)
    line = struct.pack(">2H", 0, 65535)
    table = b"mft2" + struct.pack(
        ">4x3Bx9i2H", 3, 3, 2, *65536 * np.eye(3, dtype=int).ravel(), 2, 2
    )
    table += 3 * line + np.rint(swap * 32768).astype(">u2").tobytes() + 3 * line
    profile = rgb_profile(SRGB, A2B0=table)
    pixels = np.dstack((scene(), noise(48, 64)))
    result = read_image(png(pixels, iCCP=iccp(profile)))
    assert gap(result[..., :3], from_linear(scene()[..., ::-1] / 255)) <= 2
    assert gap(result[..., 3], pixels[..., 3]) == 0
    deep_with_a_key = png(scene() * np.uint16(257), iCCP=iccp(profile), tRNS=bytes(6))
    assert gap(read_image(deep_with_a_key)[..., :3], result[..., :3]) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_each_format_carries_a_profile(kind):
    data = save(scene(), kind, icc_profile=PROFILES["p3"])
    assert gap(read_image(data), managed(decoded(data), PROFILES["p3"])) <= 1


def test_a_jpeg_profile_in_several_segments():
    data = save(scene(), "JPEG", icc_profile=rgb_profile(P3, junk=bytes(150_000)))
    assert gap(read_image(data), managed(decoded(data), PROFILES["p3"])) <= 1


def test_a_bmp_profile():
    pixels, profile = scene()[::-1, :, ::-1].tobytes(), PROFILES["p3"]
    header = struct.pack(
        "<IiiHH40x4s52xII4x", 124, 64, 48, 1, 24, b"DEBM", 124 + len(pixels), len(profile)
    )
    data = b"BM" + struct.pack("<I4xI", 0, 138) + header + pixels + profile
    assert gap(read_image(data), managed(scene(), profile)) <= 1


def test_a_jpeg_2000_profile():
    data, profile = save(scene(), "JPEG2000"), PROFILES["p3"]
    header, color = data.index(b"jp2h") - 4, data.index(b"colr") - 4
    size = int.from_bytes(data[header : header + 4]) - 4 + len(profile)
    box = (11 + len(profile)).to_bytes(4) + b"colr\2\0\0" + profile
    data = data[:header] + size.to_bytes(4) + data[header + 4 : color] + box + data[color + 15 :]
    assert gap(read_image(data), managed(scene(), profile)) <= 1


def test_alpha_and_palettes_keep_their_profile():
    rgba = noise(8, 8, 4)
    result = read_image(png(rgba, iCCP=iccp(PROFILES["p3"])))
    assert gap(result[..., :3], managed(rgba[..., :3], PROFILES["p3"])) <= 1
    assert gap(result[..., 3], rgba[..., 3]) == 0
    indexed = Image.fromarray(scene()).quantize(16)
    result = read_image(save(indexed, "PNG", icc_profile=PROFILES["p3"]))
    assert gap(result, managed(np.asarray(indexed.convert("RGB")), PROFILES["p3"])) <= 1


@pytest.mark.parametrize("order", "<>")
def test_adobe_rgb_by_exif_alone(order):
    def read(**options):
        data = save(scene(), "JPEG", **options)
        assert gap(read_image(Image.open(io.BytesIO(data))), read_image(data)) == 0
        return read_image(data)

    camera = exif(color_space=0xFFFF, interop=b"R03", order=order)
    assert gap(read(exif=camera), managed(read(), PROFILES["adobe"])) <= 1
    assert gap(read(exif=camera, icc_profile=rgb_profile(SRGB)), read()) == 0
    assert gap(read(exif=exif(color_space=1, interop=b"R03", order=order)), read()) == 0
    assert gap(read(exif=exif(color_space=0xFFFF, order=order)), read()) == 0


def test_png_tags_in_order_of_precedence():
    pixels = scene()
    white_and_p3 = (31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
    chunks = {"cHRM": struct.pack(">8I", *white_and_p3)}
    assert gap(read_image(png(pixels, **chunks)), managed(pixels, PROFILES["p3"])) <= 1
    chunks["gAMA"] = LINEAR_GAMMA
    assert (
        gap(read_image(png(pixels, **chunks)), managed(pixels, rgb_profile(P3, sampled([])))) <= 1
    )
    chunks["sRGB"] = b"\0"
    assert gap(read_image(png(pixels, **chunks)), pixels) == 0
    chunks["iCCP"] = iccp(PROFILES["adobe"])
    assert gap(read_image(png(pixels, **chunks)), managed(pixels, PROFILES["adobe"])) <= 1
    chunks["cICP"] = bytes((12, 13, 0, 1))
    assert gap(read_image(png(pixels, **chunks)), managed(pixels, PROFILES["p3"])) <= 1


@pytest.mark.parametrize(
    "chunks",
    [
        {"gAMA": struct.pack(">I", 45455)},
        {"gAMA": bytes(4)},
        {"cHRM": bytes(32)},
        {"cHRM": struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)},
    ],
)
def test_png_tags_that_mean_srgb_or_nothing(chunks):
    assert gap(read_image(png(color_cube(), **chunks)), color_cube()) == 0


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("tag", [{"gAMA": LINEAR_GAMMA}, {"iCCP": iccp(gray_profile(1.0))}])
def test_gray_in_linear_light(dtype, channels, tag):
    levels = np.arange(256).reshape(16, 16, 1).repeat(channels, axis=2)
    result = read_image(png((levels * (np.iinfo(dtype).max // 255)).astype(dtype), **tag))
    assert gap(result[..., :3], from_linear(levels[..., [0, 0, 0]] / 255)) <= 1
    assert gap(result[..., 3:].ravel().tolist() or 0, levels[..., 1:].ravel().tolist() or 0) == 0


@pytest.mark.parametrize(
    "write",
    [
        lambda pixels: png(pixels, gAMA=LINEAR_GAMMA),
        lambda pixels: tiff(pixels, tags={34675: PROFILES["linear"]}),
        lambda pixels: tiff(pixels, order=">", deflate=True, tags={34675: PROFILES["linear"]}),
        lambda pixels: tiff(pixels, planar=True, tags={34675: PROFILES["linear"]}),
    ],
)
def test_shadows_in_16_bit_linear_light(write):
    shadows = noise(8, 8, 3, dtype=np.uint16) >> 6
    assert gap(read_image(write(shadows)), from_linear(shadows / 65535)) <= 1


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_without_a_profile_looks_like_print(kind):
    inks = {
        (0, 0, 0, 0): (255, 255, 255),
        (255, 0, 0, 0): (0, 174, 239),
        (0, 255, 255, 0): (237, 28, 36),
        (0, 0, 0, 255): (35, 31, 32),
        (255, 255, 255, 255): (0, 0, 0),
    }
    for ink, look in inks.items():
        assert gap(read_image(save(Image.new("CMYK", (8, 8), ink), kind))[0, 0], look) <= 2


def test_cmyk_uses_its_own_profile():
    lightness = np.linspace(65280, 0, 16)
    grid = np.column_stack((lightness, np.full((16, 2), 32768))).astype(">u2").tobytes()
    line = struct.pack(">2H", 0, 65535)
    table = b"mft2" + struct.pack(
        ">4x3Bx9i2H", 4, 3, 2, *65536 * np.eye(3, dtype=int).ravel(), 2, 2
    )
    profile = icc(b"CMYK", {b"A2B0": table + 4 * line + grid + 3 * line})
    profile = profile[:20] + b"Lab " + profile[24:]
    inks = noise(8, 8, 4)
    result = read_image(tiff(inks, tags={262: [5], 34675: profile}))
    assert gap(result, managed(inks, profile, "CMYK")) <= 2
    assert np.ptp(result, axis=2).max() <= 2


def test_lab_tiff():
    white_and_red = np.array([[[255, 0, 0], [138, 81, 70]]], np.uint8)
    assert gap(read_image(tiff(white_and_red, tags={262: [8]})), [[[255] * 3, [255, 0, 0]]]) <= 2


def avif(primaries, transfer):
    data = save(scene(), "AVIF")
    start = data.index(b"nclx") + 4
    return data[:start] + struct.pack(">HH", primaries, transfer) + data[start + 4 :]


def coded_heic(primaries, transfer):
    return heic(scene(), color_primaries=primaries, transfer_characteristics=transfer)


def cicp_png(primaries, transfer):
    return png(scene(), cICP=bytes((primaries, transfer, 0, 1)))


@pytest.mark.parametrize("write", [avif, coded_heic, cicp_png])
def test_coded_spaces(write):
    assert gap(read_image(write(12, 13)), managed(read_image(write(1, 13)), PROFILES["p3"])) <= 1
    with pytest.raises(ImageError, match="CICP primaries 10"):
        read_image(write(10, 13))


def test_an_opened_avif_keeps_its_space():
    with Image.open(io.BytesIO(data := avif(12, 13))) as image:
        assert gap(read_image(image), read_image(data)) == 0
