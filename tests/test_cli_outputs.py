"""No command replaces an image without --force."""

import io
import os
from pathlib import Path

import pytest
from PIL import Image

from cli_support import BLUE, GREEN, RED, stripes
from internals import COMMANDS

pytestmark = pytest.mark.usefixtures("cli")
pytest_plugins = ["cli_support"]

WRITERS = [
    "quantize shop/a.png {}",
    "palette shop/a.png -o {}",
    "palette shop/a.png --json -o {}",
    "cluster shop --html {}",
    "search shop/a.png shop --html {}",
]


def encoded(kind):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), GREEN).save(file, kind)
    return file.getvalue()


@pytest.fixture(autouse=True)
def shop(cli):
    stripes("shop/a.png", RED)
    stripes("shop/b.png", BLUE)


@pytest.mark.parametrize(
    "link", [None, os.link, os.symlink] if os.name == "posix" else [None, os.link]
)
@pytest.mark.parametrize("line", WRITERS)
def test_an_image_is_replaced_only_by_force(cli, line, link):
    before = Path(stripes("photo" if link else "keep.png", GREEN)).read_bytes()
    if link:
        link("photo", "keep.png")
    words = line.format("keep.png").split()
    assert "--force" in cli(*words, status=2).err
    assert Path("keep.png").read_bytes() == before
    cli(*words, "--force")
    assert Path("keep.png").read_bytes() != before


@pytest.mark.parametrize("line", WRITERS)
def test_force_never_replaces_an_input(cli, line):
    words = line.format("shop/a.png").split()
    assert "overwrite the input" in cli(*words, "--force", status=2).err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("photo.html", encoded("JPEG")),
        ("no_signature", encoded("TGA")),
        ("damaged.JPG", b"what is left"),
        ("ascii", b"P3 1 1 255 0 0 0"),
        ("icon.xbm", b"#define icon_width 1"),
        ("logo", b'<?xml version="1.0"?>\n<!-- ' + b"license " * 99 + b"-->\n<svg/>"),
        ("scan", b"%PDF-1.7"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_is_known_under_any_name(cli, name, content):
    Path(name).write_bytes(content)
    assert "--force" in cli("cluster", "--html", name, "shop", status=2).err
    assert Path(name).read_bytes() == content


def test_earlier_results_and_empty_files_are_replaced(cli):
    Path("made_by_mktemp.png").touch()
    cli("quantize", "shop/a.png", "made_by_mktemp.png")
    for _ in range(2):
        cli("search", "--region", "shop/a.png", "shop", "--html", "hits.html")
        for suffix in ("txt", "json", "csv", "css", "gpl"):
            cli("palette", "shop", "-o", f"colors.{suffix}")
    assert not [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.parametrize("hard_links", [True, False])
@pytest.mark.parametrize("line", WRITERS)
def test_an_image_that_appears_during_the_work_stays(cli, monkeypatch, line, hard_links):
    def unsupported(*_):
        raise PermissionError

    if not hard_links:
        monkeypatch.setattr(os, "link", unsupported)
    cli(*line.format("first.png").split())
    assert os.path.getsize("first.png")
    late = Path("late.png").absolute()
    monkeypatch.setattr(os, "fsync", lambda _: late.write_bytes(encoded("PNG")))
    if "search" in line:
        line += " --no-refresh"
    assert "--force" in cli(*line.format(late.name).split(), status=1).err
    assert late.read_bytes() == encoded("PNG")


def test_evaluate_keeps_an_image_with_the_name_of_its_plot(cli):
    before = Path(stripes("out/retention.png", GREEN)).read_bytes()
    assert "--force" in cli("evaluate", "retention", "shop", "--out", "out", status=2).err
    assert os.listdir("out") == ["retention.png"]
    assert Path("out/retention.png").read_bytes() == before


def test_an_index_does_not_take_the_place_of_an_image(cli):
    before = Path("shop/a.png").read_bytes()
    cli("index", "shop", "--index", "shop/a.png", status=1)
    assert Path("shop/a.png").read_bytes() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_that_writes_a_file_has_force(cli, command):
    text = cli(command, "--help").out
    assert ("--force" in text) == any(word in text for word in ("--html", "--out", " OUT"))
