import io
import json

import numpy as np
import pytest
from hypothesis import given
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import colorhist as ch
from samples import hex_of, noise, seeds, solid, stripes

WHITE, RED, NAVY, GOLD = (255, 255, 255), (200, 20, 30), (10, 30, 120), (240, 190, 20)


def jpeg(image, quality=75):
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(image)).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def logo(size=240, resample=Image.Resampling.BOX, backdrop=WHITE):
    image = Image.new("RGB", (960, 960), backdrop)
    draw = ImageDraw.Draw(image)
    draw.ellipse((100, 100, 600, 600), RED)
    draw.polygon([(500, 300), (900, 420), (420, 880)], NAVY)
    draw.ellipse((250, 250, 400, 400), GOLD)
    return image.resize((size, size), resample)


def shirt(backdrop):
    image = np.array(np.broadcast_to(backdrop, (200, 240, 3))).round().astype(np.uint8)
    image[40:170, 60:180] = RED
    image[80:110, 100:140] = WHITE
    return image


def text(ink, paper, size):
    image = Image.new("RGB", (400, 200), paper)
    lines = "The quick brown fox\n" * 5
    ImageDraw.Draw(image).text((12, 12), lines, ink, ImageFont.load_default(size))
    return image


def browns(accent, share):
    random = np.random.default_rng(0)
    shade = np.linspace(0, 1, 300)[:, None, None] * np.linspace([150, 80, 30], [200, 150, 100], 400)
    image = np.clip(shade + random.normal(0, 4, shade.shape), 0, 255)
    side = round((share * 120000) ** 0.5)
    image[100 : 100 + side, 50 : 50 + side] = np.clip(
        accent + random.normal(0, 4, (side, side, 3)), 0, 255
    )
    return image.astype(np.uint8)


def gaps(result, colors):
    """How far each of `colors` is from the nearest color of the palette."""
    return ch.delta_e(ch.to_lab(colors)[:, None], result.lab).min(1)


def closest_pair(result):
    return ch.delta_e(result.lab[:, None], result.lab)[np.triu_indices(len(result), 1)].min(
        initial=99
    )


@pytest.mark.parametrize("n", [None, 1, 2])
@pytest.mark.parametrize("color", [WHITE, (0, 0, 0), (0, 159, 60), (255, 0, 0), (7, 8, 9, 100)])
@pytest.mark.parametrize("size", [1, 40])
def test_one_color(color, size, n):
    for background in (None, "auto"):
        result = ch.palette(solid(color, size, size), n=n, background=background)
        assert (result.hex, result.shares.tolist()) == ([hex_of(color[:3])], [1])


@pytest.mark.parametrize("n", [None, 3, 9])
@pytest.mark.parametrize("width", [1, 30])
def test_equal_stripes(level, width, n):
    colors = [(150, 150, 150), WHITE, (63, 33, 0)]
    result = ch.palette(stripes(colors, width), n=n)
    assert sorted(result.hex) == sorted(map(hex_of, colors))
    assert result.shares.tolist() == [1 / 3] * 3


def test_hidden_pixels_do_not_count():
    image = stripes([(255, 192, 203, 255), (0, 255, 0, 0)])
    assert ch.palette(image).hex == ch.palette(image, n=4).hex == ["#ffc0cb"]
    assert ch.palette(image[..., :3], mask=image[..., 3] == 0).hex == ["#00ff00"]
    with pytest.raises(ch.ArgumentError, match="no visible pixels"):
        ch.palette(image[:, 10:], background="auto")


