"""Measures `colorhist serve` over loopback. `slider` and `scroll` need Chromium.

python bench/web.py [overhead] [slider] [scroll] [load] [--count N] [--index PATH]
"""

import argparse
import http.client
import itertools
import json
import os
import shutil
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from harness import duration, photos, print_table  # isort: skip

import httpx2
import psutil

import collection
import colorhist as ch
from web_support import Server, chromium, serving

FILES, CLIENTS, SECONDS = 100_000, 16, 60
CACHE = collection.CACHE / "web-cache"
MIXES = [{"navy": 70, "gold": 30}, {"red": 1}, {"#2a9d8f": 40, "#e9c46a": 35, "#264653": 25}]

# From the slider's event until the frame after the first 60 pictures are decoded.
MOVE_SLIDER = """async (hue) => {
  const [slider, grid] = ["hue", "grid"].map((id) => document.getElementById(id));
  const before = new Set(grid.querySelectorAll("img"));
  const answered = new Promise((resolve) =>
    new MutationObserver(() => grid.ariaBusy === "false" && resolve())
      .observe(grid, { attributeFilter: ["aria-busy"] }));
  const start = performance.now();
  slider.value = hue;
  slider.dispatchEvent(new Event("input"));
  await answered;
  const images = [...grid.querySelectorAll("img")].slice(0, 60);
  const loaded = (image) => new Promise((resolve) =>
    image.naturalWidth ? resolve() : image.addEventListener("load", resolve));
  await Promise.all(images.map((image) => loaded(image).then(() => image.decode())));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return [(performance.now() - start) / 1000, images.filter((image) => !before.has(image)).length];
}"""
SCROLL = """async (goal) => {
  let [reached, elements] = [0, 0];
  while (reached < goal) {
    scrollBy(0, 5000);
    await new Promise(requestAnimationFrame);
    reached = Number(document.querySelector(".tile:last-child").ariaPosInSet);
    elements = Math.max(elements, document.querySelectorAll("*").length);
  }
  return [reached, elements];
}"""


