"""Contact sheets, and what notebooks draw."""

import base64
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import colorhist as ch
from cli_support import AWKWARD_NAMES, BLUE, RED, stripes
from image_files import exif, gap, gray_profile, save
from internals import Card, Section, card_html, contact_sheet, percent, printable


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html.encode().decode())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def tags(self):
        return [tag for tag, _ in self.elements]

    @property
    def pictures(self):
        sources = [attributes["src"] for tag, attributes in self.elements if tag == "img"]
        return [ch.read_image(base64.b64decode(s.split(";base64,")[1])) for s in sources]


def test_printable_escapes_only_what_is_unsafe():
    assert printable("a\n\x1b\x9b\udce9\u202e") == r"a\n\x1b\x9b\xe9\u202e"
    ordinary = "C:\\é 猫 9.41\u202fAM 👩\u200d🚀.png"
    assert printable(ordinary) == ordinary


def test_a_trace_is_not_shown_as_nothing():
    assert [percent(share) for share in (0, 1e-6, 0.25)] == ["0.0%", "<0.1%", "25.0%"]


def test_a_histogram_draws_its_shares():
    html = ch.Histogram.from_colors({"#c00": 1, "navy": 3, "tan": 0})._repr_html_()
    assert re.findall(r"flex:([\d.]+) 0 1px;background:(#\w+)", html) == [
        ("750.00", "#000080"),
        ("250.00", "#cc0000"),
    ]
    assert Page(html).text == "#00008075.0%#cc000025.0%3 bins"


def test_huge_and_empty_histograms_draw_briefly():
    pixels = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    html = ch.histogram(pixels, binning=ch.Regular("rgb", (16, 16, 16)))._repr_html_()
    assert len(html) < 20_000
    assert "the largest 12 of 4,096 bins" in html
    empty = ch.Histogram.from_dict({"lab": [[0, 0, 0]], "weights": [0]})
    assert "all empty" in empty._repr_html_()


def test_a_descriptor_draws_its_histogram(photos):
    descriptor = ch.describe(photos[0])
    assert descriptor.histogram.hex[0] in Page(descriptor._repr_html_()).text


def test_a_thumbnail_is_small_upright_and_color_managed():
    stored = np.full((500, 1000), 128, np.uint8)
    stored[:, 500:] = 0
    data = save(stored, "JPEG", exif=exif(6), icc_profile=gray_profile(1.0))
    (picture,) = Page(card_html(Card("a.jpg", data))).pictures
    assert picture.shape == (360, 180, 3)
    assert gap(picture[[40, -40], 90], [[188] * 3, [0] * 3]) <= 2


@pytest.mark.parametrize("alpha", [0, 100])
def test_a_thumbnail_keeps_alpha(alpha):
    data = save(Image.new("RGBA", (8, 8), (*RED, alpha)), "PNG")
    (picture,) = Page(card_html(Card("a.png", data))).pictures
    assert (picture[..., 3] == alpha).all()


def test_a_card_shows_its_score_box_and_colors(tmp_path):
    path = stripes(tmp_path / "a.png", RED, BLUE)
    html = card_html(Card(path, path, 0.87654, (0.25, 0.5, 0.75, 0.625)))
    assert "0.877" in Page(html).text
    assert "left:25.00%;top:50.00%;width:50.00%;height:12.50%" in html
    assert "background:#cc0000" in html


@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "</title><script>'"], ids=ascii)
def test_a_sheet_keeps_names_as_text_and_needs_no_other_file(name):
    def sheet(text):
        card = Card(text, save(Image.new("RGB", (4, 4), RED), "PNG"), 0.5)
        return Page(contact_sheet(text, text, [Section([card], text, text)], query=card))

    page = sheet(name)
    assert page.tags == sheet("plain").tags
    assert printable(name) in page.text
    for tag, attributes in page.elements:
        assert "href" not in attributes
        if tag == "img":
            assert attributes["src"].startswith("data:image/")
            assert attributes["alt"] == printable(name)


def test_a_missing_file_keeps_its_card(tmp_path, photos):
    gone = Card("gone.jpg", str(tmp_path / "gone.jpg"), colors=ch.Histogram.from_colors(["navy"]))
    html = contact_sheet("", "", [Section([gone, Card("here.jpg", str(photos[0]))])])
    page = Page(html)
    assert (page.tags.count("figure"), len(page.pictures)) == (2, 1)
    assert "no such file" in page.text
    assert "background:#000080" in html
