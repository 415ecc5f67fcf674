"""Runs the command in a temporary folder with a cache of its own, and makes its inputs.

This is both a plugin and a module that tests import, hence PYTEST_DONT_REWRITE.
"""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from colorhist.cli import main

RED, GREEN, BLUE, WHITE = (204, 0, 0), (0, 159, 60), (0, 0, 128), (255, 255, 255)

# Each would be taken for something other than text by a terminal, Rich, a spreadsheet, CSS or HTML.
AWKWARD_NAMES = ["[bold]x[red] :smile:.png", "=1+1;@A1.png", "é 猫.png"]
if sys.platform != "win32":
    AWKWARD_NAMES += ['<b>&".png', "a\nb\tc.png", "\x1b[31m\x9b\u202e.png", "*"]
if sys.platform == "linux":
    AWKWARD_NAMES += [os.fsdecode(b"caf\xe9.png")]


def stripes(path, *colors, height=20):
    """Saves a PNG with a stripe 10 pixels wide for each color."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pixels = np.array([colors] * height, np.uint8).repeat(10, axis=1)
    Image.fromarray(pixels).save(path, "PNG")
    return str(path)


class Result(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.data)

    @property
    def rows(self):
        return [line.split("\t") for line in self.out.splitlines()]


class _Stream(io.TextIOWrapper):
    def __init__(self, data=b"", *, terminal=False):
        super().__init__(io.BytesIO(data), encoding="utf-8", newline="\n", write_through=True)
        self.isatty = lambda: terminal


class Cli:
    def __call__(self, *arguments, stdin=None, terminal=False, status=0):
        """Runs in this process, so any exception fails the test."""
        out, err = _Stream(terminal=terminal), _Stream(terminal=terminal)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", _Stream(stdin or b"", terminal=stdin is None))
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            with pytest.raises(SystemExit) as stop:
                main([str(argument) for argument in arguments])
        result = Result(stop.value.code, out.buffer.getvalue(), err.buffer.getvalue().decode())
        assert result.status == status, result.err
        return result

    def spawn(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-m", "colorhist", *arguments], **pipes | options)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("rich.console.WINDOWS", False)  # or it would ask the real console
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("COLORHIST_CACHE", str(tmp_path / "cache"))
    return Cli()


@pytest.fixture
def album(cli, photos):
    """The example photos, copied to the folder "album"."""
    shutil.copytree(photos[0].parent, "album")
    return "album"
