"""`colorhist serve`, and its API against its own description."""

import os
import socket
import subprocess
import sys
import threading
import webbrowser
from pathlib import Path

import httpx2
import pytest
from fastapi.testclient import TestClient

import colorhist as ch
from cli_support import RED, stripes
from internals import Indexing, Stopped, server
from web_support import serving

pytest_plugins = ["cli_support"]


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in [Path(folder), *Path(folder).rglob("*")]}


def test_it_serves_a_folder_as_its_description_says(album, tmp_path):
    Path(album, "bad.jpg").write_text("no image")
    before = listing(album)
    with serving(album, "--port", 0, cache=tmp_path / "cache", stderr=subprocess.PIPE) as served:
        assert served.url.startswith("http://127.0.0.1:")
        status = served.wait_until_indexed()
        assert (status["name"], status["count"], status["skipped"]) == ("album", 12, 1)
        base = served.url.partition("?")[0]
        with httpx2.Client(base_url=base, trust_env=False) as stranger:
            assert stranger.get("api/search?colors=red").status_code == 401
            hits = stranger.get(f"api/search?colors=red&token={served.token}").json()["hits"]
        assert hits[0]["name"] == "retina.jpg"
        # Real keys, or every request for an image would end at 404.
        Path("schemathesis.toml").write_text(f'[parameters]\n"path.key" = "{hits[0]["key"]}"\n')
        checked = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{base}api/openapi.json"),
                *("--header", f"Authorization: Bearer {served.token}", "--checks", "all"),
                # No schema can say which strings are colors, keys or images.
                *("--exclude-checks", "positive_data_acceptance"),
                *("--phases", "examples,fuzzing", "--max-examples", "15"),
                *("--generation-deterministic", "--no-color"),
            ],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1", "NO_PROXY": "127.0.0.1"},
        )
        assert checked.returncode == 0, checked.stdout + checked.stderr
        served.stop()
        errors = served.process.stderr.read()
    assert "bad.jpg" in errors
    assert "Traceback" not in errors
    assert served.token not in errors
    assert listing(album) == before


@pytest.fixture
def visit(cli, monkeypatch):
    """Runs the command, with a function of a client in place of the server's loop."""

    def run(action, *arguments):
        monkeypatch.setattr(server, "run", lambda app, _: action(TestClient(app)))
        return cli("serve", *arguments)

    return run


def test_listening_elsewhere_warns_and_keeps_the_token(visit, album, monkeypatch):
    asked = []

    class Listener(socket.socket):  # never bound
        def getsockname(self):
            return asked[0][0], 8123

    monkeypatch.setattr(socket, "create_server", lambda to, **_: asked.append(to) or Listener())
    monkeypatch.setenv("COLORHIST_TOKEN", token := "sixteen+or&more letters")

    def action(client):
        def status(host, **parameters):
            return client.get("/api/status", params=parameters, headers={"host": host}).status_code

        assert status("nas.example") == 401
        assert status("nas.example", token=token) == 200
        assert status("other.example", token=token) == 403

    result = visit(
        action, album, "--host", "0.0.0.0", "--allow-host", "nas.example", "--no-browser"
    )
    assert asked == [("0.0.0.0", 0)]
    assert httpx2.URL(result.out.strip()).params["token"] == token
    assert "Other machines can connect" in result.err


def test_it_opens_a_browser_on_a_new_token_each_time(visit, album, monkeypatch):
    opened, done = [], threading.Semaphore(0)
    monkeypatch.setattr(webbrowser, "open", lambda url: (opened.append(url), done.release()))
    results = [visit(lambda _: done.acquire(timeout=30), album) for _ in range(2)]
    assert opened == [result.out.strip() for result in results]
    assert len({httpx2.URL(url).params["token"] for url in opened}) == 2
    assert "Other machines" not in results[0].err


def test_a_folder_inside_an_indexed_one_shows_only_itself(cli, visit, album, monkeypatch):
    stripes(Path(album, "inner", "red.png"), RED)
    cli("index", album)
    monkeypatch.setenv("COLORHIST_TOKEN", token := "x" * 16)
    hits = []
    visit(
        lambda client: hits.extend(client.get(f"/api/search?token={token}").json()["hits"]),
        *(Path(album, "inner"), "--no-browser"),
    )
    assert [hit["name"] for hit in hits] == ["red.png"]


def test_indexing_takes_previews_first_and_can_be_stopped(album):
    stages, index = [], ch.Index()

    class Watched(Indexing):
        def report(self, stage, *counts):
            super().report(stage, *counts)
            stages.append(stage)

    indexing = Watched()
    indexing.run(index, album, 1)
    assert [*dict.fromkeys(stages)] == ["previews", "refining"]
    assert (len(index), indexing.progress) == (12, None)
    indexing.stop()
    with pytest.raises(Stopped):
        indexing.run(index, album, 1)


def test_what_cannot_be_served_is_named(cli, album, monkeypatch):
    assert "no such folder" in cli("serve", "nowhere", status=1).err
    assert "no index at" in cli("serve", "--index", "nowhere", status=1).err
    assert "--host" in cli("serve", album, "--host", "", status=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in cli("serve", album, "--port", port, status=1).err
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "uvicorn", None)
        assert "colorhist[web]" in cli("serve", album, status=1).err
    monkeypatch.setenv("COLORHIST_TOKEN", "short")
    assert "COLORHIST_TOKEN" in cli("serve", album, status=2).err
