import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import colorhist as ch
from colorhist import evaluation as ev
from colorhist.cli import main
from internals import plots

TINY = {"queries": 3, "hosts": 3}
COLORS = ["red", "navy", "gold", "green", "white", "purple", "cyan", "sienna", "pink", "black"]
COLORS += ["gray", "orange"]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Twelve photos with no color in common."""
    folder = tmp_path_factory.mktemp("mixed")
    for color in COLORS:
        Image.new("RGB", (24, 16), color).save(folder / f"{color}.png")
    return folder


@pytest.fixture(scope="module")
def labeled(tmp_path_factory):
    """Three classes of four noisy photos, each class with a color of its own, and a bad file."""
    folder, random = tmp_path_factory.mktemp("labeled"), np.random.default_rng(0)
    for channel, name in enumerate(["red", "green", "blue"]):
        (folder / name).mkdir()
        for number in range(4):
            pixels = random.integers(0, 20 + 10 * number, (16, 24, 3), np.uint8)
            pixels[..., channel] += 180
            Image.fromarray(pixels).save(folder / name / f"{number}.png")
    (folder / "red" / "bad.jpg").write_text("junk")
    return folder


def run(name, folder, **options):
    (report,) = ev.run_experiments(name, folder, **options)
    return report


def column(table, name):
    return {row["method"]: row[name] for row in table.rows}


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["evaluate", *map(str, arguments)])
    return stop.value.code


def test_retention_takes_the_most_colorful_photos(labeled):
    report = run("retention", labeled, photos=3, on_error=lambda *_: None)
    assert report.settings == {"photos": 3, "candidates": 12}
    rows = {(row["binning"], row["parameters"]): row for row in report.tables[0].rows}
    chosen = sorted(labeled.glob("*/*.png"), key=ev.colorfulness)[-3:]
    expected = np.mean([ev.color_retention(path).error for path in chosen])
    assert rows["adaptive, default", "R 10, γ 1.5"]["error"] == pytest.approx(expected)
    assert rows["clustered", "R 10, γ 1.5"]["error"] > expected
    assert rows["regular Lab", "8×5×5"]["empty"] > 0.5


def test_the_original_composite_experiments(mixed):
    stages = []
    retrieval, classification, spatial = ev.run_experiments(
        ["retrieval", "classification", "spatial-precision"],
        mixed,
        **TINY,
        sample=4,
        progress=lambda done, total, stage: stages.append(stage) if done == total else None,
    )
    for table in retrieval.tables:
        found = column(table, "mAP")
        assert found["count intersection"] == found["adaptive + partial_emd"] == 1
    assert column(retrieval.tables[2], "mAP")["region search"] == 1
    assert column(classification.tables[2], "k=1")["clustered + jensen"] == 1
    assert column(spatial.tables[2], "k=2")["adaptive + wc (sample)"] == 1
    assert "adaptive + emd (sample)" in column(spatial.tables[0], "k=1")
    # Once for the queries and once among the composites, not a third time.
    assert stages.count("Scale 1/2: adaptive + emd") == 2


def test_blocks_of_scores_make_the_whole_matrix(labeled):
    options = {"queries": 4, "hosts": 5, "on_error": lambda *_: None}
    made = ev.original_composites(labeled, scale=0.5, **options)
    scores = -ch.pairwise_distances(ch.histograms(made), metric="emd")
    table = run("spatial-precision", labeled, **options).tables[1]
    expected = ev.spatial_precision(scores, made.labels, k=4)
    assert column(table, "k=4")["adaptive + emd"] == pytest.approx(expected)


def test_hard_depends_on_the_seed_and_not_on_threads(labeled):
    options = {**TINY, "on_error": lambda *_: None}
    first = run("hard", labeled, seed=1, threads=1, **options)
    assert first == run("hard", labeled, seed=1, threads=2, **options)
    assert first.tables != run("hard", labeled, seed=2, **options).tables


def test_clustering(mixed):
    spread, _, homogeneity = run("clustering", mixed, **TINY).tables
    for table, (low, high) in (homogeneity, (0.9, 1)), (spread, (0.01, 0.6)):
        largest = [row["k=5"] for row in table.rows if row["scale"] == "3/4"]
        assert len(largest) == 3
        assert all(low <= value <= high for value in largest)


def test_clustering_can_use_the_literal_rule(photos):
    default, literal = (
        run("clustering", Path(photos[0]).parent, queries=2, hosts=3, literal=literal)
        .tables[0]
        .rows[:3]
        for literal in (False, True)
    )
    assert default[:2] == literal[:2]
    assert default[2] != literal[2]


def test_plots_keep_colors_share_axes_and_mark_the_baseline(mixed):
    colors = {}
    for report in ev.run_experiments(["clustering", "classification", "hard"], mixed, **TINY):
        limits = {}
        for chart, axes in zip(report.charts, plots.draw(report.charts).axes, strict=True):
            assert limits.setdefault(chart.y, axes.axis()) == axes.axis()
            lines = dict(zip(chart.series, axes.lines, strict=True))
            for name, line in lines.items():
                assert colors.setdefault(name, line.get_color()) == line.get_color()
            bold = lines.pop(chart.baseline).get_linewidth()
            assert all(bold > 2 * line.get_linewidth() for line in lines.values())
    assert len(set(colors.values())) == len(colors) == 10


def test_weighted_thins_a_large_folder(labeled):
    report = run("weighted", labeled, photos=4, on_error=lambda *_: None, seed=1)
    assert (report.settings["photos"], report.settings["classes"]) == (4, 2)


def test_the_command_writes_tables_and_a_plot(labeled, tmp_path, capsys):
    out = tmp_path / "new" / "results"
    assert command("weighted,hard", labeled, "--out", out, "--queries", 2, "--hosts", 2) == 0
    printed = capsys.readouterr()
    assert printed.err.count("Skipped") == printed.err.count("bad.jpg") == 1
    assert (out / "weighted.md").read_text("utf-8") in printed.out
    tables = json.loads((out / "weighted.json").read_text())["tables"]
    assert [len(table["rows"]) for table in tables] == [10, 10, 10, 3]
    assert tables[0]["rows"][0] == {"method": "plain", "mAP": 1, "top 1": 1}
    assert tables[3]["rows"][2] == {"method": "search, expanded", "mAP": 1, "top 1": 1}
    with Image.open(out / "hard.png") as plot:
        assert plot.width > 500


@pytest.mark.parametrize(
    ("experiment", "status", "message"),
    [
        ("retrieval", 1, "at least 120 readable photos are needed"),
        ("retention", 1, "at least 100 readable photos are needed"),
        ("weighted", 1, "needs a subfolder for each class"),
        ("best", 2, "must be one of 'retention'"),
    ],
)
def test_the_command_says_what_is_needed(mixed, tmp_path, capsys, experiment, status, message):
    assert command(experiment, mixed, "--out", tmp_path / "out") == status
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_unusable_output_folder_is_refused(mixed, tmp_path, capsys):
    file = shutil.copy(mixed / "red.png", tmp_path)
    assert command("hard", mixed, "--out", f"{file}/results") == 2
    assert "not a folder that can be written" in capsys.readouterr().err


def test_a_missing_extra_is_said_before_any_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ch.MissingExtraError, match=r"colorhist\[eval\]"):
        ev.run_experiments("hard", "no such folder")
