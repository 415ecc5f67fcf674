"""`colorhist palette` and `colorhist quantize`."""

import csv
import io
import os
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import colorhist as ch
from cli_support import AWKWARD_NAMES, BLUE, GREEN, RED, WHITE, stripes
from image_files import exif, noise, save

pytest_plugins = ["cli_support"]


@pytest.fixture
def flag(cli):
    return stripes("flag.png", RED, BLUE, BLUE, BLUE)


def shares(result):
    (entry,) = result.json
    return {color["name"]: pytest.approx(color["share"]) for color in entry["colors"]}


def test_text_in_a_pipe(cli, flag):
    assert cli("palette", flag).rows == [
        ["#000080", "0.7500", "blue", flag],
        ["#cc0000", "0.2500", "red", flag],
    ]


def test_json_from_stdin(cli, flag):
    colors = [
        {"hex": "#000080", "rgb": [0, 0, 128], "name": "blue", "share": 0.75},
        {"hex": "#cc0000", "rgb": [204, 0, 0], "name": "red", "share": 0.25},
    ]
    colors[0] |= {"accent": False, "text": "#ffffff", "contrast": 16.0}
    colors[1] |= {"accent": True, "text": "#ffffff", "contrast": 5.88}
    colors[0]["oklch"] = pytest.approx([0.2711, 0.1879, 264.052], abs=1e-3)
    colors[1]["oklch"] = pytest.approx([0.5308, 0.2178, 29.234], abs=1e-3)
    result = cli("palette", "-", "--json", stdin=Path(flag).read_bytes())
    assert result.json == [{"id": "-", "colors": colors}]


def test_a_folder_gives_the_librarys_palettes(cli, album, photos):
    entries = cli("palette", album, "-n", 5, "--json").json
    assert [os.path.basename(entry["id"]) for entry in entries] == [p.name for p in photos]
    for entry in entries:
        assert [color["hex"] for color in entry["colors"]] == ch.palette(entry["id"], n=5).hex


@pytest.mark.parametrize("more", [[], ["--combine"], ["--swatches", "white,red"]])
def test_a_backdrop_goes_only_if_asked(cli, more):
    pixels = np.full((100, 100, 3), WHITE, np.uint8)
    pixels[25:75, 25:75] = RED
    pixels[45:55, 45:55] = WHITE
    Image.fromarray(pixels).save("shirt.png")
    assert shares(cli("palette", "shirt.png", "--json", *more)) == {"white": 0.76, "red": 0.24}
    result = cli("palette", "shirt.png", "--json", "--background", "auto", *more)
    assert shares(result) == {"red": 0.96, "white": 0.04}


@pytest.mark.parametrize("more", [[], ["--swatches", "green,red,blue"]])
def test_combined_images_count_alike(cli, more):
    stripes("a.png", RED, height=200)
    stripes("b.png", BLUE, GREEN)
    result = cli("palette", "a.png", "b.png", "--combine", "--json", *more)
    assert result.json[0]["id"] is None
    assert shares(result) == {"red": 0.5, "blue": 0.25, "green": 0.25}


def test_combining_gives_exactly_n_colors_and_leaves_one_palette_as_it_is(cli, photos):
    assert len(cli("palette", *photos[2:4], "--combine", "-n", 40).rows) == 40
    alone, combined = (cli("palette", photos[0], *more).rows for more in ([], ["--combine"]))
    assert [row[:3] for row in alone] == combined


def test_combining_adds_no_blends_from_edges(cli):
    for number, color in enumerate([RED, BLUE]):
        logo = Image.new("RGB", (400, 400), WHITE)
        ImageDraw.Draw(logo).ellipse((50, 50, 350, 350), color)
        logo.reduce(4).save(f"{number}.png")
    rows = cli("palette", ".", "--combine").rows
    assert sorted(row[0] for row in rows) == ["#000080", "#cc0000", "#ffffff"]