@pytest.mark.parametrize("n", [*range(1, 33), 256, 1024])
def test_noise_gives_exactly_n_colors(n):
    for image in (noise(60, 60), noise(60, 60) // 20 + 100):
        result = ch.palette(image, n=n)
        assert len(set(result.hex)) == len(result) == n
        assert result.weights.sum() == 3600
        assert (np.diff(result.weights) <= 0).all()


@given(seeds)
def test_few_colors_come_back_exactly_however_close_or_rare(seed):
    random = np.random.default_rng(seed)
    colors = np.unique(random.integers(0, 250, 3) + random.integers(0, 5, (12, 3)), axis=0).astype(
        np.uint8
    )
    counts = random.choice([1, 50, 9000], len(colors))
    image = np.repeat(colors, counts, 0)[None]
    result = ch.palette(image, n=len(colors))
    assert dict(zip(result.hex, result.weights, strict=True)) == dict(
        zip(map(hex_of, colors), counts, strict=True)
    )
    assert len(set(ch.palette(image, n=len(colors) - 1).hex)) == len(colors) - 1


@pytest.mark.parametrize("n", [None, 4])
@pytest.mark.parametrize("resample", [Image.Resampling.BOX, Image.Resampling.LANCZOS])
@pytest.mark.parametrize("size", [80, 240, 700])
def test_antialiased_edges_add_no_colors(level, size, resample, n):
    assert sorted(ch.palette(logo(size, resample), n=n).hex) == sorted(
        map(hex_of, [WHITE, RED, NAVY, GOLD])
    )


@pytest.mark.parametrize(("size", "blur"), [(48, 0), (200, 0), (200, 9)])
@pytest.mark.parametrize("color", [(164, 227, 34), (1, 166, 51), (233, 30, 99)])
def test_the_faint_rim_of_a_cutout_adds_no_colors(color, size, blur):
    cutout = Image.new("RGBa", (600, 600))
    ImageDraw.Draw(cutout).regular_polygon((200, 200, 150), 3, 20, (*color, 255))
    cutout = cutout.filter(ImageFilter.GaussianBlur(blur)).convert("RGBA")
    result = ch.palette(cutout.resize((size, size), Image.Resampling.LANCZOS))
    assert len(result) == 1
    assert gaps(result, [color]) < 2


def test_the_outline_of_a_sprite_is_no_stray_rim():
    sprite = np.zeros((40, 40, 4), np.uint8)
    sprite[4:36, 4:36] = (*NAVY, 255)
    sprite[5:35, 5:35] = (*GOLD, 255)
    assert ch.palette(sprite).hex == [hex_of(GOLD), hex_of(NAVY)]


def test_forced_blends_leave_the_flat_colors_exact():
    assert set(ch.palette(logo(), n=7).hex) > set(map(hex_of, [WHITE, RED, NAVY, GOLD]))


@pytest.mark.parametrize(
    "image", [jpeg(logo()), logo().filter(ImageFilter.GaussianBlur(1))], ids=["jpeg", "blur"]
)
def test_soft_and_compressed_edges_add_no_colors(image):
    result = ch.palette(image)
    assert len(result) == 4
    assert gaps(result, [WHITE, RED, NAVY, GOLD]).max() < 2


def stars(colors):
    image = Image.new("RGB", (1600, 1600), colors[0])
    turns = np.exp(1j * np.pi / 7 * np.arange(14)) * np.resize([0.55, 1], 14)
    for number, color in enumerate(colors[1:]):
        corners = 800 + 800j + (640 - 176 * number) * turns
        ImageDraw.Draw(image).polygon([(z.real, z.imag) for z in corners], color)
    return image.resize((400, 400), Image.Resampling.LANCZOS)


@pytest.mark.parametrize("background", [None, "auto"])
@pytest.mark.parametrize(
    "colors",
    [
        ["#5fca37", "#31868b", "#78092b", "#1102c7"],
        ["#d09280", "#2ea196", "#f3f973", "#b356f7"],
        ["#808080", "#b45d1d", "#b4bd1e", "#a6277b"],
        ["white", "red", "yellow", "#ff8000"],
    ],
)
def test_the_halos_of_a_compressed_graphic_add_no_colors(colors, background):
    result = ch.palette(jpeg(stars(colors)), background=background)
    expected = ch.Histogram.from_colors(colors[1:] if background else colors).rgb
    assert len(result) == len(expected)
    assert gaps(result, expected).max() < 2


@pytest.mark.parametrize(("ink", "paper"), [((0, 0, 0), WHITE), (GOLD, NAVY)])
@pytest.mark.parametrize("size", [16, 40])
def test_text_has_two_colors(ink, paper, size):
    assert ch.palette(text(ink, paper, size)).hex == [hex_of(paper), hex_of(ink)]


@pytest.mark.parametrize(("size", "quality"), [((300, 158), 60), ((64, 34), None)])
def test_a_compressed_or_tiny_flag_has_no_blends(size, quality):
    flag = Image.new("RGB", (1200, 650), WHITE)
    draw = ImageDraw.Draw(flag)
    for top in range(0, 650, 100):
        draw.rectangle((0, top, 1200, top + 49), RED)
    draw.rectangle((0, 0, 480, 349), NAVY)
    for x, y in np.ndindex(6, 9):
        draw.circle((40 + 76 * x + y % 2 * 20, 30 + 35 * y), 11, WHITE)
    flag = flag.resize(size, Image.Resampling.BOX)
    result = ch.palette(jpeg(flag, quality) if quality else flag)
    assert len(result) == 3
    assert gaps(result, [RED, WHITE, NAVY]).max() < 2


def test_muted_text_is_no_blend_of_the_page_and_other_text():
    inks = ["#d4d4d4", "#ce9178", "#6a9955"]
    image = Image.new("RGB", (600, 400), "#1e1e1e")
    for column, ink in enumerate(inks):
        ImageDraw.Draw(image).text(
            (10 + 190 * column, 5), "return value_12(x)\n" * 20, ink, ImageFont.load_default(14)
        )
    assert sorted(ch.palette(image).hex) == sorted(["#1e1e1e", *inks])


def test_the_shades_of_pixel_art_are_no_blends():
    sprite = np.full((32, 32), 255, np.uint8)
    sprite[8:24, 8:24] = 0
    sprite[9:23, 9:23] = np.random.default_rng(0).choice([85, 170], (14, 14))
    assert sorted(ch.palette(sprite).hex) == ["#000000", "#555555", "#aaaaaa", "#ffffff"]


def test_the_dithering_of_pixel_art_is_no_blend():
    sprite = np.full((32, 32), 255, np.uint8)
    sprite[8:24, 8:24] = 0
    sprite[9:23:2, 9:23:2] = 128
    assert ch.palette(sprite).hex == ["#ffffff", "#000000", "#808080"]


def test_a_flat_banner_on_a_photo_comes_back_exactly(photos):
    photo = ch.read_image(next(path for path in photos if path.stem == "astronaut")).copy()
    photo[: len(photo) // 8] = (201, 99, 58)
    assert "#c9633a" in ch.palette(photo).hex


def test_a_flat_color_between_two_others_is_no_blend():
    image = np.hstack([solid(WHITE, 99, 200), solid((128,) * 3, 99, 8), solid((0, 0, 0), 99, 90)])
    assert ch.palette(image).hex == ["#ffffff", "#000000", "#808080"]


@pytest.mark.parametrize("gray", [240, 225, 215])
def test_flat_colors_five_units_apart_stay_apart(gray):
    page = Image.new("RGB", (300, 200), WHITE)
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, 90, 200), (gray,) * 3)
    draw.text((110, 8), "The quick brown fox\n" * 6, NAVY, ImageFont.load_default(18))
    assert ch.palette(page).hex == [hex_of(WHITE), hex_of((gray,) * 3), hex_of(NAVY)]


