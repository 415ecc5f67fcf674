"""The API gives what the index gives, to those who may ask, and nothing else."""

import base64
import io
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from PIL import Image

import colorhist as ch
from cli_support import AWKWARD_NAMES, BLUE, GREEN, RED, stripes
from colorhist.web import app
from internals import Thumbnails, printable, uploads

TOKEN = "a-token-for-the-tests"


def key_of(path):
    return base64.urlsafe_b64encode(os.fsencode(path)).decode().rstrip("=")


def client_of(index, **options):
    return TestClient(app(index, **options), "http://localhost")


def pixels(response):
    assert response.status_code == 200, response.text
    return Image.open(io.BytesIO(response.content))


@pytest.fixture(scope="module")
def root(tmp_path_factory, photos):
    root = tmp_path_factory.mktemp("library").resolve()
    shutil.copytree(photos[0].parent, root / "photos")
    stripes(root / "flat" / "red.png", RED, RED, BLUE)
    stripes(root / "flat" / "deep" / "green.png", GREEN)
    Image.open(photos[0]).convert("L").save(root / "gray.jpg")
    return root


@pytest.fixture(scope="module")
def index(root):
    with ch.Index() as index:
        index.update(root)
        yield index


@pytest.fixture(scope="module")
def client(index):
    with client_of(index) as client:
        yield client


def search(client, **parameters):
    response = client.get("/api/search", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()["hits"]


def scored(hits):
    return [(hit["id"], hit["score"]) for hit in hits]


def test_repeated_colors_add_up(client):
    for name in "colors", "containing", "exclude":
        both = search(client, **{name: ["red", "blue"]})
        assert both == search(client, **{name: "red,blue"}) != search(client, **{name: "blue"})
    assert len(client.get("/api/colors?colors=red&colors=blue").json()) == 2


def test_a_read_only_index_of_format_1_is_shown(tmp_path):
    path = shutil.copytree(Path(__file__).parent / "fixtures/release-1/index", tmp_path / "index")
    with ch.Index(path, read_only=True) as index, client_of(index) as client:
        keys = {hit["id"]: hit["key"] for hit in search(client)}
        assert len(keys) == len(index)
        for id, key in keys.items():
            assert search(client, image=key)[0]["id"] == id
        assert client.get(f"/api/images/{keys[42]}").json()["has_pixels"] is False
        assert client.post("/api/thumbnails", json=[*keys.values()]).json() == {}


def test_each_kind_of_search_gives_the_hits_of_the_index(client, index, root):
    cup, cat, rocket = (root / "photos" / f"{n}.jpg" for n in ("coffee", "chelsea", "rocket"))
    for parameters, expected in [
        ({"colors": "navy:70,gold:30"}, index.search_colors({"navy": 70, "gold": 30}, k=60)),
        ({"colors": "red", "subject": True}, index.search_colors(["red"], subject=True, k=60)),
        (
            {"colors": "brown", "exclude": "red:5%", "k": 3, "offset": 2},
            index.search_colors(["brown"], exclude={"red": 0.05}, k=3, offset=2),
        ),
        ({"containing": "blue", "subject": True}, index.search_containing("blue", subject=True)),
        ({"containing": "red:5%"}, index.search_containing({"red": 0.05}, k=60)),
        ({"image": key_of(cup), "min_score": 0.3}, index.search(index[cup], min_score=0.3, k=60)),
        (
            {"image": key_of(cup), "like": key_of(cat), "unlike": key_of(rocket)},
            index.search(index[cup], like=[index[cat]], unlike=[index[rocket]], k=60),
        ),
        ({"image": key_of(cup), "copies": True}, index.search_copies(index[cup], k=60)),
        ({"image": key_of(cat), "region": "0,0,1,1"}, index.search_region(index[cat], k=60)),
    ]:
        hits = search(client, **parameters)
        assert expected
        assert scored(hits) == expected, parameters
        assert [hit.get("shares") for hit in hits] == [hit.shares for hit in expected]


def test_pages_without_a_query_are_sorted_by_color(client, index):
    ids, offset = [], 0
    while offset is not None:
        page = client.get("/api/search", params={"k": 4, "offset": offset}).json()
        ids, offset = ids + [hit["id"] for hit in page["hits"]], page["next"]
        assert all((h["width"], h["height"]) == index[h["id"]].size for h in page["hits"])
    assert ids == index.sorted_by_color()


def test_a_region_is_found_where_it_was_cut(client, root):
    key, box = key_of(root / "photos" / "astronaut.jpg"), (0.0, 0.5, 0.5, 1.0)
    hits = search(client, image=key, region=",".join(map(str, box)), k=2)
    assert next(hit["box"] for hit in hits if hit["key"] == key) == pytest.approx(box, abs=0.15)


def test_an_upload_serves_as_an_example_and_gives_its_palette(client, index, photos):
    data, expected = photos[2].read_bytes(), index.search(ch.describe(photos[2]), k=60)
    sent = client.post("/api/images", content=data).json()
    assert {color["hex"] for color in sent["palette"]} == set(ch.palette(data).hex)
    assert scored(search(client, image=sent["key"])) == expected
    assert scored(client.post("/api/search", content=data).json()["hits"]) == expected
    assert pixels(client.get(f"/api/images/{sent['key']}/thumbnail")).format == "JPEG"


def test_facets_count_and_lead_down_the_folders(client, index, root):
    top = client.get("/api/facets").json()
    assert (top["total"], top["colors"]) == (len(index), index.facets())
    assert top["monochrome"] == index.count(monochrome=True) == len(index) - top["color"] > 0
    assert [(one["name"], one["count"]) for one in top["folders"]] == [("flat", 2), ("photos", 12)]
    flat = top["folders"][0]["key"]
    below = client.get("/api/facets", params={"folder": flat, "containing": "green"}).json()
    assert (below["total"], below["trail"]) == (1, [{"key": flat, "name": "flat"}])
    assert [one["name"] for one in below["folders"]] == ["deep"]
    assert {hit["name"] for hit in search(client, folder=flat)} == {"red.png", "green.png"}


def test_duplicates_come_in_pages(client, index):
    groups = index.duplicates().groups
    first = client.get("/api/duplicates?k=1").json()
    rest = client.get("/api/duplicates?offset=1").json()
    assert (first["total"], rest["next"]) == (len(groups), None)
    assert [[one["id"] for one in group] for group in first["groups"] + rest["groups"]] == groups


def test_colors_are_read_as_on_the_command_line(client):
    named = client.get("/api/colors", params={"colors": "navy:3,rgb(204, 0, 0):1"}).json()
    assert [(one["name"], one["share"]) for one in named] == [("navy", 0.75), ("red", 0.25)]
    assert named[1]["hex"] == "#cc0000"


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ("colors=purpel", 422, "did you mean 'purple'"),
        ("k=501", 422, "k: "),
        ("offset=-1", 422, "offset: "),
        ("min_score=nan", 422, "min_score: "),
        ("colors=red&copies=true", 422, "only one of"),
        ("like=KEY", 422, "need an image"),
        ("image=KEY&region=0,0,2,1", 422, "region must be"),
        ("image=KEY&region=nan,0,1,1", 422, "region must be"),
        ("image=KEY" + "&like=KEY" * 21, 422, "like: "),
        ("image=%C3%A9", 404, "not in the library"),
        ("image=~gone", 404, "choose it again"),
        ("folder=KEY", 404, "not in the library"),
    ],
)
def test_a_bad_request_is_told_why(client, root, query, status, words):
    response = client.get("/api/search?" + query.replace("KEY", key_of(root / "gray.jpg")))
    assert response.status_code == status
    assert words in response.json()["detail"]


