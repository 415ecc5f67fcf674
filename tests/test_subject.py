import csv
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import colorhist as ch
from cli_support import AWKWARD_NAMES, stripes
from internals import COLOR_WORDS
from samples import noise, solid

pytest_plugins = ["cli_support"]

RED, BLUE, WHITE = (200, 20, 30), (30, 60, 190), (255, 255, 255)
PLAIN = {
    "black": (25, 25, 27),
    "gray": (128, 128, 128),
    "white": (244, 244, 244),
    "red": RED,
    "orange": (255, 140, 0),
    "yellow": (250, 215, 20),
    "green": (40, 140, 70),
    "blue": BLUE,
    "purple": (110, 50, 150),
    "pink": (255, 150, 190),
    "brown": (120, 70, 30),
}


def product(*colors, backdrop=WHITE, shading=0.0):
    """A square of these colors, one above another, with folds as deep as `shading`."""
    y, x = np.mgrid[:120, :100]
    light = 1 - shading * (0.5 + 0.5 * np.sin(x / 7 + y / 20))
    image = solid(backdrop, 160, 160)
    image[20:140, 30:130] = np.array(colors)[y * len(colors) // 120] * light[..., None]
    return image


def first(image, **options):
    return next(iter(ch.subject_colors(image, **options)))


@pytest.mark.parametrize("backdrop", [WHITE, (205, 205, 205), (170, 220, 210)])
@pytest.mark.parametrize("word", PLAIN)
def test_a_plain_product_gets_its_plain_word(word, backdrop):
    assert ch.subject_colors(product(PLAIN[word], backdrop=backdrop)) == {word: 1}
    shaded = ch.subject_colors(product(PLAIN[word], backdrop=backdrop, shading=0.1))
    assert shaded[word] > 0.6
    assert shaded.backdrop_found
    assert sum(shaded.values()) == pytest.approx(1)


@pytest.mark.parametrize("gray", [105, 150, 190])
def test_a_true_gray_stays_gray(gray):
    assert first(product((gray,) * 3, shading=0.15)) == "gray"


def test_photographed_black_and_navy_are_not_gray():
    assert first(product((60, 60, 62), shading=0.4)) == "black"
    assert first(product((45, 48, 68), shading=0.3)) == "blue"
    assert first(product((45, 48, 68), shading=0.3), names="fine") == "navy"
    assert first(product((60, 60, 62), shading=0.4), names="fine") == "black"


@pytest.mark.parametrize("shading", [0, 0.2])
def test_two_halves_get_half_each(shading):
    for image in (product(RED, BLUE, shading=shading), product(BLUE, RED, shading=shading)):
        for turned in (image, np.rot90(image)):
            found = ch.subject_colors(turned)
            assert (found["red"], found["blue"]) == pytest.approx((0.5, 0.5), abs=0.05)


def test_without_a_backdrop_the_middle_is_the_guess():
    image = noise(160, 160) // 2 * np.uint8([0, 1, 0]) + np.uint8(40)
    image[45:115, 45:115] = product(RED, shading=0.2)[45:115, 45:115]
    found = ch.subject_colors(image)
    assert (next(iter(found)), found.backdrop_found) == ("red", False)


def test_alpha_and_masks_hide_pixels():
    image, lower = product(RED, BLUE), np.zeros((160, 160), np.uint8)
    lower[85:135, 35:125] = 255
    cutout = ch.subject_colors(np.dstack([image, lower]))
    assert cutout == ch.subject_colors(image, mask=lower) == {"blue": 1}
    assert cutout.backdrop_found
    assert ch.subject_colors(image[..., ::-1], channel_order="bgr") == ch.subject_colors(image)
    with pytest.raises(ch.Error):
        ch.subject_colors(image, mask=lower * 0)
    with pytest.raises(ch.ArgumentError, match=r"^names must"):
        ch.subject_colors(image, names="css")


def test_the_result_is_a_dict():
    found = ch.subject_colors(product(RED))
    assert (repr(found), json.dumps(found)) == ("{'red': 1.0}", '{"red": 1.0}')
    assert pickle.loads(pickle.dumps(found)).backdrop_found


def test_every_level_gives_the_same_shares(photos, level):
    found = [ch.subject_colors(path) for path in photos]
    ch.set_simd_level("baseline")
    assert [ch.subject_colors(path) for path in photos] == found


def test_the_first_word_is_the_shops_label(data):
    with (data / "products" / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))[1::2]
    ranks = []
    for row in rows:
        label = {"Grey": "gray", "Navy Blue": "blue"}.get(row["color"], row["color"].lower())
        if label in COLOR_WORDS:
            words = list(ch.subject_colors(data / "products" / row["file"]))
            ranks.append((label == words[0], label in words[:2]))
    assert (np.mean(ranks, axis=0) > [0.73, 0.875]).all()


def test_a_slight_chance_of_a_word_meets_no_condition(cli):
    cat = Path(__file__).parents[1] / "examples" / "photos" / "chelsea.jpg"
    assert 0.01 < ch.subject_colors(cat)["blue"] < 0.1
    with ch.Index("index") as index:
        index.add(["cat", "shirt"], [cat, product(RED, BLUE, RED)])
        assert [hit.id for hit in index.search_containing("blue", subject=True)] == ["shirt"]
        assert index.sorted_by_color(exclude="blue", subject=True) == ["cat"]
        assert index.facets(subject=True)["blue"] == 1
        assert index.count(containing={"blue": 0.01}, subject=True) == 2
    for option, id in ("--containing", "shirt"), ("--excluding", "cat"):
        found = cli("search", "--index", "index", option, "blue", "--subject", "--json")
        assert [hit["id"] for hit in found.json] == [id]


def test_tag_writes_text_json_and_csv(cli):
    stripes("shop/flag.png", RED, BLUE, RED, RED)
    stripes("shop/plain.png", (20, 30, 80))
    flag, plain = (str(Path("shop", name)) for name in ("flag.png", "plain.png"))
    assert cli("tag", plain).rows == [["blue 100.0%", "no backdrop", plain]]
    assert cli("tag", plain, "--names", "fine", "--json").json == [
        {"id": plain, "colors": {"navy": 1}, "backdrop_found": False}
    ]
    cli("tag", "shop", "-n", 1, "-o", "tags.csv")
    rows = list(csv.reader(io.StringIO(Path("tags.csv").read_text())))
    assert rows[0] == ["id", "backdrop_found", "color1", "share1"]
    assert [row[0] for row in rows[1:]] == [flag, plain]
    assert rows[2] == [plain, "0", "blue", "1.0"]
    cli("tag", "shop", "-o", "tags.json")
    assert json.loads(Path("tags.json").read_text()) == cli("tag", "shop", "--json").json
    cli("tag", plain, "-o", plain, status=2)
    cli("tag", plain, "--csv", "--json", status=2)


def test_tag_reports_a_bad_file_and_keeps_names_as_text(cli):
    Path("bad.png").write_bytes(b"no image")
    names = [stripes(name, RED) for name in AWKWARD_NAMES]
    result = cli("tag", "bad.png", *names, "--csv", status=1)
    assert "bad.png" in result.err
    rows = list(csv.reader(io.StringIO(result.out)))[1:]
    assert [row[2] for row in rows] == ["red"] * len(names)
    assert not any(row[0].startswith("=") or "\x1b" in row[0] for row in rows)
    assert [entry["id"] for entry in cli("tag", *names, "--json").json] == names