@pytest.mark.parametrize("quality", [None, 85])
@pytest.mark.parametrize("colors", [["#0030ff", "#8020ff", "#40e080"], ["#f04838", "#f47468"]])
def test_large_fills_that_look_different_all_stay(level, colors, quality):
    fills = ch.Histogram.from_colors(colors).rgb
    image = stripes(fills, 70, 90)
    result = ch.palette(jpeg(image, quality) if quality else image)
    assert len(result) == len(fills)
    assert gaps(result, fills).max() < 1


def test_a_thin_emblem_keeps_its_color_in_a_jpeg():
    colors = [(255, 150, 50), WHITE, (20, 135, 10), (0, 0, 135)]
    flag = Image.fromarray(stripes(colors[:3], 320, 1280).swapaxes(0, 1))
    draw = ImageDraw.Draw(flag)
    draw.circle((640, 480), 130, outline=colors[3], width=16)
    for spoke in 640 + 480j + 125 * np.exp(2j * np.pi * np.arange(24) / 24):
        draw.line((640, 480, spoke.real, spoke.imag), colors[3], 6)
    result = ch.palette(jpeg(flag.reduce(4), 85))
    assert len(result) == 4
    assert gaps(result, colors).max() < 8


def test_a_small_fill_goes_before_a_third_near_black():
    screen = stripes([(gray,) * 3 for gray in (0, 10, 20, 28)] + [(150, 150, 185)], 100, 300)
    screen[20:45, 20:45], screen[60:64, 10:90] = (140, 180, 250), WHITE
    assert set(ch.palette(screen).hex) <= set(map(hex_of, np.unique(screen.reshape(-1, 3), axis=0)))
    result = ch.palette(screen, n=5)
    assert {"#9696b9", "#8cb4fa", "#ffffff"} < set(result.hex)
    assert result.hex[result.accent] == "#8cb4fa"


