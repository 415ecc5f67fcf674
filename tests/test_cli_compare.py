"""`colorhist compare`, `cluster` and `classify`."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import colorhist as ch
from cli_support import AWKWARD_NAMES, BLUE, GREEN, RED, WHITE, stripes
from internals import cluster_command, compare_command

pytest_plugins = ["cli_support"]


@pytest.mark.parametrize(("metric", "extract"), [("wc", ch.histogram), ("descriptor", ch.describe)])
def test_compare_gives_the_librarys_similarity(cli, photos, metric, extract):
    a, b = map(str, photos[:2])
    expected = ch.similarity(extract(a), extract(b))
    assert cli("compare", a, b, "--metric", metric, "--json").json == [
        {
            "a": a,
            "b": b,
            "distance": pytest.approx(1 - expected, abs=1e-5),
            "similarity": pytest.approx(expected, abs=1e-5),
        }
    ]


def test_compare_lists_every_pair(cli):
    red, blue = stripes("red.png", RED), stripes("blue.png", BLUE)
    assert cli("compare", red, blue, red).rows == [
        ["0.0000", red, blue],
        ["1.0000", red, red],
        ["0.0000", blue, red],
    ]
    shown = cli("compare", red, blue, terminal=True).out
    assert "similarity  a        b" in shown
    assert "0.0000      red.png  blue.png" in shown


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("l1", 2), ("l2", 2**0.5), ("emd", ch.delta_e(ch.to_lab(RED), ch.to_lab(BLUE)))],
)
def test_compare_gives_distances(cli, metric, expected):
    if metric == "emd":
        pytest.importorskip("ot")
    images = stripes("red.png", RED), stripes("blue.png", BLUE)
    (pair,) = cli("compare", *images, "--metric", metric, "--json").json
    assert pair == {"a": "red.png", "b": "blue.png", "distance": pytest.approx(expected, rel=1e-4)}


@pytest.mark.parametrize(("metric", "same", "other"), [("wc", 1, 0), ("l1", 0, 2)])
def test_compare_writes_a_square_matrix(cli, metric, same, other):
    red, blue = stripes("red, dark.png", RED), stripes("blue.png", BLUE)
    result = cli("compare", red, "gone.png", blue, "--metric", metric, "--csv", status=1)
    assert list(csv.reader(result.out.splitlines(), quoting=csv.QUOTE_NONNUMERIC)) == [
        ["similarity" if same else "l1 distance", red, blue],
        [red, same, other],
        [blue, other, same],
    ]
    assert "together" in cli("compare", red, blue, "--csv", "--json", status=2).err


def test_names_stay_text_in_the_matrix(cli):
    names = [stripes(name, RED) for name in AWKWARD_NAMES]
    head, *rows = csv.reader(cli("compare", *names, "--csv").out.splitlines())
    assert head[1:] == [row[0] for row in rows]
    assert len(rows) == len(names)
    assert all(name.isprintable() and name[0] not in "=+-@" for name in head)


def specimen(path, color, backdrop=WHITE):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    image = Image.new("RGB", (120, 120), backdrop)
    ImageDraw.Draw(image).ellipse((45, 45, 75, 75), color)
    image.save(path)
    return path


@pytest.mark.parametrize(("metric", "extract"), [("wc", ch.histogram), ("descriptor", ch.describe)])
def test_compare_leaves_out_the_backdrop(cli, metric, extract):
    images = specimen("red.png", RED), specimen("blue.png", BLUE)
    (pair,) = cli("compare", *images, "--metric", metric, "--background", "auto", "--json").json
    subjects = [extract(image, mask=ch.background_mask(image)) for image in images]
    assert pair["similarity"] == pytest.approx(ch.similarity(*subjects), abs=1e-5)
    assert pair["similarity"] < 0.3


@pytest.mark.parametrize("metric", ["descriptor", "wc"])
def test_cluster_and_classify_go_by_the_subject(cli, metric):
    specimen("known/red/a.png", RED), specimen("known/blue/a.png", BLUE, GREEN)
    specimen("new/red/b.png", RED, GREEN), specimen("new/blue/b.png", BLUE)
    options = ["--metric", metric, "--background", "auto", "--json"]
    labeled = cli("classify", "new", "--examples", "known", "-k", 1, *options).json
    assert [entry["label"] for entry in labeled] == ["blue", "red"]
    grouped = cli("cluster", "known", "new", "-k", 2, *options).json
    assert len({(entry["cluster"], Path(entry["id"]).parts[1]) for entry in grouped}) == 2


def test_compare_refuses_too_few_and_too_many(cli):
    assert "at least two" in cli("compare", stripes("a.png", RED), status=2).err
    assert "at most" in cli("compare", *["a.png"] * (compare_command.MAX_IMAGES + 1), status=2).err
    assert cli("compare", "a.png", "gone.png", "--json", status=1).json == []
    assert cli("compare", "gone.png", "gone.png", "--json", status=1).json == []


@pytest.fixture
def shades(cli):
    for step in range(3):
        stripes(f"shades/red/{step}.png", (200 + 4 * step, 0, 0), WHITE)
    for step in range(2):
        stripes(f"shades/blue/deep/{step}.png", (0, 0, 130 + 4 * step), GREEN)
    return "shades"


@pytest.mark.parametrize("metric", ["descriptor", "wc"])
def test_cluster_puts_the_largest_group_first(cli, shades, metric):
    entries = cli("cluster", shades, "-k", 2, "--metric", metric, "--json").json
    groups = [(entry["cluster"], Path(entry["id"]).parts[1]) for entry in entries]
    assert groups == [(1, "red")] * 3 + [(2, "blue")] * 2
    assert 1 >= entries[0]["score"] >= entries[1]["score"] >= entries[2]["score"] > 0.9
    assert [row[0] for row in cli("cluster", shades, "--metric", metric).rows] == list("11122")


def test_cluster_writes_a_sheet_of_limited_size(cli, shades, monkeypatch):
    monkeypatch.setattr(cluster_command, "_MOST_CARDS", 2)
    assert len(cli("cluster", shades, "-k", 2, "--html", "groups.html").rows) == 5
    page = Path("groups.html").read_text("utf-8")
    assert page.count("<img") == 4
    assert "5 images in 2 groups" in page
    assert "the 2 most typical of 3 images" in page


def test_cluster_names_mistakes(cli, shades):
    assert "only 5 images" in cli("cluster", shades, "-k", 6, status=2).err
    assert "overwrite" in cli("cluster", shades, "--html", "shades/red/0.png", status=2).err
    assert cli("cluster", "gone", "--json", status=1).json == []


@pytest.mark.parametrize("metric", ["descriptor", "wc", "jensen"])
def test_classify_takes_labels_from_subfolders(cli, shades, metric):
    queries = stripes("a.png", BLUE, GREEN), stripes("b.png", RED, WHITE)
    shutil.copy("a.png", "shades/loose.png")
    examples = ["--examples", f".{os.sep}shades{os.sep}"]
    result = cli("classify", *queries, *examples, "-k", 1, "--metric", metric, "--json")
    assert result.json == [{"id": "a.png", "label": "blue"}, {"id": "b.png", "label": "red"}]
    assert "loose.png': it is in no subfolder" in result.err


def test_classify_lets_k_examples_vote(cli, shades):
    query = stripes("a.png", BLUE, GREEN)
    assert cli("classify", query, "--examples", shades, "-k", 3).rows == [["blue", query]]
    assert cli("classify", query, "--examples", shades, "-k", 50).rows == [["red", query]]


def test_classify_says_what_it_needs(cli, shades):
    query = stripes("a.png", RED)
    assert "subfolders" in cli("classify", query, "--examples", "shades/red", status=1).err
    assert "no such folder" in cli("classify", query, "--examples", "gone", status=1).err
    assert cli("classify", query, "gone.png", "--examples", shades, status=1).rows == [
        ["red", query]
    ]
