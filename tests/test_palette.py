import io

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
    image = Image.new("RGB", (400, 200), paper)
    ImageDraw.Draw(image).text(
        (8, 8), "The quick brown fox\n" * 6, ink, ImageFont.load_default(size)
    )
    assert ch.palette(image).hex == [hex_of(paper), hex_of(ink)]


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


def test_a_flat_color_between_two_others_is_no_blend():
    image = np.hstack([solid(WHITE, 99, 200), solid((128,) * 3, 99, 8), solid((0, 0, 0), 99, 90)])
    assert ch.palette(image).hex == ["#ffffff", "#000000", "#808080"]


@pytest.mark.parametrize("gray", [225, 220, 215])
def test_flat_colors_ten_units_apart_stay_apart(gray):
    page = Image.new("RGB", (300, 200), WHITE)
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, 90, 200), (gray,) * 3)
    draw.text((110, 8), "The quick brown fox\n" * 6, NAVY, ImageFont.load_default(18))
    assert ch.palette(page).hex == [hex_of(WHITE), hex_of((gray,) * 3), hex_of(NAVY)]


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


RAMP = np.linspace(0, 1, 200)[:, None, None]
RADIUS = np.hypot(*np.meshgrid(np.linspace(-1, 1, 240), np.linspace(-1, 1, 200)))[..., None]
BACKDROPS = {
    "white": WHITE,
    "black": (0, 0, 0),
    "green": (30, 180, 70),
    "gradient": np.array([235, 240, 250]) - RAMP * (70, 60, 40),
    "vignette": 170 + 60 * np.exp(-(RADIUS**2)) * np.ones(3),
    "noisy": np.random.default_rng(0).normal((120, 150, 200), 4, (200, 240, 3)),
}


@pytest.mark.parametrize("quality", [None, 70])
@pytest.mark.parametrize("name", BACKDROPS)
def test_only_backdrop_joined_to_the_border_goes(level, name, quality):
    image = shirt(BACKDROPS[name])
    result = ch.palette(jpeg(image, quality) if quality else image, background="auto")
    assert len(result) == 2
    assert gaps(result, [RED, WHITE]).max() < (3 if quality else 1e-9)
    assert result.weights == pytest.approx([14400, 1200], rel=0.12 if quality else 0.01)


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
    result = ch.palette(with_shadow(backdrop, NAVY, darkness), background="auto")
    assert result.hex == [hex_of(NAVY)]
    assert result.weights[0] == pytest.approx(240 * 140, rel=0.02)


@pytest.mark.parametrize("gray", [130, 160, 190])
def test_an_object_as_gray_as_its_shadow_stays(gray):
    kept = ch.background_mask(with_shadow(WHITE, (gray,) * 3, 0.5))
    assert kept[80:320, 130:270].mean() > 0.85


def test_nothing_is_dropped_unless_asked():
    assert ch.palette(shirt(WHITE)).hex[0] == "#ffffff"


def test_the_backdrop_leaves_no_halo():
    assert sorted(ch.palette(logo(120), background="auto").hex) == sorted(
        map(hex_of, [RED, NAVY, GOLD])
    )


def test_an_object_may_be_pale_cropped_or_framed():
    image = solid(WHITE, 200, 240)
    image[:2], image[-2:], image[:, :2], image[:, -2:] = 0, 0, 0, 0
    image[60:, 70:170] = (235, 230, 220)
    result = ch.palette(image, background="auto")
    assert result.hex == ["#ebe6dc"]
    assert result.weights[0] == pytest.approx(14000, rel=0.05)


def test_background_and_mask_combine():
    mask = np.zeros((200, 240), bool)
    mask[:70] = True
    result = ch.palette(np.rot90(shirt(WHITE)), background="auto", mask=np.rot90(mask))
    assert (result.hex, result.weights.tolist()) == ([hex_of(RED)], [30 * 120])


def test_photos_without_a_backdrop_are_left_alone(photos):
    landscape = np.vstack([solid((120, 170, 230), 140, 300), noise(60, 300) // 3])
    cutout = np.dstack(
        [shirt(WHITE), np.pad(np.full((150, 140), 255, np.uint8), ((25, 25), (50, 50)))]
    )
    scenes = [path for path in photos if path.stem in ("coffee", "chelsea", "astronaut")]
    for image in (landscape, cutout, noise(50, 50), *scenes):
        assert ch.background_mask(image).all()
        assert ch.palette(image, background="auto") == ch.palette(image)


@pytest.mark.parametrize(
    ("name", "value"), [("n", 0), ("n", 2.5), ("n", 1025), ("background", "white")]
)
def test_bad_options_are_named(name, value):
    with pytest.raises(ch.ArgumentError, match=f"^{name} must"):
        ch.palette(solid(RED), **{name: value})
