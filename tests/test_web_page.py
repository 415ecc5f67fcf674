"""The main journeys through the page, in Chromium."""

import base64
import re
import shutil
import sys
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import colorhist as ch
from cli_support import BLUE, RED, stripes
from web_support import CHROMIUM, chromium, serving

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

AWKWARD = "b&'.jpg" if sys.platform == "win32" else '<b>&".jpg'
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory, photos):
    folder = tmp_path_factory.mktemp("library")
    shutil.copytree(photos[0].parent, folder / "photos")
    shutil.copy(folder / "photos" / "chelsea.jpg", folder / AWKWARD)
    stripes(folder / "flat" / "reddish.png", RED, RED, RED, RED, BLUE, height=40)
    stripes(folder / "flat" / "bluish.png", RED, BLUE, BLUE, BLUE, BLUE, height=40)
    (folder / "broken.jpg").write_text("no image")
    with serving(folder, cache=tmp_path_factory.mktemp("cache")) as server:
        server.wait_until_indexed()
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens the page. It may not throw, break its policy, or ask anything of another site."""
    pages, faults = [], []

    def visit(query="", *, at=server, prepare=None, **options):
        pages.append(page := browser.new_page(**options))
        origin = at.url.partition("?")[0]
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        if prepare:
            prepare(page)
        page.goto(at.url + query)
        expect(page.locator("#grid")).to_have_attribute("aria-busy", "false")
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def asked(page):
    return {name: ",".join(values) for name, values in parse_qs(urlsplit(page.url).query).items()}


def expect_first(page, name):
    expect(page.locator(".tile img").first).to_have_attribute("alt", name)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def drag(page, area, start, end):
    box = page.locator(area).bounding_box()
    for (x, y), act in ((start, page.mouse.down), (end, None)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if act:
            act()


def transfer(page, kind, *, text="", file=None):
    """Fires a paste or a drop."""
    page.evaluate(
        """([kind, text, file]) => {
          const data = new DataTransfer();
          if (text) data.setData("text/plain", text);
          const bytes = Uint8Array.from(atob(file ?? ""), (letter) => letter.charCodeAt());
          if (file) data.items.add(new File([bytes], "image"));
          const event = kind === "paste" ? ClipboardEvent : DragEvent;
          dispatchEvent(new event(kind, { clipboardData: data, dataTransfer: data }));
        }""",
        [kind, text, file and base64.b64encode(file.read_bytes()).decode()],
    )


def test_dragging_a_divider_reorders_the_pictures_and_back_undoes_it(visit):
    page = visit("&colors=%23cc0000:80,%23000080:20")
    expect_first(page, "reddish.png")
    drag(page, "#bar", (0.8, 0.5), (0.2, 0.5))
    expect_first(page, "bluish.png")  # before the button is let go
    page.mouse.up()
    expect(page).to_have_url(re.compile("cc0000:20,%23000080:80"))
    boxes = page.locator(".tile").evaluate_all(
        """async ([{ parentNode }]) => {
          while (document.getAnimations().length) await new Promise(requestAnimationFrame);
          return [...parentNode.children].map((tile) => tile.getBoundingClientRect());
        }"""
    )
    assert len(boxes) == 15
    for a, b in pairwise(boxes):  # once they have stopped gliding, none lies on another
        assert b["left"] > a["right"] or b["top"] > a["bottom"]
    page.go_back()
    expect_first(page, "reddish.png")
    page.go_forward()
    page.reload()
    expect(page.get_by_role("slider", name="Between")).to_have_attribute("aria-valuenow", "20")


def test_colors_are_picked_typed_and_pasted(visit):
    page = visit()
    for name in ("Red, #", "Blue, #"):
        press(page, re.compile(f"^{name}"))
    page.get_by_label("Color names or hex values").fill("gold")
    page.keyboard.press("Enter")
    expect(page.locator(".segment")).to_have_text([re.compile(n) for n in ("Red", "Blue", "Gold")])
    page.get_by_label("Hue").fill("120")
    expect(page.locator(".segment").last).to_contain_text(re.compile("green|lime", re.IGNORECASE))
    page.get_by_label("Subject only").check()
    assert asked(page)["subject"] == "true"
    transfer(page, "paste", text="264653 #2a9d8f-e9c46a #f4a261 #e76f51 #ffffff")
    expect(page.locator(".segment")).to_have_count(5)
    assert asked(page)["colors"].startswith("#264653:20,#2a9d8f:20,#e9c46a:20")
    transfer(page, "paste", text="purpel")
    expect(page.locator("#toast")).to_contain_text("did you mean 'purple'")
    labels = page.locator("#swatches button").evaluate_all("all => all.map(one => one.ariaLabel)")
    assert all(re.fullmatch("[A-Z][a-z ]+, #[0-9a-f]{6}", label) for label in labels)


def test_a_late_answer_is_never_drawn(visit):
    page, held = visit(), []
    page.route(re.compile("api/search.*000080"), lambda route: held.append(route))
    with page.expect_request(re.compile("api/search.*000080")):
        transfer(page, "paste", text="#000080:80,#cc0001:20")
    with page.expect_event("requestfailed", lambda request: "000080" in request.url):
        transfer(page, "paste", text="#cc0000:80,#000081:20")
    expect_first(page, "reddish.png")
    held[0].continue_()
    page.wait_for_timeout(200)
    expect_first(page, "reddish.png")


def test_an_image_is_chosen_dropped_or_pasted(visit, photos):
    page, folder = visit(), photos[0].parent
    page.locator("#file").set_input_files(folder / "rocket.jpg")
    expect_first(page, "rocket.jpg")
    transfer(page, "drop", file=folder / "retina.jpg")
    expect_first(page, "retina.jpg")
    transfer(page, "paste", file=folder / "galaxies.jpg")
    expect_first(page, "galaxies.jpg")
    page.go_back()
    expect_first(page, "retina.jpg")
    press(page, "Use its palette")
    expect(page.locator(".segment").first).to_contain_text(ch.palette(folder / "retina.jpg").hex[0])
    transfer(page, "drop", file=folder / "CREDITS.md")
    expect(page.locator("#toast")).to_contain_text("not an image")


def test_a_picture_opens_with_its_palette_its_copies_and_ways_on(visit):
    page = visit("&colors=brown", permissions=["clipboard-read", "clipboard-write"])
    press(page, AWKWARD)
    viewer = page.get_by_role("dialog", name=AWKWARD)
    expect(viewer.locator("#name")).to_have_text(AWKWARD)
    expect(viewer.locator("#name *")).to_have_count(0)
    expect(viewer.locator("#why")).to_contain_text(re.compile(r"Brown\d+% · asked for 100%"))
    expect(viewer.locator("#copies")).to_contain_text("chelsea.jpg")
    press(page, re.compile("^Copy "))
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert (
        page.evaluate("navigator.clipboard.readText()") == viewer.locator("code").first.inner_text()
    )
    viewer.get_by_role("button", name="More like this").click()
    expect_first(page, AWKWARD)
    press(page, "coffee.jpg")
    page.locator("#marks").get_by_role("button", name="Less like this").click()
    expect(page.locator(".example")).to_have_count(2)
    assert set(asked(page)) == {"token", "image", "unlike"}

    press(page, "astronaut.jpg")
    drag(page, "#frame", (0.05, 0.5), (0.55, 0.95))
    page.mouse.up()
    press(page, "Search this region")
    expect_first(page, re.compile("^astronaut"))
    expect(page.locator(".tile .box").first).to_be_visible()
    region = [float(edge) for edge in asked(page)["region"].split(",")]
    assert region == pytest.approx([0.05, 0.5, 0.55, 0.95], abs=0.01)


def test_the_keyboard_reaches_everything(visit):
    page = visit()
    page.locator("#swatches button").first.focus()
    for key in ("ArrowDown", "ArrowDown", "Enter", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("slider", name="Between").press("ArrowRight")
    assert re.fullmatch("#.{6}:55,#.{6}:45", asked(page)["colors"])
    expect(page.locator("#grid")).to_have_attribute("aria-busy", "false")
    names = page.locator(".tile img").evaluate_all("all => all.map(one => one.alt)")
    page.locator("#skip").press("Enter")
    for key in ("ArrowRight", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#name")).to_have_text(names[2])
    page.keyboard.press("Escape")
    expect(page.locator(".tile > button").nth(2)).to_be_focused()
    assert "open" not in asked(page)
    page.keyboard.press("Enter")
    page.locator("#draw").press("Enter")
    for key in ("ArrowLeft", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert asked(page)["region"] == "0.28,0.3,0.68,0.72"


def test_filters_duplicates_and_messages_on_a_phone(visit):
    page = visit(color_scheme="dark", **PHONE)
    press(page, "Filters")
    press(page, "flat 2")
    expect(page.locator(".tile")).to_have_count(2)
    expect(page.get_by_role("button", name="Blue 2")).to_be_visible()
    press(page, "Without blue")
    expect(page.locator("#empty")).to_contain_text("No pictures match")
    press(page, "Filters")
    press(page, "Remove the filters")
    expect(page.locator("#total")).to_have_text("15 pictures")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    press(page, "1 file skipped")
    expect(page.locator("#unread")).to_contain_text("broken.jpg It is not an image")
    page.keyboard.press("Escape")
    press(page, "Duplicates")
    expect(page.locator("#groups li", has_text=AWKWARD)).to_contain_text("chelsea.jpg")

    gray = "getComputedStyle(document.documentElement).backgroundColor"
    assert page.evaluate(gray) == "rgb(23, 23, 23)"
    press(page, "light and dark")
    assert page.evaluate(gray) == "rgb(244, 244, 244)"


def test_pictures_show_during_indexing(visit):
    def in_progress(route):
        progress = {"stage": "refining", "done": 3, "total": 1200}
        route.fulfill(json=route.fetch().json() | {"indexing": progress})

    page = visit(prepare=lambda page: page.route("**/api/status*", in_progress))
    expect(page.get_by_label("Refining the previews: 3 of 1,200")).to_be_visible()
    expect(page.locator(".tile")).to_have_count(15)
    page.unroute_all(behavior="wait")
    expect(page.locator("#progress")).to_be_hidden()


def test_a_long_scroll_keeps_few_elements_and_a_lost_server_is_told(visit, tmp_path):
    count = 1000
    with ch.Index(tmp_path / "index") as index:
        index.add(range(count), [ch.describe(np.zeros((8, 12, 3), np.uint8))] * count)
    with serving("--index", tmp_path / "index", cache=tmp_path) as server:
        page = visit(at=server)
        most = page.evaluate(
            """async (count) => {
              let [most, frames] = [0, 0];
              while (document.querySelector(".tile:last-child").ariaPosInSet < count) {
                if (++frames > 3000) throw new Error("the end never came");
                scrollTo(0, document.body.scrollHeight);
                await new Promise(requestAnimationFrame);
                most = Math.max(most, document.querySelectorAll(".tile").length);
              }
              return most;
            }""",
            count,
        )
        assert 0 < most < 100
    press(page, re.compile("^Red, #"))
    expect(page.get_by_role("alert")).to_contain_text("The server is not answering")