def test_uploads_are_limited(client, monkeypatch):
    def png(side, shade=0):
        Image.new("L", (side, side), shade).save(file := io.BytesIO(), "png")
        return file.getvalue()

    def send(content):
        return client.post("/api/images", content=content)

    monkeypatch.setattr(uploads, "MOST_BYTES", 1000)
    monkeypatch.setattr(uploads, "MOST_PIXELS", 100)
    assert send(bytes(1001)).status_code == send(iter([bytes(600)] * 2)).status_code == 413
    assert "megapixels" in send(png(11)).json()["detail"]
    assert "not an image" in send(b"some text").json()["detail"]
    keys = [send(png(4, shade)).json()["key"] for shade in range(uploads.MOST_KEPT + 1)]
    assert [client.get(f"/api/images/{key}").status_code for key in keys[:2]] == [404, 200]


def test_any_id_comes_back_as_it_is(tmp_path):
    paths = [stripes(tmp_path.resolve() / name, RED) for name in AWKWARD_NAMES if "." in name]
    index, added = ch.Index(), [47, "47", -(2**63), "\ud800", "a/../b", ""]
    index.update(tmp_path)
    index.add(added, [np.full((8, 8, 3), BLUE, np.uint8)] * len(added))
    client = client_of(index)
    hits = search(client)
    assert {hit["id"] for hit in hits} == {*paths, *added}
    for hit in hits:
        assert hit["name"] == printable(hit["name"])
        assert client.get(f"/api/images/{hit['key']}").json()["id"] == hit["id"]
        assert client.get("/api/search", params={"folder": hit["key"]}).status_code == 404
        shown = pixels(client.get(f"/api/images/{hit['key']}/thumbnail")).getpixel((2, 2))
        assert shown == pytest.approx(RED if hit["id"] in paths else BLUE, abs=12)


