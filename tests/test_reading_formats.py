"""Files as people really save them read like clean ones, or are refused by name."""

import io
import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from colorhist import read_image, to_lab
from colorhist.errors import Error, ImageError
from image_files import box, decoded, exif, gap, noise, png, psd, save, scene, tiff, with_property
from internals import FORMATS, find_images, load_pixels

DATA = Path(os.environ.get("COLORHIST_DATA", "no data"))
MANIFEST = DATA / "formats" / "manifest.json"
ENTRIES = json.loads(MANIFEST.read_bytes()) if MANIFEST.exists() else []
KINDS = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP", "JPEG2000", "ICO", "PPM", "QOI"]
KINDS += ["TGA", "PCX", "DDS", "SGI"]


def plain(data, mode="RGB"):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert(mode))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA", "P", "LA", "1"])
def test_ordinary_files(kind, mode):
    image = Image.fromarray(np.dstack((scene(), noise(48, 64) & 128))).convert(mode)
    try:
        data = save(image, kind)
    except (OSError, ValueError):
        pytest.skip("the format has no such mode")
    stored = data[data.rindex(b"\x89PNG") :] if kind == "ICO" else data  # its largest icon
    has_alpha = Image.open(io.BytesIO(stored)).has_transparency_data
    assert gap(read_image(data), plain(stored, "RGBA" if has_alpha else "RGB")) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(tmp_path, kind, mode, orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    data = save(Image.fromarray(scene(12, 16)).convert(mode), kind, exif=tags)
    (path := tmp_path / "a").write_bytes(data)
    assert gap(read_image(path), plain(data)) == 0


def test_orientation_in_xmp_counts_only_without_exif():
    xmp = b'<x tiff:Orientation="6"/>'
    assert read_image(save(scene(), "JPEG", xmp=xmp)).shape == (64, 48, 3)
    assert read_image(save(scene(), "WEBP", xmp=xmp)).shape == (64, 48, 3)
    assert read_image(save(scene(), "JPEG", xmp=xmp, exif=exif(1))).shape == (48, 64, 3)


def test_damaged_exif_costs_at_most_the_orientation():
    expected, block = decoded(save(scene(), "JPEG")), exif(6, order=">")
    for length in range(6, len(block)):
        result = read_image(save(scene(), "JPEG", exif=block[:length]))
        assert gap(result, np.rot90(expected, -1) if length >= 28 else expected) == 0
    assert gap(read_image(save(scene(), "JPEG", exif=exif(0))), expected) == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data + b"....ftypmp42" + bytes(1000),
        lambda data: data + save(noise(8, 8), "JPEG"),
        lambda data: data[:20] + b"\0\0stray\xff\xff" + data[20:],
        lambda data: data[:2] + b"\xff\xe1\0\x0bExif\0\0\xff\xc0\0" + data[2:],
    ],
    ids=["motion photo", "gain map", "stray bytes", "marker inside a segment"],
)
def test_jpeg_with_extra_data(change):
    data = save(scene(), "JPEG")
    assert gap(read_image(change(data)), decoded(data)) == 0


@pytest.mark.parametrize("options", [{"progressive": True}, {"keep_rgb": True}, {"subsampling": 0}])
def test_jpeg_variants(options):
    data = save(scene(37, 51), "JPEG", **options)
    assert gap(read_image(data), decoded(data)) == 0


def test_ycck_jpeg():
    data = save(Image.frombytes("CMYK", (8, 8), noise(8, 8, 4).tobytes()), "JPEG")
    flag = data.index(b"Adobe") + 11
    ycck = data[:flag] + b"\2" + data[flag + 1 :]
    assert gap(read_image(ycck), read_image(Image.open(io.BytesIO(ycck)))) == 0
    assert gap(read_image(ycck), read_image(data)) > 50


@pytest.mark.parametrize(
    ("at_least", "height"), [(1, 26), (25, 26), (26, 51), (100, 101), (101, 201)]
)
def test_reduced_decoding(at_least, height):
    data = save(scene(201, 403), "JPEG")
    pixels = load_pixels(data, at_least=at_least)
    assert len(pixels) == height
    assert gap(pixels.mean(axis=(0, 1)), decoded(data).mean(axis=(0, 1))) < 4
    assert len(load_pixels(png(scene(201, 403)), at_least=at_least)) == 201


def test_lossless_jpeg_is_never_reduced():
    frame = b"\xff\xc3" + struct.pack(">HBHHB3B", 11, 8, 16, 16, 1, 1, 0x11, 0)
    one_code = b"\xff\xc4\0\x14\0\1" + bytes(16)
    scan = b"\xff\xda\0\x08\1\1\0\1\0\0" + bytes(32)
    pixels = load_pixels(b"\xff\xd8" + frame + one_code + scan + b"\xff\xd9", at_least=1)
    assert gap(pixels, np.full((16, 16), 128)) == 0


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF", "MPO", "AVIF"])
def test_the_first_frame(kind):
    red, blue = (Image.new("RGB", (16, 16), color) for color in ("red", "blue"))
    data = save(red, kind, save_all=True, append_images=[blue])
    assert gap(read_image(data)[0, 0, :3], (255, 0, 0)) <= 3


