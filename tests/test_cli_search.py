"""`colorhist search` and `colorhist index`."""

import csv
import os
import shutil
import socket
import sys
import threading
from pathlib import Path

import numpy as np
import platformdirs
import pytest
from PIL import Image

import colorhist as ch
from cli_support import AWKWARD_NAMES, BLUE, GREEN, RED, WHITE, stripes
from internals import parse_amounts, parse_shares, refresh

pytest_plugins = ["cli_support"]


@pytest.fixture
def shop(cli):
    stripes("shop/red.png", RED)
    stripes("shop/door.png", *[WHITE] * 9, RED)
    stripes("shop/deep/flag.png", RED, GREEN)
    stripes("shop/deep/sea.png", BLUE)
    return "shop"


def names(result):
    return [os.path.basename(hit["id"]) for hit in result.json]


def cached():
    return list(Path(os.environ["COLORHIST_CACHE"]).glob("indexes/*"))


def files(folder):
    return {path: path.stat().st_mtime_ns for path in (Path(folder), *Path(folder).rglob("*"))}


@pytest.mark.parametrize("option", ["", "exact", "expand"])
def test_search_by_example_ranks_as_the_library_does(cli, album, option):
    query = os.path.join(album, "coffee.jpg")
    with ch.Index() as index:
        index.update(album)
        hits = index.search(query, k=4, **{option: True} if option else {})
    result = cli("search", query, album, "-k", 4, "--json", *[f"--{option}"] * bool(option))
    assert result.json == [{"id": os.path.relpath(id), "score": score} for id, score in hits]
    assert result.err == ""


def test_text_from_a_piped_query(cli, shop):
    result = cli("search", "-", shop, "--min-score", 0.99, stdin=Path("shop/red.png").read_bytes())
    assert result.rows == [["1.0000", os.path.join("shop", "red.png")]]


def test_conditions_limit_every_kind_of_search(cli, shop):
    def found(*arguments):
        return names(cli("search", *arguments, "--json"))

    assert found("shop/red.png", shop, "--containing", "green") == ["flag.png"]
    assert found("shop/red.png", shop, "--region", "--excluding", "red") == ["sea.png"]
    assert found("--colors", "red", shop, "--containing", "white:50%") == ["door.png"]
    stripes("shop/gray.png", WHITE, (90, 90, 90))
    assert found("shop/red.png", shop, "--monochrome") == ["gray.png"]
    everything = found("shop/red.png", shop, "--no-monochrome")
    assert len(everything) == 4
    assert found("shop/red.png", shop, "--no-monochrome", "--offset", 1, "-k", 2) == everything[1:3]
    cli("index", shop, "--index", "kept")
    assert found("shop/red.png", "--index", "kept", "--containing", "green") == ["flag.png"]


def test_a_color_hit_tells_its_shares(cli, shop):
    [hit] = cli("search", "--colors", "red,green", shop, "-k", 1, "--json").json
    assert hit["shares"] == pytest.approx({"red": 0.5, "green": 0.5}, abs=0.01)


def test_marks_steer_a_search(cli, shop):
    marks = "--like", "shop/deep/sea.png", "--unlike", "shop/deep/flag.png"
    plain, steered = (names(cli("search", "shop/red.png", shop, *m, "--json")) for m in ((), marks))
    assert plain.index("flag.png") < plain.index("sea.png")
    assert steered.index("flag.png") > steered.index("sea.png")


def test_stats_count_images_by_color(cli, shop):
    counts = {name: int(count) for name, count, _ in cli("stats", shop).rows}
    assert [counts[name] for name in ("all", "monochrome", "red", "blue", "pink")] == [
        4,
        0,
        3,
        1,
        0,
    ]
    assert cli("stats", shop, "--containing", "green").rows[0][:2] == ["all", "1"]


def test_stats_give_each_image_a_row_in_which_its_name_stays_text(cli):
    stripes("=1+1/a,b.png", RED, RED, RED, BLUE)
    [row] = csv.DictReader(cli("stats", "=1+1", "--csv").out.splitlines())
    assert row["id"] == os.path.join(".", "=1+1", "a,b.png")
    assert (row["width"], row["height"], row["red"], row["subject"]) == ("40", "20", "0.75", "red")
    [entry] = cli("stats", "=1+1", "--json").json
    assert (entry["blue"], entry["monochrome"]) == (0.25, False)


