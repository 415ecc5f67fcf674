"""The manual's Python examples run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# Each page gets an interpreter of its own. As in a notebook, its __main__ has no file, so worker
# processes do not run the page again. Examples that start a cluster must keep to this machine.
RUNNER = """
import sys

def keep_to_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise RuntimeError(f"an example may use only 127.0.0.1, not {host!r}")

sys.addaudithook(keep_to_loopback)
exec(compile(sys.stdin.read(), sys.argv.pop(), "exec"))
"""


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def program(page):
    """The page's Python blocks, each on its own lines so that a traceback points into the page."""
    lines = []
    for token in parse(page):
        if token.type == "fence" and token.info == "python":
            lines += [""] * (token.map[0] + 1 - len(lines)) + token.content.splitlines()
    return "\n".join(lines)


def links(page):
    for block in parse(page):
        for token in [block, *(block.children or [])]:
            if token.type in ("link_open", "image"):
                yield token.attrs.get("href") or token.attrs["src"]
            elif token.type in ("html_block", "html_inline"):
                yield from re.findall(r'(?:href|src)="([^"]*)"', token.content)


def anchors(page):
    """The names that GitHub gives the page's headings."""
    tokens = parse(page)
    titles = [tokens[i + 1] for i, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ["".join(part.content for part in title.children) for title in titles]
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def leads_somewhere(page, link):
    url = urlsplit(link)
    target = page.parent / unquote(url.path) if url.path else page
    if url.fragment and target.suffix == ".md":
        return target.exists() and unquote(url.fragment) in anchors(target)
    return target.exists()


@pytest.mark.parametrize("page", list(filter(program, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    folder = tmp_path / "work"
    shutil.copytree(ROOT / "examples", folder / "examples")
    subprocess.run(
        [sys.executable, "-X", "utf8", "-c", RUNNER, page],
        input=program(page).encode(),
        cwd=folder,
        env=os.environ | {"COLORHIST_CACHE": str(tmp_path / "cache"), "MPLBACKEND": "agg"},
        timeout=600,
        check=True,
    )


def transcripts():
    for page in PAGES:
        for token in parse(page):
            if token.type == "fence" and token.info == "console":
                yield from re.findall(r"\$ colorhist (.*)\n([^$]*)", token.content)


@pytest.mark.parametrize(("command", "output"), list(transcripts()))
def test_commands_print_what_the_manual_shows(command, output, tmp_path):
    printed = subprocess.check_output(
        [sys.executable, "-m", "colorhist", *shlex.split(command)],
        cwd=ROOT,
        env=os.environ | {"COLORHIST_CACHE": str(tmp_path)},
        text=True,
    )
    assert printed.replace(os.sep, "/") == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    relative = [link for link in links(page) if not urlsplit(link).scheme]
    assert [link for link in relative if not leads_somewhere(page, link)] == []
