"""Camera RAW, JPEG XL, PSD and SVG, and the previews that stand in for photos."""

import base64
import gzip
import socket

import numpy as np
import pytest
from PIL import Image, ImageCms

from colorhist import describe, read_image
from colorhist.errors import ImageError
from image_files import (
    ADOBE,
    P3,
    dng,
    exif,
    from_linear,
    gap,
    heic,
    managed,
    noise,
    png,
    psd,
    rgb_profile,
    sampled,
    save,
    scene,
    with_large_thumbnail,
)
from internals import describe_file, load_picture

imagecodecs = pytest.importorskip("imagecodecs")

RED = np.full((8, 8, 3), (255, 0, 0), np.uint8)


def mean_gap(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 3), (8, 1)])
def test_raw_is_its_preview_upright(tmp_path, orientation, turns):
    preview = scene(96, 128)[..., ::-1]
    (path := tmp_path / "a.dng").write_bytes(dng(scene(192, 256), preview, tags={274: orientation}))
    for source in (path, path.read_bytes()):
        picture = load_picture(source)
        assert gap(picture.pixels, np.rot90(preview, turns)) == 0
        assert picture[1:] == ((192, 256, False) if turns % 2 else (256, 192, False))


def test_a_raw_preview_is_in_its_own_space():
    data = dng(scene(96, 128), scene(), tags={50970: 3})
    assert gap(read_image(data), managed(scene(), rgb_profile(ADOBE, sampled([563])))) <= 1


