import numpy as np
import pytest

import colorhist as ch

# Model-labelled. Only colors with one clear answer are listed.
CLEAR = {
    "black": "black #111 #1c1c1e #0a0a14 #15100c #252525",
    "gray": "gray silver dimgray lightgray slategray #333 #36454f #8b8680 #a9a9b0 #7d7f7c",
    "white": "white snow ivory whitesmoke ghostwhite aliceblue linen floralwhite #f0f0f0 #faf9f6",
    "red": "red maroon darkred crimson firebrick indianred #800020 #c00 #e34234 #722f37 tomato",
    "orange": "orange darkorange coral sandybrown #ff7518 #cc5500 #f28500 #ffb347 #da6742",
    "yellow": "yellow gold khaki lemonchiffon #ffdb58 #e1ad01 #fdfd96 #fff44f #f4c430",
    "green": "green lime olive darkgreen olivedrab darkolivegreen seagreen teal palegreen "
    "chartreuse #013220 #9caf88 #98ff98 #4b5320 #50c878 #1b3022 #d0f0c0",
    "blue": "blue navy midnightblue royalblue steelblue skyblue lightblue powderblue cyan "
    "lightsteelblue cornflowerblue #001f3f #1560bd #14213d #0047ab #cfe8ff #003153 #0a192f",
    "purple": "purple indigo blueviolet darkviolet mediumpurple rebeccapurple darkmagenta "
    "#b57edc #614051 #c8a2e8 #301934 #7f00ff",
    "pink": "pink hotpink deeppink lightpink mistyrose palevioletred salmon #ff007f #f4c2c2 "
    "#fadadd #de5d83",
    "brown": "saddlebrown sienna tan burlywood #5c4033 #3d2b1f #7b3f00 #6f4e37 #c19a6b #c3b091 "
    "#8d5524 #2b1d0e #967117",
}

# People differ on these, but only so far.
DISPUTED = {
    "beige": "white brown yellow",
    "wheat": "yellow brown",
    "turquoise": "blue green",
    "magenta": "pink purple",
    "lavender": "purple white",
    "#b7410e": "orange brown red",
    "#ffdbac": "orange pink brown yellow",
    "#e8beac": "pink brown",
    "#e0ac69": "brown orange",
    "#c68642": "brown orange",
}


@pytest.mark.parametrize("word", CLEAR)
def test_clear_colors_get_their_word(word, level):
    colors = CLEAR[word].split()
    names = ch.Histogram.from_colors(colors).names
    assert dict(zip(colors, names, strict=True)) == dict.fromkeys(colors, word)


@pytest.mark.parametrize("color", DISPUTED)
def test_disputed_colors_get_a_fair_word(color):
    assert ch.Histogram.from_colors([color]).names[0] in DISPUTED[color].split()


def test_grays_run_from_black_to_white():
    names = ch.Histogram.from_colors([(value,) * 3 for value in range(256)]).names
    assert names == sorted(names, key=["black", "gray", "white"].index)


def test_bright_saturated_colors_are_never_brown_or_neutral():
    rgb = np.random.default_rng(0).integers(0, 256, (50000, 3), np.uint8)
    bright = rgb[(rgb.max(1) >= 230) & (rgb.min(1) <= 115)]
    names = ch.Histogram(ch.to_lab(bright), np.ones(len(bright))).names
    assert set(names) == set(CLEAR) - {"brown", "black", "gray", "white"}


def test_every_level_gives_the_same_words_even_outside_the_gamut(level):
    rng = np.random.default_rng(0)
    lab = np.r_[rng.uniform([0, -110, -110], 100, (5000, 3)), rng.uniform(-1000, 1000, (99, 3))]
    histogram = ch.Histogram(lab, np.ones(len(lab)))
    names = histogram.names
    assert set(names) == set(CLEAR)
    ch.set_simd_level("baseline")
    assert histogram.names == names