def test_a_gradient_has_no_fills():
    sky = np.linspace([200, 220, 255], [60, 110, 220], 900)[:, None].repeat(99, 1).astype(np.uint8)
    for image in (sky, jpeg(sky)):
        assert closest_pair(ch.palette(image)) >= 12


def test_thin_gray_text_is_no_blend_of_the_page_and_a_banner():
    page = text((110,) * 3, WHITE, 16)
    page.paste((26, 115, 232), (0, 150, 400, 200))
    assert sorted(ch.palette(page).hex) == ["#1a73e8", "#6e6e6e", "#ffffff"]


def test_subpixel_text_keeps_its_ink():
    wide = Image.new("L", (1200, 600), 255)
    lines = "The quick brown fox jumps over\n" * 9
    ImageDraw.Draw(wide).text((20, 20), lines, 0, ImageFont.load_default(72))
    thirds = np.asarray(wide.reduce((1, 3)), float)
    filtered = sum(np.roll(thirds, k - 2, 1) * w for k, w in enumerate([8, 77, 86, 77, 8])) / 256
    result = ch.palette(filtered.reshape(200, 400, 3).round().astype(np.uint8))
    assert gaps(result, [(0, 0, 0)]) < 3


def test_a_photo_on_a_plain_page_keeps_its_colors(photos):
    for path in photos:
        photo = Image.open(path).convert("RGB").resize((120, 120))
        page = Image.new("RGB", (224, 224), WHITE)
        page.paste(photo, (50, 50))
        pixels = np.asarray(photo).reshape(-1, 3)
        assert gaps(ch.palette(page), pixels).mean() < 10


@pytest.mark.parametrize("size", [48, 64])
def test_a_tiny_jpeg_has_no_halos(size):
    result = ch.palette(jpeg(logo(size)))
    assert len(result) == 4
    assert gaps(result, [WHITE, RED, NAVY, GOLD]).max() < 8


def test_a_chart_keeps_ten_flat_colors():
    colors = [
        "#1f77b4",
        "#ff7f0e",
        "#2ca02c",
        "#d62728",
        "#9467bd",
        "#8c564b",
        "#e377c2",
        "#7f7f7f",
        "#bcbd22",
        "#17becf",
    ]
    assert sorted(ch.palette(stripes(ch.Histogram.from_colors(colors).rgb)).hex) == sorted(colors)


@pytest.mark.parametrize("n", [None, 6])
@pytest.mark.parametrize(
    ("accent", "share"), [((0, 40, 255), 0.01), ((20, 200, 60), 0.002), ((230, 0, 30), 0.005)]
)
def test_a_small_vivid_accent_survives(accent, share, n):
    assert gaps(ch.palette(browns(accent, share), n=n), [accent]) < 3


def test_photos_get_a_few_clearly_different_colors(photos):
    for path in photos:
        result = ch.palette(path)
        assert 2 <= len(result) <= 8
        assert closest_pair(result) >= 10
        assert len(ch.palette(ch.histogram(path))) <= 8
        np.testing.assert_array_equal(ch.to_lab(result.rgb), result.lab)


def test_one_palette_for_many_images():
    images = [stripes([RED, RED, WHITE]), stripes([NAVY, WHITE, WHITE]), solid(WHITE)]
    result = ch.palette(ch.mean(ch.histograms(images)))
    assert result.hex == [hex_of(WHITE), hex_of(RED), hex_of(NAVY)]
    assert len(ch.palette(ch.histogram(noise(50, 50)), n=5)) == 5


