import numpy as np
import pytest
from PIL import ImageColor

import colorhist as ch
from internals import (
    COLOR_WORDS,
    color_names,
    fine_names,
    pack,
    parse_amounts,
    parse_color,
    search_colors,
    search_containing,
    typical_color,
)

# Model-labelled: colors that a name takes in, and colors that it leaves out.
MEANINGS = {
    "navy": ("#000080 #001f3f #14213d", "black #0000ff #301934 #333"),
    "burgundy": ("#800020 #6d1a2c", "red saddlebrown purple black"),
    "beige": ("beige #d9c5a0 #e1d0b8", "white lightgray yellow pink"),
    "cream": ("#fffdd0 #f5ecd0", "white lightgray yellow"),
    "olive": ("olive #556b2f #6b6a35", "green gray saddlebrown"),
    "teal": ("teal #11676a #2a9d8f", "green blue gray cyan"),
    "mint": ("#98ff98 #aaf0d1", "white green skyblue"),
    "gold": ("gold #d4af37", "darkorange beige"),
    "dark blue": ("darkblue navy #003366", "skyblue black indigo"),
    "light blue": ("lightblue skyblue #cfe8ff", "blue white lightgray"),
    "pale pink": ("#fadadd pink", "deeppink white"),
    "dark gray": ("#444 #555", "darkgray black"),
    "bright green": ("lime #22cc22", "darkseagreen olive"),
}


def flat(*colors):
    return [pack(ch.describe(np.array([[parse_color(color)]], np.uint8)) for color in colors)]


@pytest.mark.parametrize("name", MEANINGS)
def test_a_name_takes_in_its_shades_and_no_others(name):
    inside, outside = map(str.split, MEANINGS[name])
    found = search_containing(flat(*inside, *outside), name, k=99)
    assert [(inside + outside)[row] for row in sorted(found.rows)] == inside


def test_every_name_finds_its_typical_color():
    hues = [word for word in COLOR_WORDS if word not in ("black", "white")] + ["teal", "olive"]
    modifiers = [
        "dark",
        "deep",
        "light",
        "pale",
        "pastel",
        "bright",
        "vivid",
        "neon",
        "muted",
        "dull",
        "dusty",
    ]
    for name in color_names() + [f"{modifier} {hue}" for modifier in modifiers for hue in hues]:
        assert search_colors(flat(typical_color(name)), name).scores[0] > 0.95, name


def test_css_names_find_their_values_unless_people_mean_something_else():
    missed = {
        name for name in ImageColor.colormap if not len(search_containing(flat(name), name).rows)
    }
    assert missed == {"azure", "brown", "chocolate", "plum"}
    assert ch.Histogram.from_colors(["brown", "navy"]).hex == ["#a52a2a", "#000080"]


@pytest.mark.parametrize(
    "spellings",
    [
        ("sky blue", "SkyBlue", " sky-blue ", "Sky_Blue"),
        ("navy", "navy blue"),
        ("dark gray", "Dark  Grey"),
        ("aliceblue", "alice blue", "#f0f8ff", (240, 248, 255)),
    ],
)
def test_spellings_of_one_color(spellings):
    assert len(set(map(typical_color, spellings))) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("turqoise", "did you mean 'turquoise'"),
        ("dark gren", "did you mean 'dark green'"),
        ("lime blue", "not understood"),
        ("dark", "not understood"),
        ("", "not understood"),
        ("\ud800", "not understood"),
        pytest.param("dark " * 9999 + "red", "not understood", id="long"),
    ],
)
def test_an_unknown_name_gets_help(name, message):
    with pytest.raises(ch.ArgumentError, match=message):
        typical_color(name)


def test_fine_names():
    expected = {
        "#000080": "navy",
        "#800000": "maroon",
        "#808000": "olive",
        "#008080": "teal",
        "#d9c5a0": "beige",
        "#a6974e": "khaki",
        "#add8e6": "light blue",
        **{typical_color(word): word for word in COLOR_WORDS},
    }
    assert fine_names(ch.to_lab(list(map(parse_color, expected)))) == list(expected.values())


def test_a_color_is_found_by_its_fine_name():
    rgb = np.random.default_rng(0).integers(0, 256, (500, 3))
    names, segments = np.array(fine_names(ch.to_lab(rgb.tolist()))), flat(*rgb)
    found = [names[search_containing(segments, n, k=500).rows] == n for n in set(names.tolist())]
    assert np.concatenate(found).sum() > 0.9 * len(rgb)


def test_typed_amounts():
    typed = parse_amounts(["dark blue:70, rgb(1, 2, 3):20", "#c00 : 10"])
    assert typed == {"dark blue": 70, "rgb(1, 2, 3)": 20, "#c00": 10}
    assert parse_amounts(["pink,green"]) == {"pink": 1, "green": 1}