def test_only_files_that_update_indexed_are_read(tmp_path):
    tmp_path = tmp_path.resolve()
    shown, beside, private = (
        stripes(tmp_path / name, RED) for name in ("a/b/shown.png", "a/beside.png", "private.png")
    )
    index = ch.Index()
    index.update(tmp_path / "a")
    later = stripes(tmp_path / "a" / "b" / "later.png", RED)
    index.add([private], [np.full((8, 8, 3), BLUE, np.uint8)])

    whole = client_of(index)
    picture = pixels(whole.get(f"/api/images/{key_of(private)}/thumbnail?size=large"))
    assert picture.getpixel((2, 2)) == pytest.approx(BLUE, abs=12)
    assert whole.get(f"/api/images/{key_of(private)}").json()["palette"][0]["name"] == "navy"
    assert whole.get(f"/api/search?image={key_of(private)}&region=0,0,.5,.5").status_code == 422

    part = client_of(index, folder=tmp_path / "a" / "b")
    assert [hit["id"] for hit in search(part)] == [shown]
    assert part.get("/api/status").json()["count"] == 1
    assert part.get("/api/duplicates").json()["groups"] == []
    for path in (beside, private, later, tmp_path / "a" / "b" / ".." / "beside.png"):
        assert part.get(f"/api/images/{key_of(path)}/thumbnail").status_code == 404
    assert (
        part.get(f"/api/search?folder={key_of(os.path.join(tmp_path, 'a', ''))}").status_code == 404
    )
    assert part.get("/static/..%2Fapi.py").status_code == 404


def test_a_picture_is_encoded_anew_and_follows_its_file(tmp_path):
    folder, cache = tmp_path.resolve() / "photos", tmp_path / "cache"
    path = stripes(folder / "a.png", RED)
    with open(path, "ab") as file:
        file.write(b"a private note")
    stripes(folder / "clear.png", (*RED, 255), (0, 0, 0, 0))
    (folder / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>alert(1)</script>'
        '<rect width="9" height="9" fill="#009f3c"/></svg>'
    )
    index = ch.Index()
    index.update(folder)
    client = client_of(index, thumbnails=cache)

    def thumbnail(name):
        return client.get(f"/api/images/{key_of(folder / name)}/thumbnail")

    assert b"private" not in thumbnail("a.png").content
    assert pixels(thumbnail("logo.svg")).getpixel((2, 2)) == pytest.approx(GREEN, abs=5)
    assert thumbnail("logo.svg").headers["content-type"] == "image/jpeg"
    assert pixels(thumbnail("clear.png")).getpixel((18, 2))[3] == 0
    assert len(os.listdir(cache)) == len(os.listdir(folder)) == 3
    if os.name == "posix":
        assert not any(stat.S_IMODE(p.stat().st_mode) & 0o77 for p in [cache, *cache.iterdir()])
    keys = [key_of(path), key_of(folder / "other.png")]
    url = "data:image/jpeg;base64," + base64.b64encode(thumbnail("a.png").content).decode()
    assert client.post("/api/thumbnails", json=keys).json() == {keys[0]: url}
    assert client.post("/api/thumbnails", json=keys * 51).status_code == 422
    stripes(path, BLUE, BLUE)
    assert client.post("/api/thumbnails", json=keys).json() == {}
    assert pixels(thumbnail("a.png")).getpixel((2, 2)) == pytest.approx(BLUE, abs=5)
    os.remove(path)
    assert thumbnail("a.png").status_code == 404


def test_the_cache_of_thumbnails_keeps_within_its_limit(tmp_path):
    (tmp_path / "other.txt").write_text("not ours")
    cache = Thumbnails(tmp_path, limit=10_000)
    for number in range(100):
        cache.put(number, bytes([number]) * 400)
        assert sum(path.stat().st_size for path in tmp_path.glob("*.thumbnail")) <= 10_000
    assert (cache.get(0), cache.get(99)) == (None, bytes([99]) * 400)
    assert (tmp_path / "other.txt").exists()


def test_every_route_needs_the_token(index):
    client = client_of(index, token=TOKEN)
    paths = client.get(f"/api/openapi.json?token={TOKEN}").json()["paths"]
    for path, methods in {**paths, "/": ["get"], "/api/openapi.json": ["get"]}.items():
        for method in methods:
            for query in ("", "?token=", "?token=%C3%A9", f"?token={TOKEN[:-1]}"):
                assert client.request(method, path + query).status_code == 401
    assert client.get("/api/status", headers={"authorization": f"Bearer {TOKEN}"}).is_success
    page = client.get(f"/?token={TOKEN}")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert not page.cookies


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "127.0.0.1:8000", "origin": "http://127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "Photos.example", "origin": "https://photos.example"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example:80"}, 403),
        ({"host": ""}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://localhost:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_other_hosts_and_origins_are_refused(index, headers, status):
    client = client_of(index, hosts=["photos.example"])
    assert client.get("/api/status", headers=headers).status_code == status


def test_the_app_can_be_mounted(index):
    site = FastAPI()
    site.mount("/static/colors", app(index, token=TOKEN))
    client = TestClient(site)
    assert client.get(f"/static/colors/api/search?colors=red&token={TOKEN}").json()["hits"]
    assert client.get("/static/colors/api/search?colors=red").status_code == 401
    assert "javascript" in client.get("/static/colors/static/main.js").headers["content-type"]


def test_the_missing_extra_is_named():
    program = "import sys, colorhist; sys.modules['fastapi'] = None; colorhist.web.app"
    failed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "pip install 'colorhist[web]'" in failed.stderr
