"""Takes the README's picture of the page, from the example images. Needs Chromium.

python tools/screenshot.py
"""

import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from web_support import chromium, serving  # noqa: E402

COLORS = "#6b8a2b:55,#f3d41d:25,#1d2a10:20"
DECODED = "Promise.all([...document.querySelectorAll('.tile img')].map((image) => image.decode()))"

with (
    tempfile.TemporaryDirectory() as cache,
    serving(ROOT / "examples", cache=cache) as server,
    chromium() as browser,
):
    server.wait_until_indexed()
    page = browser.new_page(viewport={"width": 1280, "height": 780}, device_scale_factor=1.25)
    page.goto(f"{server.url}&colors={quote(COLORS)}", wait_until="networkidle")
    page.evaluate(DECODED)
    page.screenshot(path=ROOT / "docs" / "images" / "page.jpg", quality=85)