def test_shares_of_named_swatches(cli, flag):
    result = cli("palette", flag, "--json", "--swatches", "Brick = rgb(190, 20, 20), tan,Ink=#006")
    assert shares(result) == {"Ink": 0.75, "Brick": 0.25, "tan": 0}


@pytest.mark.parametrize(
    "text",
    [
        "Rosé,#c11\nInk,#006\n",
        '\ufeffSKU,Name,Hex\r\n1,"Rosé",CC1111\r\n2,Ink,000066\r\n,,\r\n',
        "Color,Hex\nRosé,#c11\nInk,#006",
        "Rosé, rgb(200, 10, 10)\n\nInk, navy",
        "name;hex;price\nRosé;#c11;1,50\nInk;rgb(0, 0, 102);2",
        "Rosé\t#c11\t\nInk\t#006\t\n",
        "Color,Hex code\nRosé,#c11\nInk,#006",
        "#c11,Rosé,\n#006,Ink,\n",
    ],
)
def test_swatches_from_a_file(cli, flag, text):
    Path("shop.csv").write_bytes(text.encode())
    result = cli("palette", flag, "--json", "--swatches-file", "shop.csv")
    assert shares(result) == {"Ink": 0.75, "Rosé": 0.25}
    assert (
        "input"
        in cli("palette", flag, "--swatches-file", "shop.csv", "-o", "shop.csv", status=2).err
    )


@pytest.mark.parametrize("text", ["#14213d,Navy\n", "Color,Hex code\nNavy,#14213d\n"])
def test_a_swatch_named_like_a_css_color_keeps_its_code(cli, flag, text):
    Path("shop.csv").write_text(text)
    assert "#14213d\t1.0000\tNavy" in cli("palette", flag, "--swatches-file", "shop.csv").out


@pytest.mark.parametrize(
    ("text", "message"), [("name,hex\nInk,#006\n\nTotal,\n", "line 4"), ("hex\n", "no colors")]
)
def test_a_bad_swatch_file_is_explained(cli, flag, text, message):
    Path("shop.csv").write_text(text)
    assert message in cli("palette", flag, "--swatches-file", "shop.csv", status=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--swatches", "navvy"], "'navvy' is not understood"),
        (["--swatches", " , "], "no color"),
        (["--swatches", "red", "-n", "3"], "cannot be used together"),
        (["--swatches-file", "gone.csv"], "cannot read 'gone.csv'"),
        (["--swatches-file", "flag.png"], "not CSV"),
        (["--json", "--format", "css"], "cannot be used together"),
        (["-o", "out.jpg"], "add --format"),
        (["-o", "flag.png"], "overwrite the input"),
        (["--background", "white"], "auto"),
        (["-n", "9" * 30], "-n"),
        (["--format", "png"], "terminal"),
    ],
)
def test_mistakes_are_named(cli, flag, arguments, message):
    assert message in cli("palette", flag, *arguments, terminal=True, status=2).err


@pytest.fixture
def awkward(cli):
    names = [*AWKWARD_NAMES, "a.png", "b/a.png", "a-2.png", "-1.png"]
    if os.name == "posix":
        names += ["x*/}body{.png", "</style>.png"]
    return ["--", *(stripes(name, RED) for name in names)]


def test_csv_holds_no_formulas(cli, awkward):
    result = cli("palette", "-f", "csv", "--swatches", "@SUM(A1)=#c00", *awkward)
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert len(rows) == len(awkward) - 1
    assert not any(cell[0] in "=+-@" for row in rows for cell in row.values())
    assert os.path.samefile(rows[1]["id"], "=1+1;@A1.png")
    assert list(rows[0].values())[1:] == ["#cc0000", "204", "0", "0", "'@SUM(A1)", "1.0"]


