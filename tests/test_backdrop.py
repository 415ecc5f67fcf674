import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

import colorhist as ch
from samples import noise, seeds, solid

WHITE, RED, NAVY = (255, 255, 255), (200, 20, 30), (10, 30, 120)
RAMP = np.linspace(0, 1, 200)[:, None, None]
ACROSS = np.linspace(-1, 1, 240)[:, None]
BACKDROPS = {
    "white": WHITE,
    "black": (0, 0, 0),
    "green": (30, 180, 70),
    "gradient": np.array([235, 240, 250]) - RAMP * (70, 60, 40),
    "vignette": 170 + 60 * np.exp(-((2 * RAMP - 1) ** 2) - ACROSS**2) * np.ones(3),
    "noisy": np.random.default_rng(0).normal((120, 150, 200), 4, (200, 240, 3)),
    "wall and table": np.where(RAMP < 0.65, (230, 230, 225), (150, 110, 70)),
    "side bars": np.where(abs(ACROSS) > 0.75, WHITE, (170, 170, 170)),
}


def shirt(backdrop, color=RED):
    image = np.array(np.broadcast_to(backdrop, (200, 240, 3))).round().astype(np.uint8)
    image[40:170, 60:180] = color
    image[70:140, 100:140] = WHITE
    return image


SHIRT = np.zeros((200, 240), bool)
SHIRT[40:170, 60:180] = True


def jpeg(image, quality):
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def overlap(mask, truth):
    return (mask & truth).sum() / (mask | truth).sum()


@pytest.mark.parametrize("name", BACKDROPS)
def test_the_backdrop_goes_and_a_logo_of_its_color_stays(level, name):
    image = shirt(BACKDROPS[name])
    assert overlap(ch.background_mask(image), SHIRT) > 0.995
    assert overlap(ch.background_mask(jpeg(image, 70)), SHIRT) > 0.94


def test_a_large_drawing_gets_its_exact_outline():
    image = Image.new("RGB", (1500, 1100), WHITE)
    draw = ImageDraw.Draw(image)
    draw.ellipse((303, 201, 1010, 907), RED)
    draw.rectangle((900, 500, 1301, 703), (200, 200, 200))
    draw.rectangle((1200, 700, 1301, 803), NAVY)
    pixels = np.asarray(image)
    mask = ch.background_mask(pixels, threads=1)
    assert overlap(mask, (pixels != 255).any(2)) > 0.999
    np.testing.assert_array_equal(ch.background_mask(pixels, threads=3), mask)


def test_backdrop_seen_through_a_handle_goes():
    image = Image.new("RGB", (300, 400), WHITE)
    ImageDraw.Draw(image).ellipse((80, 40, 220, 340), outline=NAVY, width=6)
    ImageDraw.Draw(image).rectangle((60, 220, 240, 350), NAVY)
    assert overlap(ch.background_mask(image), (np.asarray(image) != 255).any(2)) > 0.98


@pytest.mark.parametrize(("fill", "outline"), [(248, 248), (255, 238)])
def test_a_white_product_with_a_faint_outline_stays(fill, outline):
    image = solid(WHITE, 200, 240)
    image[40:170, 60:180] = outline
    image[42:168, 62:178] = fill
    assert overlap(ch.background_mask(image), SHIRT) > 0.97


def with_shadow(backdrop, color, darkness):
    shadow = Image.new("L", (400, 400))
    ImageDraw.Draw(shadow).ellipse((90, 290, 340, 350), 255)
    shade = np.asarray(shadow.filter(ImageFilter.GaussianBlur(12)))[..., None] / 255
    image = (np.array(backdrop) * (1 - darkness * shade)).round().astype(np.uint8)
    image[80:320, 130:270] = color
    return image


@pytest.mark.parametrize("darkness", [0.2, 0.5])
@pytest.mark.parametrize("backdrop", [WHITE, (250, 210, 60)])
def test_a_soft_shadow_goes_with_the_backdrop(backdrop, darkness):
    image = with_shadow(backdrop, NAVY, darkness)
    assert overlap(ch.background_mask(image), (image == NAVY).all(2)) > 0.98


@pytest.mark.parametrize("gray", [130, 160, 190])
def test_an_object_as_gray_as_its_shadow_stays(gray):
    kept = ch.background_mask(with_shadow(WHITE, (gray,) * 3, 0.5))
    assert kept[80:320, 130:270].mean() > 0.85


def test_an_object_may_be_pale_cropped_or_framed():
    image = solid(WHITE, 200, 240)
    image[:2], image[-2:], image[:, :2], image[:, -2:] = 0, 0, 0, 0
    image[60:, 70:170] = (235, 230, 220)
    assert overlap(ch.background_mask(image), image[..., 0] == 235) > 0.97