@pytest.mark.parametrize("preview", [None, noise(24, 32, 3)], ids=["none", "tiny"])
def test_raw_without_a_preview_is_developed(tmp_path, preview):
    picture = scene(192, 256)
    picture[:32] = 255
    (path := tmp_path / "renamed.tif").write_bytes(dng(picture, preview, tags={274: 6}))
    assert mean_gap(read_image(path), np.rot90(picture[::2, ::2], -1)) < 3


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("container", [False, True])
def test_jpeg_xl(channels, container):
    pixels = noise(21, 40, channels).squeeze()
    data = imagecodecs.jpegxl_encode(pixels, usecontainer=container)
    assert gap(read_image(data), read_image(pixels)) == 0
    with pytest.raises(ImageError):
        read_image(data[: len(data) // 2].ljust(len(data), b"\0"))


@pytest.mark.parametrize("bits", [10, 16, 32])
@pytest.mark.parametrize("lossless", [False, True])
def test_deep_jpeg_xl_in_linear_light(bits, lossless):
    light = (scene() / 255) ** 2
    stored = light.astype("f4") if bits == 32 else np.rint(light * (2**bits - 1)).astype("u2")
    data = imagecodecs.jpegxl_encode(stored, bitspersample=bits, lossless=lossless, distance=0.3)
    assert mean_gap(read_image(data), from_linear(light)) < 1


def test_jpeg_xl_with_a_profile_and_an_orientation():
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = b"br"
    jpeg = save(scene(), "JPEG", icc_profile=bytes(profile), exif=exif(6), quality=95)
    result = read_image(imagecodecs.jpegxl_encode_jpeg(jpeg))
    assert mean_gap(result, np.rot90(scene()[..., ::-1], -1)) < 2


def test_lossy_jpeg_xl_in_hlg_is_refused_by_name():
    size, depth, lossy, colors, hlg = "100000100", "00000100", "1", "000010100", "11000000"
    bits = size + depth + lossy + colors + hlg
    with pytest.raises(ImageError, match="lossy JPEG XL in HLG"):
        read_image(b"\xff\x0a" + int(bits[::-1], 2).to_bytes(32, "little"))


def test_a_jpeg_xl_animation():
    frames = np.stack((scene() * 0, scene(), noise(48, 64, 3)))
    assert gap(read_image(imagecodecs.jpegxl_encode(frames)), scene()) == 0
    assert gap(read_image(imagecodecs.jpegxl_encode(frames * 0)), frames[0]) == 0


@pytest.mark.parametrize("runs", [False, True])
@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_psd_alpha_is_not_a_saved_selection(runs, large, dtype):
    over_white = np.dstack((scene(6, 8) * 0.6 + 102, np.full((6, 8, 2), 153)))
    samples = np.rint(over_white * (np.iinfo(dtype).max // 255)).astype(dtype)
    result = read_image(psd(samples, 3, alpha=True, runs=runs, large=large))
    assert gap(result, np.dstack((scene(6, 8), over_white[..., 3]))) <= 1
    assert gap(read_image(psd(samples, 3, runs=runs, large=large)), over_white[..., :3]) <= 1


def test_psd_color_modes():
    def color(kind, *values, dtype="u1", **options):
        return read_image(psd(np.array([[values]], dtype), kind, **options))[0, 0]

    assert gap(color(1, 77), [77] * 3) == 0
    assert gap(color(2, 5, palette=noise(3, 256).tobytes()), noise(3, 256)[:, 5]) == 0
    assert gap(color(3, 1, 0.2159, 0, dtype="f4"), [255, 128, 0]) == 0
    assert gap(color(4, 255, 0, 0, 255), [237, 28, 36]) <= 2
    assert gap(color(9, 138, 128 + 81, 128 + 70), [255, 0, 0]) <= 2
    tagged = psd(scene(), 3, resources={1000: b"odd", 1039: rgb_profile(P3)})
    assert gap(read_image(tagged), managed(scene(), rgb_profile(P3))) <= 1
    with pytest.raises(ImageError, match="no composite"):
        read_image(psd(scene(), 3, resources={1057: b"\0\0\0\1\0"}))
    with pytest.raises(ImageError, match="truncated"):
        read_image(psd(scene(), 3, runs=True)[:-99])


def svg(body, attributes='xmlns="http://www.w3.org/2000/svg"', start=""):
    links = 'xmlns:x="http://www.w3.org/1999/xlink"'
    return f'{start}<svg {attributes} {links} viewBox="0 0 8 2">{body}</svg>'.encode()


def embedded(kind, data):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data,
        gzip.compress,
        lambda data: data.decode().encode("utf-16"),
        lambda data: '<?xml version="1.0" encoding="Shift_JIS"?><!--赤-->'.encode("sjis") + data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"><", b">\r\n<"),
        lambda data: b'\n<?xml version="1.0"?><!--' + b" " * 2000 + b"-->" + data,
        lambda data: b'<!DOCTYPE svg [<!ENTITY c "red">]>' + data.replace(b'"red"', b'"&c;"'),
        lambda data: data.replace(b'xmlns="http://www.w3.org/2000/svg"', b""),
    ],
)
def test_svg_as_people_save_it(tmp_path, change):
    body = '<defs><rect id="r" width="4" height="2" fill="red"/></defs><use x:href="#r"/>'
    (path := tmp_path / "a.svg").write_bytes(change(svg(body)))
    result = read_image(path)
    assert result.shape == (256, 1024, 4)
    assert (result[:, :512] == (255, 0, 0, 255)).all()
    assert not result[:, 512:, 3].any()


def test_svg_draws_text_and_embedded_pictures():
    text = read_image(svg('<text y="2" font-size="2" font-family="Unknown" fill="red">Hi</text>'))
    assert (text == (255, 0, 0, 255)).all(axis=2).sum() > 1000
    picture = f'<image width="8" height="2" href="{embedded("png", png(RED))}"/>'
    assert read_image(svg(picture))[128, 512].tolist() == [255, 0, 0, 255]


def test_svg_loads_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("red.png", "#red"):
        (tmp_path / name).write_bytes(png(RED))
    (tmp_path / "red.xml").write_text('<rect width="8" height="2"/>')
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/red.png"
        secret = tmp_path / "red.png"
        body = "".join(
            f'<image width="8" height="2" href="{link}"/>'
            f'<image width="8" height="2" x:href="{link}"/>'
            f'<filter id="f{number}"><feImage href="{link}"/></filter><use href="{link}"/>'
            f'<rect width="8" height="2" filter="url(#f{number})"/><style>@import "{link}";</style>'
            for number, link in enumerate(("red.png", "#red", secret, secret.as_uri(), address))
        )
        nested = f'<image width="8" height="2" href="{embedded("svg+xml", svg(body))}"/>'
        (tmp_path / "a.svg").write_bytes(svg(body + nested))
        assert not read_image("a.svg")[..., 3].any()
        for link in ("red.xml", address):
            with pytest.raises(ImageError, match="entity"):
                read_image(svg("&e;", start=f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{link}">]>'))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_svg_limits():
    with pytest.raises(ImageError, match="nested"):
        read_image(svg("<g>" * 5000 + "</g>" * 5000))


def facts(descriptor):
    found = descriptor._described.facts()
    return found.width, found.height, bool(found.provisional)


@pytest.mark.parametrize(
    "write",
    [
        lambda picture, **tags: heic(picture, thumbnails=[256], **tags),
        lambda picture, **tags: with_large_thumbnail(picture, picture[::4, ::4].copy(), **tags),
    ],
    ids=["HEIC", "MPF"],
)
def test_previews(tmp_path, write):
    path, picture = tmp_path / "a", scene(600, 1024)
    path.write_bytes(write(picture, exif=exif(6), icc_profile=rgb_profile(P3)))
    assert facts(describe_file(str(path), previews=True)) == (600, 1024, True)
    assert facts(describe_file(str(path))) == (600, 1024, False)
    assert describe_file(str(path)) == describe(path)
    expected = np.rot90(managed(picture[::4, ::4], rgb_profile(P3)), -1)
    assert mean_gap(load_picture(path, previews=True).pixels, expected) < 3


def test_a_preview_must_be_sound_and_have_the_pictures_shape():
    picture = scene(600, 1024)
    with_bars = with_large_thumbnail(picture, np.asarray(Image.new("RGB", (256, 192))))
    cut = with_large_thumbnail(picture, noise(150, 256, 3))[:-5000]
    for data in (with_bars, cut):
        assert load_picture(data, previews=True)[1:] == (1024, 600, False)


def test_a_large_heic_is_sampled_for_search():
    data = heic(scene(600, 1024))
    picture = load_picture(data, at_least=64)
    assert picture[1:] == (1024, 600, False)
    assert gap(picture.pixels, read_image(data)[::3, ::3]) == 0