def folder() -> Path:
    """FILES files, which are hard links to copies of the 1,300 photos."""
    root = collection.CACHE / "web-files"
    originals = photos("wang") + photos("bsds")
    paths = [root / f"{n // len(originals):02}" / f"{n}.jpg" for n in range(FILES)]
    if not paths[-1].exists():
        shutil.rmtree(root, ignore_errors=True)
        for n, path in enumerate(paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            if n < len(originals):
                shutil.copy(originals[n], path)
            else:
                os.link(paths[n % len(originals)], path)
    return root


def indexed_folder() -> Path:
    """An index of those files."""
    with ch.Index(path := collection.CACHE / "web-index") as index:
        if len(index) < FILES:
            index.update(folder())
    return path


def typed(mix: dict[str, int]) -> str:
    return ",".join(f"{color}:{amount}" for color, amount in mix.items())


def overhead(path: Path) -> None:
    """Medians of the same queries, in turns, in this process and through HTTP."""
    with ch.Index(path, read_only=True) as index, serving("--index", path, cache=CACHE) as server:
        connection = http.client.HTTPConnection(urlsplit(server.url).netloc)

        def get(**parameters: object) -> list[dict]:
            connection.request("GET", f"/api/search?{urlencode(parameters)}&token={server.token}")
            return json.load(connection.getresponse())["hits"]

        examples = [get(k=1, offset=n * len(index) // 30)[0] for n in range(3)]
        kinds = {
            "Colors": [(partial(index.search_colors, m), {"colors": typed(m)}) for m in MIXES],
            "Example": [
                (partial(index.search, index[hit["id"]]), {"image": hit["key"]}) for hit in examples
            ],
        }

        def row(kind: str, k: int) -> tuple[object, ...]:
            times = []
            for call, parameters in kinds[kind] * 25:
                start = time.perf_counter()
                found = call(k=k)
                middle = time.perf_counter()
                served = get(**parameters, k=k)
                times.append((middle - start, time.perf_counter() - middle))
                assert [hit["id"] for hit in served] == [hit.id for hit in found]
            columns = *zip(*times, strict=True), [far - near for near, far in times]
            return kind, k, *(duration(statistics.median(column)) for column in columns)

        print_table(
            (f"Query on {len(index):,} images", "k", "Python", "HTTP", "More"),
            itertools.starmap(row, itertools.product(kinds, (10, 60))),
        )


def slider() -> None:
    """Jumps of the hue slider, in a window tall enough for 60 pictures of about 384×256."""
    hues = range(10, 360, 50)
    with serving("--index", indexed_folder(), cache=CACHE) as server, chromium() as browser:

        def visit():
            page = browser.new_page(viewport={"width": 1280, "height": 1600})
            page.goto(server.url)
            page.wait_for_selector(".tile .loaded")
            return page

        def row(name: str, page) -> tuple[object, ...]:
            moves = []
            for hue in hues:
                page.wait_for_timeout(500)
                moves.append(page.evaluate(MOVE_SLIDER, hue))
            times, fresh = zip(*moves, strict=True)
            return name, duration(statistics.median(times)), duration(max(times)), min(fresh)

        first = visit()
        row("", first)  # fills the server's cache
        first.close()
        page = visit()
        print_table(
            (f"Slider to 60 pictures of {FILES:,}", "Median", "Slowest", "New pictures, at least"),
            (row(f"Thumbnails cached by {who}", page) for who in ("the server", "the page too")),
        )


def scroll() -> None:
    """The most elements that the page has had, further and further down."""
    with serving("--index", indexed_folder(), cache=CACHE) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.url)
        page.wait_for_selector(".tile")
        rows = (page.evaluate(SCROLL, goal) for goal in (1000, 5000, 10_000))
        print_table(("Results scrolled past", "Most elements"), rows)


def client(server: Server, number: int, until: float) -> Counter[object]:
    """Asks as a page does, and counts the statuses."""
    statuses: Counter[object] = Counter()
    with server.client() as session:

        def get(path: str, **parameters: object) -> httpx2.Response | None:
            try:
                response = session.get(f"api/{path}", params=parameters)
            except httpx2.HTTPError as error:
                statuses[type(error).__name__] += 1
                return None
            statuses[response.status_code] += 1
            return response if response.is_success else None

        for turn in itertools.count(number):
            if time.monotonic() > until:
                break
            found = get("search", colors=typed(MIXES[turn % len(MIXES)]), offset=turn % 50 * 60)
            get("facets", containing="blue")
            get("status")
            for hit in found.json()["hits"][:1] if found else []:
                get("search", image=hit["key"])
                get(f"images/{hit['key']}/thumbnail")
                get(f"images/{hit['key']}")
    return statuses


def load() -> None:
    """Clients that never pause, while the server indexes the files from scratch."""
    with (
        tempfile.TemporaryDirectory() as cache,
        serving(folder(), cache=cache) as server,
        server.client() as session,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        process, start = psutil.Process(server.process.pid), time.monotonic()
        clients = [pool.submit(client, server, n, start + SECONDS) for n in range(CLIENTS)]

        def row(second: int) -> tuple[object, ...]:
            time.sleep(max(start + second - time.monotonic(), 0))
            status, memory = session.get("api/status").json(), process.memory_info()
            own = (memory.rss - getattr(memory, "shared", 0)) >> 20  # less the mapped index
            return second, status["count"], bool(status["indexing"]), f"{own} MB"

        print_table(
            ("Second", "Images", "Updating", "Memory"), map(row, range(10, SECONDS + 1, 10))
        )
        print("\nAnswers by status:", dict(sum((one.result() for one in clients), Counter())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["overhead", "slider", "scroll", "load"])
    parser.add_argument("--count", type=int, default=1_000_000, help="images for `overhead`")
    parser.add_argument("--index", type=Path, help="another index for `overhead`")
    given = parser.parse_args()
    jobs = {
        "overhead": lambda: overhead(given.index or collection.index(given.count)),
        "slider": slider,
        "scroll": scroll,
        "load": load,
    }
    for name in given.jobs:
        jobs[name]()