def test_search_by_mix(cli, shop):
    assert names(cli("search", "--colors", "white:90,#c00:10", shop, "--json"))[0] == "door.png"
    assert names(cli("search", shop, "--colors", "#c00,rgb(0, 159, 60)", "--json"))[0] == "flag.png"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--containing red", "red flag door"),
        ("--containing red:20%", "red flag"),
        ("--containing red --containing green", "flag"),
        ("--containing red --excluding green", "red door"),
        ("--containing red --excluding white:95", "red flag door"),
        ("--excluding red", "sea"),
        ("--containing #00009f", "sea"),
        ("--containing #00009f --tolerance 2", ""),
    ],
)
def test_search_by_contents(cli, shop, arguments, expected):
    result = cli("search", shop, *arguments.split(), "--json")
    assert names(result) == [f"{name}.png" for name in expected.split()]
    assert result.err == ("" if expected else "No image matches.\n")


@pytest.mark.parametrize(
    "text", ["red:5%,tan", "red:5, tan:1", " red : 0.05 ,tan,", "red:.05,tan:1%"]
)
def test_shares_as_typed(text):
    assert parse_shares([text]) == {"red": 0.05, "tan": 0.01}


def test_a_repeated_color_adds_to_the_mix():
    assert parse_amounts(["red:1,navy:2", "red:1"]) == {"red": 2, "navy": 2}


def test_search_by_region_gives_boxes(cli, album):
    scene = Image.open(f"{album}/galaxies.jpg").resize((400, 400))
    scene.paste(Image.open(f"{album}/coffee.jpg").resize((200, 200)), (200, 0))
    os.mkdir("scenes")
    scene.save("scenes/scene.png")
    shutil.copy(f"{album}/rocket.jpg", "scenes")
    arguments = ["search", "--region", f"{album}/coffee.jpg", "scenes"]
    best = cli(*arguments, "--json", "--html", "hits.html").json[0]
    assert os.path.basename(best["id"]) == "scene.png"
    assert np.allclose(best["box"], (0.5, 0, 1, 0.5), atol=0.1)
    assert np.allclose(
        np.array(cli(*arguments).rows[0][2].split(","), float), best["box"], atol=1e-3
    )
    assert Path("hits.html").read_text("utf-8").count('class="box"') == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("shop", "what to find"),
        ("shop/red.png", "where to search"),
        ("shop/red.png shop --colors red", "no QUERY"),
        ("shop --colors red --like shop/red.png", "together"),
        ("shop --containing red --expand", "say what to find"),
        ("shop/red.png shop --subject", "goes with"),
        ("shop/red.png shop --offset -1", "offset"),
        ("shop --colors red --expand", "together"),
        ("shop/red.png shop --region --expand", "together"),
        ("shop/red.png shop --tolerance 3", "goes with"),
        ("shop/red.png shop --min-score nan", "NaN"),
        ("shop --colors reed", "'reed' is not understood"),
        ("shop --colors red:70,navy", "every color"),
        ("shop --colors red:70%,navy:0.3", "not both"),
        ("shop --colors red:0", "all be 0"),
        ("shop --colors red:-1", "needs a number"),
        ("shop --containing red:lots", "needs a number"),
        ("shop --containing red:1", "add a %"),
        ("shop --containing red:0.5,blue:20", "add a %"),
        ("shop --containing red:120%", "over 100%"),
        ("shop --containing #c00 --tolerance -1", "tolerance"),
        ("shop/red.png shop --html shop/red.png", "overwrite the input"),
        ("shop/red.png shop --html shop/door.png", "overwrite an image"),
        ("shop/red.png --index shop --html shop/catalog", "inside the index"),
    ],
)
def test_mistakes_are_named_before_anything_is_indexed(cli, shop, arguments, message):
    assert message in cli("search", *arguments.split(), status=2).err
    assert not cached()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search gone.png shop", "'gone.png': no such file"),
        ("search shop/red.png gone", "'gone': no such folder"),
        ("search shop/red.png shop/red.png", "not a folder"),
        ("search shop/red.png --index gone", "no index at 'gone'"),
        ("search shop/red.png shop --no-refresh", "no index yet"),
        ("index gone --index new", "'gone': no such folder"),
        ("index shop --index shop", "shop"),
        ("index shop --index shop/red.png", "red.png"),
        ("index shop --index new --moved-from old", "nothing from 'old'"),
    ],
)
def test_a_missing_or_wrong_input_fails_and_leaves_no_trace(cli, shop, arguments, message):
    before = files(".")
    assert message in cli(*arguments.split(), status=1).err
    assert files(".") == before
    assert not cached()