def test_images_without_a_backdrop_are_left_alone(photos):
    landscape = np.vstack([solid((120, 170, 230), 140, 300), noise(60, 300) // 3])
    cutout = np.dstack([shirt(WHITE), np.pad(solid((255,), 150, 140)[..., 0], ((25,), (50,)))])
    scenes = [path for path in photos if path.stem in ("coffee", "chelsea", "astronaut")]
    for image in (landscape, cutout, noise(50, 50), solid(RED), solid((9, 9, 9, 0)), *scenes):
        assert ch.background_mask(image).all()


@given(seeds, st.integers(1, 90), st.integers(1, 400))
def test_hidden_colors_change_nothing_and_something_always_stays(seed, height, width):
    random = np.random.default_rng(seed)
    image = solid((*random.integers(256, size=3), 255), height, width)
    for alpha in (255, 0, 255):
        y, x = np.sort(random.integers(height + 1, size=2)), np.sort(random.integers(width, size=2))
        image[slice(*y), slice(*x)] = (*random.integers(256, size=3), alpha)
    other = np.where(
        image[..., 3:] > 0, image, noise(height, width, 4, seed) * np.uint8([1, 1, 1, 0])
    )
    mask = ch.background_mask(image)
    assert mask[image[..., 3] > 0].any()
    np.testing.assert_array_equal(ch.background_mask(other), mask)
    assert ch.subject_colors(other) == ch.subject_colors(image)


def test_histograms_leave_out_the_backdrop():
    a, b = shirt(WHITE, RED)[::2, ::2], shirt(WHITE, NAVY)[::2, ::2]
    plain, subjects = ch.histograms([a, b]), ch.histograms([a, b], background="auto")
    assert ch.similarity(*subjects) < 0.1 < 0.8 < ch.similarity(*plain)
    assert subjects[0] == ch.histogram(a, mask=SHIRT[::2, ::2])
    top = np.where(np.arange(100)[:, None] < 30, 255, 0).astype(np.uint8).repeat(120, 1)
    assert ch.histogram(a, background="auto", mask=top).weights.tolist() == [10 * 60]
    with pytest.raises(ch.ArgumentError, match=r"^background must"):
        ch.histograms([a], background="white")
    with pytest.raises(ch.ArgumentError, match="mask"):
        ch.histogram(a, background="auto", mask=SHIRT)


@pytest.mark.parametrize("threads", [1, 2])
def test_histograms_take_a_mask_for_each_image(threads):
    images = [noise(4, 5, seed=seed) for seed in range(3)]
    masks = [noise(4, 5, seed=seed)[..., 0] > 99 for seed in (7, 8, 9)]
    expected = [ch.histogram(image, mask=mask) for image, mask in zip(images, masks, strict=True)]
    for given_masks in (masks, np.array(masks), iter(masks)):
        assert ch.histograms(iter(images), mask=given_masks, threads=threads) == expected
    assert ch.histograms(images[:2], mask=[None, masks[1]]) == [
        ch.histogram(images[0]),
        expected[1],
    ]
    assert ch.histograms(images, mask=masks[0].tolist())[0] == expected[0]
    for wrong in (masks[:2], masks * 2):
        with pytest.raises(ch.ArgumentError, match="one for each"):
            ch.histograms(images, mask=wrong, threads=threads)
    bad = []
    found = ch.histograms(
        ["none.png", images[1]], mask=masks[:2], on_error=lambda image, _: bad.append(image)
    )
    assert (found, bad) == ([None, expected[1]], ["none.png"])


def test_masks_of_real_objects(data):
    scores = [
        overlap(
            ch.background_mask(path),
            ch.read_image(data / "object-masks" / path.parent.name / f"{path.stem}.png")[..., 0]
            > 127,
        )
        for path in sorted(data.glob("objects/*/*.jpg"))
    ]
    assert np.mean(scores) > 0.88
    assert np.mean([not ch.background_mask(path).all() for path in data.glob("bsds/*.jpg")]) < 0.075


def test_the_hard_drawings(data):
    def read(name):
        return ch.read_image(data / "palette-cases" / f"{name}.jpg")

    assert overlap(ch.background_mask(read("handle")), read("handle")[..., 1] < 128) > 0.97
    outline = read("side_bars")[..., 1] < 95  # All three show the same shirt.
    for name in ("side_bars", "wall_and_table", "white_on_white"):
        assert overlap(ch.background_mask(read(name)), outline) > 0.96