def test_css_holds_only_distinct_variables(cli, awkward):
    css = cli("palette", "-f", "css", *awkward).out
    bare = re.sub(r"/\*.*?\*/", "", css, flags=re.DOTALL)
    assert re.fullmatch(r":root \{(\s*--[\w-]+: #cc0000;)+\s*\}\n", bare)
    assert len(set(re.findall(r"--[\w-]+", bare))) == len(awkward) - 1
    assert "<" not in css


def test_a_gimp_palette_holds_a_line_for_each_color(cli, awkward):
    cli("palette", "-o", "out.gpl", *awkward)
    lines = Path("out.gpl").read_text("utf-8").splitlines()
    assert lines[:3] == ["GIMP Palette", "Name: colorhist", "Columns: 0"]
    colors = [line for line in lines[3:] if not line.startswith("#")]
    assert colors == ["204   0   0\tred 100.0%"] * (len(awkward) - 1)


def test_a_png_has_a_bar_for_each_image(cli, flag):
    result = cli("palette", flag, stripes("green.png", GREEN), "-f", "png")
    pixels = ch.read_image(result.data)
    assert pixels.shape == (200, 800, 3)
    assert (pixels[:100, :590] == BLUE).all()
    assert (pixels[:100, 610:] == RED).all()
    assert (pixels[100:] == GREEN).all()


@pytest.mark.parametrize("suffix", ["png", "webp", "tif", "gif", "bmp"])
def test_quantize_draws_the_palette(cli, photos, suffix):
    cli("quantize", photos[5], f"out.{suffix}", "-n", 6)
    colors = ch.palette(photos[5], n=6)
    assert (ch.read_image(f"out.{suffix}") == colors.rgb[ch.quantize(photos[5], colors)]).all()


@pytest.mark.parametrize("output", ["out.png", "out.webp", "out.tiff"])
def test_quantize_keeps_alpha(cli, output):
    pixels = noise(40, 30, 4)
    Image.fromarray(pixels).save("in.png")
    cli("quantize", "in.png", output, "--swatches", "navy,white")
    written = ch.read_image(output)
    assert (written[..., 3] == pixels[..., 3]).all()
    assert set(map(tuple, written[pixels[..., 3] > 0][:, :3])) == {BLUE, WHITE}


@pytest.mark.parametrize("output", ["out.jpg", "out.gif", "out.bmp"])
def test_quantize_refuses_to_lose_alpha(cli, output):
    assert "alpha" in cli("quantize", stripes("in.png", (*RED, 100)), output, status=1).err
    assert not os.path.exists(output)


def test_quantize_in_a_pipe_is_upright(cli):
    data = save(np.array([[RED, BLUE]], np.uint8), "PNG", exif=exif(6))
    written = ch.read_image(cli("quantize", "-", "-", stdin=data).data)
    assert written.tolist() == [[list(RED)], [list(BLUE)]]


def test_quantize_takes_more_colors_than_a_palette_image_holds(cli):
    pixels = noise(1, 300, 3)
    Image.fromarray(pixels).save("in.png")
    swatches = pixels.tobytes().hex(",", 3)
    cli("quantize", "in.png", "out.png", "--swatches", swatches)
    assert (ch.read_image("out.png") == pixels).all()
    assert "256" in cli("quantize", "in.png", "out.gif", "--swatches", swatches, status=1).err


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize(
    "output", ["flag.png", "./flag.png", "soft.png", "hard.png", "up/flag.png"]
)
def test_quantize_never_overwrites_its_input(cli, flag, output):
    before = Path(flag).read_bytes()
    os.symlink(flag, "soft.png")
    os.link(flag, "hard.png")
    os.symlink(".", "up")
    assert "overwrite the input" in cli("quantize", flag, output, "-n", 1, status=2).err
    assert Path(flag).read_bytes() == before


def test_quantize_never_overwrites_its_redirected_input(cli, flag):
    with open(flag, "rb") as file, cli.spawn("quantize", "-", flag, stdin=file) as process:
        assert b"overwrite the input" in process.communicate(timeout=60)[1]