def test_unreadable_files_are_named_each_time_and_skipped(cli, shop):
    for number in range(12):
        Path(f"shop/bad{number}.jpg").write_text("no image")
    for _ in range(2):
        result = cli("search", "shop/red.png", shop)
        assert len(result.rows) == 4
        assert result.err.count("Skipped 'shop") == 12
    assert "Skipped 2 more files" in cli("search", "shop/red.png", shop, terminal=True).err


def test_a_folder_without_images_fails(cli):
    os.mkdir("empty")
    result = cli("search", "--colors", "red", "empty", "--json", status=1)
    assert (result.json, result.err) == ([], "Error: 'empty': the folder holds no images\n")


def test_the_cache_is_refreshed_and_the_photos_are_left_alone(cli, shop):
    before = files(shop)
    assert names(cli("search", "--containing", "blue", shop, "--json")) == ["sea.png"]
    assert files(shop) == before
    os.remove("shop/deep/sea.png")
    stripes("shop/sky.png", BLUE)
    assert names(cli("search", "--containing", "blue", shop, "--json", "--no-refresh")) == [
        "sea.png"
    ]
    assert names(cli("search", "--containing", "blue", shop, "--json")) == ["sky.png"]


def test_the_cache_is_the_users_own(cli, shop, monkeypatch, tmp_path):
    monkeypatch.delenv("COLORHIST_CACHE")
    monkeypatch.setattr(platformdirs, "user_cache_dir", lambda name, _: str(tmp_path / name))
    (entry,) = cli("index", shop, "--json").json
    assert Path(entry["index"]).parent == tmp_path / "colorhist" / "indexes"
    assert os.name != "posix" or Path(entry["index"]).parent.stat().st_mode & 0o777 == 0o700


def test_search_works_without_a_cache_folder(cli, shop):
    Path(os.environ["COLORHIST_CACHE"]).touch()
    result = cli("search", "shop/red.png", shop)
    assert len(result.rows) == 4
    assert "without keeping an index" in result.err
    assert "COLORHIST_CACHE" in cli("index", shop, status=1).err


def test_one_index_serves_a_folder_and_those_inside_it(cli, shop):
    assert cli("index", shop).rows[0][:6] == ["4", "0", "0", "0", "0", shop]
    assert names(cli("search", "shop/red.png", "shop/deep", "--json")) == ["flag.png", "sea.png"]
    (entry,) = cli("index", os.path.abspath(shop), "--json").json
    assert (entry["added"], entry["unchanged"], entry["failed"]) == (0, 4, {})
    assert len(cached()) == 1


def test_a_named_index_is_searched_without_its_folder(cli, shop):
    stripes("more/sky.png", BLUE)
    assert len(cli("index", shop, "gone", "more", "--index", "all", status=1).rows) == 2
    shutil.rmtree(shop)
    blue = ["search", "--containing", "blue", "--index", "all", "--json"]
    assert [hit["id"] for hit in cli(*blue, "--html", "hits.html").json] == [
        os.path.abspath(path) for path in ("more/sky.png", "shop/deep/sea.png")
    ]
    page = Path("hits.html").read_text("utf-8")
    assert (page.count("<figure"), page.count("<img")) == (2, 1)
    assert names(cli(*blue, shop)) == ["sea.png"]
    assert "nothing under 'other'" in cli(*blue, "other", status=1).err
    assert not cached()