@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16])
def test_gray_color_key(depth):
    top = 2**depth - 1
    pixels = np.array([[top, top - 1]], np.uint16 if depth == 16 else np.uint8)
    result = read_image(png(pixels, depth=depth if depth < 8 else None, tRNS=top.to_bytes(2)))
    assert result[0, :, 3].tolist() == [0, 255]
    assert result[0, 1, 0] == round(255 * (top - 1) / top)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_rgb_color_key(dtype):
    pixels = np.array([[[10, 20, 30], [10, 20, 31]]], dtype)
    assert read_image(png(pixels, tRNS=struct.pack(">3H", 10, 20, 30)))[0, :, 3].tolist() == [
        0,
        255,
    ]


@pytest.mark.parametrize(
    "write",
    [
        png,
        tiff,
        lambda gray: tiff(gray, order=">"),
        lambda gray: tiff(gray, order=">", deflate=True),
        lambda gray: tiff(~gray, tags={262: [0]}),
        lambda gray: tiff(~gray, deflate=True, tags={262: [0]}),
        lambda gray: tiff((gray / 65535).astype("f4")),
        lambda gray: tiff((gray / 65535).astype("f4"), order=">"),
        lambda gray: tiff((gray / 65535).astype("f4"), order=">", deflate=True),
        lambda gray: b"P5 8 6 65535\n" + gray.astype(">u2").tobytes(),
        lambda gray: save(gray, "JPEG2000"),
    ],
)
def test_deep_gray(write):
    gray = noise(6, 8, dtype=np.uint16)
    assert gap(read_image(write(gray))[..., 1], gray / 257) <= 0.51


def test_12_bit_gray():
    data = tiff(np.array([[0xFF, 0xF8, 0x00]], np.uint8), tags={256: [2], 258: [12]})
    assert read_image(data)[0, :, 0].tolist() == [255, 128]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_tiff_layouts(order, planar, deflate, dtype):
    pixels = noise(6, 8, 3, dtype=dtype)
    result = read_image(tiff(pixels, order=order, planar=planar, deflate=deflate))
    assert gap(result, pixels * (255 / np.iinfo(dtype).max)) < 1


def test_bigtiff_and_premultiplied_alpha():
    assert gap(read_image(save(scene(), "TIFF", big_tiff=True)), scene()) == 0
    half_red = np.array([[[100, 0, 0, 128]]], np.uint8)
    assert gap(read_image(tiff(half_red, tags={338: [1]})), [[[199, 0, 0, 128]]]) <= 1


def test_heic_is_turned_once_and_never_registered():
    pillow_heif = pytest.importorskip("pillow_heif")
    file = io.BytesIO()
    picture = pillow_heif.from_bytes("RGB", (64, 48), scene().tobytes())
    picture.save(file, quality=95, exif=exif(6), thumbnails=[16])
    assert gap(load_pixels(file, at_least=16), np.rot90(scene(), -1)) < 20
    assert "HEIF" not in Image.OPEN


JPEG_ITEM = box(
    b"meta",
    bytes(4)
    + box(b"pitm", b"\0\0\0\0\0\1")
    + box(b"iinf", b"\0\0\0\0\0\1" + box(b"infe", b"\2\0\0\0\0\1\0\0jpeg\0")),
)


