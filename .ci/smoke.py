"""Checks an installed colorhist: its command searches and makes a palette, on the SIMD path."""

import json
import os
import platform
import subprocess
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

from PIL import Image

import colorhist as ch

CHECKOUT = Path(__file__).resolve().parents[1]
PHOTOS = CHECKOUT / "examples" / "photos"


def command(folder, *arguments):
    program = Path(sysconfig.get_path("scripts"), "colorhist")
    environment = os.environ | {"COLORHIST_CACHE": str(folder / "cache")}
    output = subprocess.check_output([program, *arguments, "--json"], cwd=folder, env=environment)
    return json.loads(output)


def check_package():
    assert not Path(ch.__file__).resolve().is_relative_to(CHECKOUT / "python"), ch.__file__
    assert ch.__version__ == metadata.version("colorhist")
    files = {file.as_posix() for file in metadata.files("colorhist")}
    assert {"colorhist/py.typed", "colorhist/_core.pyi", "colorhist/web/page/index.html"} <= files
    assert not [file for file in files if file.endswith((".hpp", ".a", ".lib", ".cmake"))], files


def check_simd():
    assert ch.simd_level() == ch.simd_levels()[-1]
    # Arm's baseline is NEON. Any x86-64 machine that builds wheels is taken to have AVX2.
    if platform.machine().lower() in ("x86_64", "amd64"):
        assert "avx2" in ch.simd_levels(), ch.simd_levels()


def check_search(folder):
    hits = command(folder, "search", PHOTOS / "coffee_mirrored.jpg", PHOTOS, "-k", "3")
    names = [Path(hit["id"]).stem for hit in hits]
    assert set(names[:2]) == {"coffee", "coffee_mirrored"}, names
    assert hits[1]["score"] > hits[2]["score"], hits


def check_palette(folder):
    flag = Image.new("RGB", (200, 100), "#000080")
    flag.paste("#cc0000", (0, 0, 50, 100))
    flag.save(folder / "flag.png")
    [palette] = command(folder, "palette", "flag.png")
    colors = [(color["hex"], color["share"]) for color in palette["colors"]]
    assert colors == [("#000080", 0.75), ("#cc0000", 0.25)], colors


if __name__ == "__main__":
    check_package()
    check_simd()
    with tempfile.TemporaryDirectory() as scratch:
        check_search(Path(scratch))
        check_palette(Path(scratch))
    print(f"colorhist {ch.__version__} works, at the {ch.simd_level()} level")