def test_an_index_made_in_python_may_have_any_ids(cli):
    with ch.Index("own") as index:
        index.add([7, "sku\0"], [stripes("a.png", RED), stripes("b.png", BLUE)])
    result = cli("search", "a.png", "--index", "own", "--json", "--html", "hits.html")
    assert [hit["id"] for hit in result.json] == [7, "sku\0"]


@pytest.mark.parametrize("where", [[], ["--index", "own"]])
def test_a_moved_folder_keeps_its_index(cli, shop, where):
    cli("index", shop, *where)
    os.rename(shop, "store")
    (entry,) = cli("index", "store", "--moved-from", shop, *where, "--json").json
    assert (entry["added"], entry["unchanged"]) == (0, 4)
    assert len(cli("search", "store/red.png", "store", "--no-refresh", *where).rows) == 4


@pytest.mark.parametrize("where", [[], ["--index", "own"]])
def test_a_missing_folder_keeps_its_entries_until_forgotten(cli, shop, where):
    search = ["search", "shop/red.png", shop, "--no-refresh", "--json", *where]
    cli("index", shop, *where)
    shutil.rmtree("shop/deep")
    cli("index", "shop/deep", *where, status=1)
    assert len(cli(*search).json) == 4
    (entry,) = cli("index", "shop/deep", "--forget", "--json", *where).json
    assert entry["removed"] == 2
    assert names(cli(*search)) == ["red.png", "door.png"]
    assert "nothing under it" in cli("index", "shop/deep", "--forget", *where, status=1).err


def test_awkward_names_come_back_exactly(cli):
    paths = [stripes(os.path.join("odd", name), RED) for name in AWKWARD_NAMES]
    result = cli("search", paths[-1], "odd", "--json", "--html", "hits.html")
    assert sorted(hit["id"] for hit in result.json) == sorted(paths)
    assert Path("hits.html").read_text("utf-8").count("<img") == len(paths) + 1
    assert len(cli("search", paths[-1], "odd").rows) == len(paths)


def test_search_waits_for_another_writer(cli, shop, monkeypatch):
    cli("index", "shop/deep")
    writing, waited = threading.Event(), threading.Event()
    monkeypatch.setattr(refresh, "PATIENCE", 0.01)
    monkeypatch.setattr(refresh.terminal, "note", lambda _: waited.set())

    def write():
        with ch.Index(cached()[0]) as index:
            index.update("shop/deep", progress=lambda *_: (writing.set(), waited.wait(30)))

    writer = threading.Thread(target=write)
    writer.start()
    assert writing.wait(30)
    assert len(cli("search", "shop/red.png", "shop/deep").rows) == 2
    assert waited.is_set()
    writer.join()


def test_hits_draw_themselves(cli, shop):
    with ch.Index() as index:
        index.update(shop)
        index.add([7], ["shop/red.png"])
        hits = index.search("shop/red.png")
        none = index.search_containing("pink")
    assert (hits._repr_html_().count("<figure"), hits._repr_html_().count("<img")) == (5, 4)
    assert "red.png" in hits[0]._repr_html_()
    assert hits[:2]._repr_html_().count("<figure") == 2
    assert "no hits" in none._repr_html_()


def test_indexing_on_a_cluster_gives_the_local_result(cli, album):
    distributed = pytest.importorskip("distributed")
    quiet = {"dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **quiet,
    ) as cluster:
        cli("index", album, "--index", "remote", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    query = f"{album}/rocket.jpg"
    remote = cli("search", query, album, "--index", "remote", "--json")
    assert remote.json == cli("search", query, album, "--json").json


def test_a_scheduler_that_is_not_there(cli, shop):
    pytest.importorskip("distributed")
    dask = pytest.importorskip("dask")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert address in cli("index", shop, "--scheduler", address, status=1).err


def test_a_scheduler_needs_the_extra(cli, shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "colorhist[dask]" in cli("index", shop, "--scheduler", "unused", status=1).err
    assert "needs an address" in cli("index", shop, "--scheduler", "", status=2).err