def huge_jpeg():
    data = save(scene(), "JPEG")
    start = data.index(b"\xff\xc0") + 5
    return data[:start] + struct.pack(">HH", 60000, 60000) + data[start + 4 :]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jpg", b"", "empty"),
        ("a.jpg", b"some notes", "not an image"),
        ("a.jpg", b"<!DOCTYPE html>", "web page"),
        ("a.jpg", b"%!PS-Adobe-3.0 EPSF-3.0", "EPS"),
        ("._a.jpg", b"\0\x05\x16\x07\0\2\0\0", "sidecar"),
        ("a.mov", b"\0\0\0\x14ftypqt  ", "video"),
        ("a.heif", b"\0\0\0\x10ftypjpeg\0\0\0\0" + JPEG_ITEM, "coded as JPEG"),
        ("a.psd", psd(np.zeros((0, 4, 3), "u1"), 3), "4x0"),
        (
            "a.tif",
            tiff(noise(4, 4), tags={256: [9000], 257: [9000], 277: [60000], 278: [9000]}),
            "500",
        ),
        ("a.xcf", b"gimp xcf v011", "XCF"),
        ("a.exr", b"v/1\x01", "HDR"),
        ("a.NEF", tiff(scene()), "RAW"),
        ("a.tif", tiff(scene(), tags={50706: b"\1\4\0\0"}), "RAW"),
        ("a.tif", tiff(scene(), tags={254: [1], 330: [8]}), "RAW"),
        ("a.tif", tiff(np.full((4, 4), 300, "f4")), "beyond 0 to 1"),
        ("a.tif", tiff(np.full((4, 4), np.nan, "f4")), "not numbers"),
        ("a.tif", tiff(np.zeros((4, 4), "i2")), "signed"),
        ("a.tif", tiff(np.zeros((4, 4), "u4")), "32-bit"),
        ("a.jpg", huge_jpeg(), "500 megapixels"),
        ("a.png", png(scene(), size=(60000, 60000)), "500 megapixels"),
        ("a.tif", tiff(noise(4, 4), tags={256: [60000], 257: [60000]}), "500 megapixels"),
        ("a.tif", tiff(noise(4, 4), tags={256: [60000], 257: [60000], 258: [1]}), "500 mega"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(tmp_path, name, data, cause):
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(ImageError, match=name) as caught:
        read_image(path)
    assert cause in caught.value.reason


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP", "JPEG", "AVIF", "GIF", "WEBP"])
@pytest.mark.parametrize("mode", ["1", "RGB"])
def test_pillows_size_limit_does_not_apply(monkeypatch, kind, mode):
    data = save(Image.new(mode, (64, 48)), kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_image(data).shape == (48, 64, 3)


def test_where_pillows_size_limit_applies_it_is_named(monkeypatch):
    data = save(Image.new("RGB", (64, 64)), "ICO", bitmap_format="bmp")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    with pytest.raises(ImageError, match="larger than Pillow decodes"):
        read_image(data)


def test_the_manual_lists_the_table_of_formats():
    manual = (Path(__file__).parents[1] / "docs" / "images.md").read_text("utf-8")
    rows = [line for line in manual.splitlines() if line.startswith("| ")]
    for kind in FORMATS.values():
        if kind.decoder:
            row = next(row for row in rows if kind.name in row.split("|")[1])
            assert f"`{kind.extra}`" in row or not kind.extra


def test_a_walk_finds_every_picture(tmp_path):
    names = "a.dcr a.eps a.fff a.gpr a.insp a.j2c a.kdc a.mef a.mos a.pcx a.raw a.srf a.svg a.tga"
    for name in names.split():
        (tmp_path / name).write_bytes(b"data")
    assert " ".join(entry.name for entry in find_images(tmp_path)) == names


def bmp(words, depth, masks, height=1):
    rows = np.array(words, f"<u{depth // 8}").tobytes()
    width = len(words) // abs(height)
    header = struct.pack("<IiiHHI20x4I", 56, width, height, 1, depth, 3, *masks)
    return b"BM" + struct.pack("<I4xI", 0, 70) + header + rows


@pytest.mark.parametrize(
    ("depth", "masks"),
    [
        (16, (0x0F00, 0x00F0, 0x000F, 0xF000)),
        (16, (0x7C00, 0x03E0, 0x001F, 0x8000)),
        (16, (0xF800, 0x07C0, 0x003E, 0x0001)),
        (32, (0x3FF, 0x3FF << 10, 0x3FF << 20, 3 << 30)),
        (32, (0xFF << 16, 0xFF00, 0xFF, 0xFF << 24)),
        (32, (0xFF00, 0xFF, 0xFF << 24, 0xFF << 16)),
    ],
)
def test_bmp_bit_fields(depth, masks):
    red, green, blue, alpha = masks
    words = [red | alpha, green | alpha, blue | alpha, red | green]
    rows = [[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [255, 255, 0, 0]]]
    assert read_image(bmp(words, depth, masks, -2)).tolist() == rows
    assert read_image(bmp(words, depth, masks, 2)).tolist() == rows[::-1]
    assert read_image(bmp([red, blue], depth, masks)).tolist() == [[[255, 0, 0], [0, 0, 255]]]


@pytest.mark.parametrize("options", [{}, {"compression": "tga_rle"}, {"orientation": 1}])
def test_tga(options):
    assert gap(read_image(data := save(scene(), "TGA", **options)), scene()) == 0
    assert gap(read_image(data[:17] + bytes([data[17] | 16]) + data[18:]), scene()[:, ::-1]) == 0
    unused_alpha = np.dstack((scene(), np.zeros((48, 64), np.uint8)))
    assert gap(read_image(save(unused_alpha, "TGA", **options)), scene()) == 0


@pytest.mark.parametrize(
    "options", [{}, {"codecformat": "j2k"}, {"level": 80, "reversible": False}]
)
@pytest.mark.parametrize(("bits", "channels"), [(16, 3), (12, 3), (10, 4)])
def test_deep_jpeg_2000_keeps_its_whites(options, bits, channels):
    imagecodecs = pytest.importorskip("imagecodecs")
    pixels = np.dstack((scene(), scene()))[..., :channels] / 255
    pixels[:16], pixels[-16:] = 1, 0
    deep = np.rint(pixels * (2**bits - 1)).astype(np.uint16)
    data = imagecodecs.jpeg2k_encode(deep, bitspersample=bits, **options)
    assert gap(read_image(data), pixels * 255) <= 2


@pytest.mark.parametrize(
    ("aperture", "shown"),
    [
        ((32, 48, -16, 0), np.s_[:, :32]),
        ((20, 10, 2, 5), np.s_[24:34, 24:44]),
        ((99, 9, 0, 0), ...),
    ],
)
@pytest.mark.parametrize("orientation", [1, 6])
def test_avif_is_cropped_as_it_declares(aperture, shown, orientation):
    data = save(scene(), "AVIF", exif=exif(orientation))
    cropped = with_property(
        data, b"clap", struct.pack(">8i", *(n for a in aperture for n in (a, 1)))
    )
    assert gap(read_image(cropped), np.rot90(decoded(data)[shown], -(orientation == 6))) == 0


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF"])
@pytest.mark.parametrize("blank", ["black", "white", "teal", (0, 0, 0, 0)])
def test_an_animation_skips_blank_frames(kind, blank):
    def animation(*frames):
        first, *rest = (frame.convert("RGBA") for frame in frames)
        return save(first, kind, save_all=True, append_images=rest, duration=50)

    start, green = Image.new("RGBA", (64, 48), blank), Image.new("RGB", (64, 48), "lime")
    data = animation(start, green, Image.fromarray(scene()), start)
    assert np.abs(read_image(data)[..., :3] - scene().astype(int)).mean() < 8
    assert np.ptp(read_image(Image.open(io.BytesIO(data)))[..., 0]) < 4  # its current frame
    expected = (0, 128, 128) if blank == "teal" else (0, 255, 0)
    assert gap(read_image(animation(start, green))[0, 0, :3], expected) <= 3


def lab_over(rgba, background):
    rgb = rgba[..., :3] / 255
    if rgba.shape[2] == 4:
        rgb = background + (rgb - background) * (rgba[..., 3:] / 255)
    return to_lab(rgb.clip(0, 1))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_manifest(entry):
    if entry["file"].endswith(".heic"):
        pytest.importorskip("pillow_heif")
    try:
        result = read_image(MANIFEST.with_name(entry["file"]))
    except Error:
        if entry["expected"] == "ok":
            raise
        return
    assert entry["expected"] != "error"
    reference = plain(MANIFEST.with_name(entry["reference"]).read_bytes(), "RGBA")
    assert result.shape[:2] == reference.shape[:2]
    for background in (0, 1):
        difference = lab_over(result, background) - lab_over(reference, background)
        assert np.linalg.norm(difference, axis=2).mean() <= entry["tolerance"]


@pytest.mark.parametrize("path", sorted(DATA.glob("pngsuite/*.png")), ids=lambda path: path.name)
def test_pngsuite(path):
    with Image.open(path) as image:
        assert read_image(path).shape[:2] == image.size[::-1]
        assert gap(read_image(image), read_image(path)) == 0


def test_files_with_the_traits_of_real_ones(data):
    for name, entry in json.loads((data / "cases" / "manifest.json").read_bytes()).items():
        pixels = read_image(data / "cases" / name)
        weights = pixels[..., 3].ravel() if pixels.shape[2] == 4 else None
        wanted = to_lab(np.array([list(bytes.fromhex(c[1:])) for c in entry["palette"]], np.uint8))
        distances = np.linalg.norm(to_lab(pixels[..., :3]).reshape(-1, 1, 3) - wanted, axis=2)
        shares = np.bincount(distances.argmin(axis=1), weights)
        assert gap(shares / shares.sum(), list(entry["palette"].values())) < 0.01, name
        assert np.average(distances.min(axis=1), weights=weights) <= entry["tolerance"], name


def test_real_files(data):
    for name, entry in json.loads((data / "real" / "manifest.json").read_bytes()).items():
        # The figure for this 32-bit document is darker than any pixel that it holds.
        if "mean_lab" in entry and name != "colors.psd":
            pixels = read_image(data / "real" / name)
            pixels = pixels[:: 1 + len(pixels) // 1000, :: 1 + len(pixels) // 1000]
            weights = pixels[..., 3].ravel() if pixels.shape[2] == 4 else None
            lab = to_lab(pixels[..., :3]).reshape(-1, 3).astype(float)
            mean = np.average(lab, axis=0, weights=weights)
            assert np.linalg.norm(mean - entry["mean_lab"]) <= entry["tolerance"], name