@pytest.mark.parametrize("quality", [None, 70])
@pytest.mark.parametrize("stroke", [40, 3])
def test_a_logo_in_the_color_of_the_backdrop_stays(stroke, quality):
    image = shirt(WHITE)
    image[80:110, 100:140][:, np.arange(40) // stroke % 2 == 1] = RED
    result = ch.palette(jpeg(image, quality) if quality else image, background="auto")
    assert len(result) == 2
    assert gaps(result, [RED]) < 3
    assert result.lab[1, 0] > 90


@pytest.mark.parametrize("size", [12, 18, 30])
@pytest.mark.parametrize(("ink", "paper"), [(RED, WHITE), (NAVY, WHITE), (GOLD, NAVY)])
def test_compressed_text_has_no_halos(ink, paper, size):
    image = jpeg(text(ink, paper, size))
    assert len(ch.palette(image)) == 2
    found = ch.palette(image, background="auto")
    # The insides of letters may be left of the paper.
    assert np.count_nonzero(ch.delta_e(found.lab, ch.to_lab(paper)) > 12) == 1


def test_nothing_is_dropped_unless_asked():
    assert ch.palette(shirt(WHITE)).hex[0] == "#ffffff"


def test_the_backdrop_leaves_no_halo():
    assert sorted(ch.palette(logo(120), background="auto").hex) == sorted(
        map(hex_of, [RED, NAVY, GOLD])
    )


def test_background_and_mask_combine():
    mask = np.zeros((200, 240), bool)
    mask[:70] = True
    result = ch.palette(np.rot90(shirt(WHITE)), background="auto", mask=np.rot90(mask))
    assert (result.hex, result.weights.tolist()) == ([hex_of(RED)], [30 * 120])


def test_the_accent_is_the_most_vivid_color_that_is_there():
    ui = ch.Histogram.from_colors({"#0a0a0a": 740, "#9a98b8": 250, "#8ab4f8": 4, "red": 0})
    assert ui.accent == 2
    assert ch.Histogram.from_colors({"#d00": 1, "#c00": 99}).accent == 1
    assert ch.Histogram.from_colors(["white", "ivory", "#333", "slategray"]).accent is None


def test_text_colors_follow_wcag():
    colors = ch.Histogram.from_colors(["white", "black", "#757575", "#767676", "red", "blue"])
    assert [code == "#ffffff" for code in colors.text_colors] == [0, 1, 1, 0, 0, 1]
    assert colors.text_contrast == pytest.approx([21, 21, 4.608, 4.623, 5.252, 8.592], abs=1e-3)
    assert ch.histogram(noise(60, 60)).text_contrast.min() > 4.5


def test_oklch_agrees_with_css():
    found = ch.Histogram.from_colors(["red", "lime", "blue", "white", "black"]).oklch
    expected = [
        [0.62796, 0.25768, 29.2339],
        [0.86644, 0.29483, 142.4953],
        [0.45201, 0.31321, 264.0520],
        [1, 0, 0],
        [0, 0, 0],
    ]
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("suffix", "floor"), [(".png", 0.99), (".jpg", 0.96)])
def test_logos_and_flags_give_their_fills(data, suffix, floor):
    right = []
    for name, fills in json.loads((data / "graphics" / "colors.json").read_text()).items():
        if name.endswith(suffix):
            found = ch.palette(data / "graphics" / name, threads=1)
            need, may = (ch.Histogram.from_colors(fills[key]) for key in ("need", "may"))
            right.append(max(*gaps(found, need.rgb), *gaps(may, found.rgb)) <= 5)
    assert np.mean(right) >= floor


@pytest.mark.parametrize(
    ("name", "value"), [("n", 0), ("n", 2.5), ("n", 1025), ("background", "white")]
)
def test_bad_options_are_named(name, value):
    with pytest.raises(ch.ArgumentError, match=f"^{name} must"):
        ch.palette(solid(RED), **{name: value})


@given(seeds)
def test_any_small_drawing_gives_a_sound_palette(seed):
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 256, (*random.integers(1, 5, 2), 4), np.uint8)
    blocks[..., 3] = random.choice([40, 255, 255], blocks.shape[:2])
    size = random.integers(1, 60, 2).tolist()
    image = np.asarray(Image.fromarray(blocks).resize((99, 99), 0).resize(size, 2))
    image = image[..., : random.integers(3, 5)]
    different = len(np.unique(image[..., :3].reshape(-1, 3), axis=0))
    n = int(random.integers(1, 12))
    assert len(set(ch.palette(image, n=n).hex)) == min(n, different)
    for background in (None, "auto"):
        result = ch.palette(image, background=background)
        assert 1 <= len(set(result.hex)) == len(result) <= 12
