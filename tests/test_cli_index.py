"""The cached index looks after itself, and `colorhist index` repairs others."""

import errno
import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import colorhist as ch
from index_support import described, fill, flip, posix_only, segments, watch_decoding
from internals import wrap_descriptor

pytest_plugins = ["cli_support"]

RELEASED = Path(__file__).parent / "fixtures" / "release-1" / "index"
SEARCH = ["search", "shop/0001.bmp", "shop", "--json"]


@pytest.fixture
def cached(cli):
    fill("shop", range(4))
    return Path(cli("index", "shop", "--json").json[0]["index"])


def overwrite_all(place):
    for file in place.iterdir():
        file.unlink()
        file.write_bytes(b"damaged" * 100)


LOSSES = {
    "segment": lambda place: segments(place)[0].unlink(),
    "catalog": lambda place: (place / "catalog.sqlite").unlink(),
    "lock": lambda place: (place / "writer.lock").unlink(),
    "every file": lambda place: [file.unlink() for file in place.iterdir()],
    "a byte": lambda place: flip(segments(place)[0], 3000),
    "every byte": overwrite_all,
}


@pytest.mark.parametrize("first", [SEARCH, ["index", "shop"]])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_cache_rebuilds_itself(cli, cached, loss, first):
    hits = cli(*SEARCH).json
    LOSSES[loss](cached)
    cli(*first)
    result = cli(*SEARCH, "--no-refresh")
    assert (result.json, result.err) == (hits, "")


def test_damage_that_only_a_search_finds_is_repaired_too(cli, cached, monkeypatch):
    hits = cli(*SEARCH).json
    monkeypatch.setattr("colorhist.index.storage.store._VERIFIED_ON_LOAD", 0)
    for offset in range(1024, segments(cached)[0].stat().st_size // 1028 * 1024, 1024):
        flip(segments(cached)[0], offset)
    assert "has been repaired" in cli(*SEARCH, status=1).err
    assert cli(*SEARCH).json == hits


def test_a_full_cache_disk_still_gives_hits(cli, cached, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    [new] = fill(Path("shop").absolute(), [9])
    monkeypatch.setattr("os.fsync", full)
    decoded = watch_decoding(monkeypatch)
    result = cli(*SEARCH)
    assert (len(result.json), set(decoded)) == (5, {new})
    assert "No space left" in result.err


@posix_only
def test_the_first_releases_cache_is_found(cli, photos):
    with closing(sqlite3.connect(f"file:{RELEASED}/catalog.sqlite?immutable=1", uri=True)) as old:
        [(settings,)] = old.execute("SELECT value FROM meta WHERE name = 'descriptor'")
    key = hashlib.sha256(json.dumps(["/photos", json.loads(settings)], sort_keys=True).encode())
    place = Path(os.environ["COLORHIST_CACHE"], "indexes", f"photos-{key.hexdigest()[:16]}")
    shutil.copytree(RELEASED, place)
    hits = cli("search", photos[0], "/photos", "--no-refresh", "--json").json
    assert hits[0]["id"] == "/photos/astronaut.jpg"


def test_a_named_index_is_repaired_only_when_asked(cli):
    expected = fill(Path("shop").absolute(), range(4))
    cli("index", "shop", "--index", "own")
    segments("own")[0].unlink()
    assert "--repair" in cli("index", "shop", "--index", "own", status=1).err
    shutil.copytree("own", "copy")
    result = cli("index", "--repair", "--index", "copy", "--json")
    assert result.json[0]["lost"] == list(expected)
    assert result.err.count("Lost ") == 4
    assert cli("index", "shop", "--repair", "--index", "own").rows[0][0] == "4"
    cli("index", "--repair", status=2)


def test_forgetting_a_folder_forgets_its_bad_files(cli, monkeypatch):
    def fail(path):
        raise ch.ImageError("a decoder's mistake")

    fill("shop", [0])
    with monkeypatch.context() as patch:
        watch_decoding(patch, before=fail)
        cli("index", "shop", status=1)
    cli("index", "shop", "--forget")
    assert cli("index", "shop").rows[0][0] == "1"


def test_a_missing_extra_takes_one_line_without_an_index_too(cli, monkeypatch):
    def palette(image, **options):
        if "phone" in image:
            raise ch.MissingExtraError.for_extra("HEIC", "heif")
        return ch.Histogram.from_colors(["red"])

    fill("shop", [0])
    fill("shop/phone", range(3))
    monkeypatch.setattr(ch, "palette", palette)
    [line] = cli("palette", "shop").err.splitlines()
    assert line.startswith("Skipped 3 files in 'shop'")
    assert "colorhist[heif]" in line


def test_a_missing_extra_takes_one_line(cli, cached, monkeypatch):
    def fail(path):
        raise ch.MissingExtraError.for_extra("HEIC", "heif")

    fill("shop/phone", range(10, 13))
    with monkeypatch.context() as patch:
        watch_decoding(patch, before=fail)
        for command in (SEARCH, ["index", "shop"]):
            [line] = cli(*command).err.splitlines()
            assert line.startswith("Skipped 3 files")
            assert line.endswith("pip install 'colorhist[heif]'")
    assert cli("index", "shop").rows[0][0] == "3"


def test_previews_are_refined_by_index_and_not_by_search(cli, monkeypatch):
    def describe(path, previews):
        calls.append(previews)
        return wrap_descriptor(described(0)._described.with_facts(32, 24, previews))

    calls = []
    monkeypatch.setattr("colorhist.index.sync.worker.describe_file", describe)
    fill("shop", [0, 1])
    cli("index", "shop", "--previews")
    fill("shop", [2])
    cli(*SEARCH)
    assert calls == [True, True, False]
    assert cli("index", "shop").rows[0][:2] == ["0", "2"]
