"""`colorhist duplicates`."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from colorhist._core import COPY_SCORE
from colorhist.cli import options, terminal
from colorhist.cli.progress import Progress
from colorhist.cli.refresh import as_typed, opened_index, require_folder
from colorhist.cli.sheets import check_sheet, save_sheet
from colorhist.display.cards import Card
from colorhist.display.sheet import Section
from colorhist.display.text import counted, file_size
from colorhist.index import Duplicates, Index, Pair
from colorhist.index.keys import Id

# With many more, a browser could not open the sheet.
_MOST_CARDS, _MOST_IN_GROUP = 2000, 50


class _File(NamedTuple):
    name: str
    width: int
    height: int
    size: int | None

    @property
    def pixels(self) -> str:
        return f"{self.width}x{self.height}" if self.width else "?"


class _Member(NamedTuple):
    file: _File
    score: float | None
    recolored: bool


@click.command()
@click.argument("folder")
@click.argument("other", required=False)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1, min_open=True),
    default=COPY_SCORE,
    show_default=True,
    metavar="X",
    help="Raise it for only the closest copies; exact ones score 1.",
)
@click.option("--no-refresh", is_flag=True, help="Use the cached indexes as they are.")
@options.as_json
@options.html
@options.threads
def duplicates(
    folder: str,
    other: str | None,
    min_score: float,
    no_refresh: bool,
    as_json: bool,
    html: str | None,
    threads: int | None,
) -> None:
    """Find copies, also resized, cropped, turned or filtered ones.

    Lists the groups of copies in FOLDER, each with its largest image first. With OTHER, lists the
    pairs that have an image in each folder. Nothing is ever deleted or moved.

    \b
    Examples:
      colorhist duplicates photos/ --html copies.html
      colorhist duplicates test/ train/ --json
    """
    folders = [folder] if other is None else [folder, other]
    if other is not None and os.path.realpath(folder) == os.path.realpath(other):
        raise click.UsageError("FOLDER and OTHER are the same; leave out OTHER")
    for name in [] if no_refresh else folders:
        require_folder(name)
    check_sheet(html, ())
    with ExitStack() as stack:
        indexes = []
        for name in folders:
            index, usable = stack.enter_context(
                opened_index(name, no_refresh=no_refresh, threads=threads)
            )
            if not usable:
                terminal.stop(terminal.FAILED)
            indexes.append(index)
        with Progress("Looking for copies"), options.parsing():
            found = _find(indexes, folders, min_score, threads)
        ids = {id for pair in found.pairs for id in (pair.a, pair.b)}.union(*found.groups)
        files: dict[Id, _File] = {}
        for index, name in zip(indexes, folders, strict=True):
            files.update(_files(index, name, ids))
    members = list(_members(found, files))
    if html is not None:
        check_sheet(html, [file.name for file in files.values()])
        images = counted(sum(map(len, members)), "image")
        _save(html, f"{images} in {counted(len(members), 'group')} of copies", members, threads)
    named = [pair._replace(a=files[pair.a].name, b=files[pair.b].name) for pair in found.pairs]
    if as_json:
        _write_json(named, members, files.values())
    elif other is None:
        rows = (
            (number, m.file.pixels, m.file.size or "?", _colors(m.recolored), m.file.name)
            for number, group in enumerate(members, 1)
            for m in group
        )
        terminal.write_table(("group", "pixels", "bytes", "colors", "image"), rows)
    else:
        lines = ((f"{p.score:.4f}", _colors(p.recolored), p.a, p.b) for p in named)
        terminal.write_table(("score", "colors", "image", "other"), lines)
    if not (named or as_json):
        terminal.note("No copies found.")


def _find(
    indexes: list[Index], folders: list[str], min_score: float, threads: int | None
) -> Duplicates:
    find = partial(Index.duplicates, min_score=min_score, threads=threads)
    if len(folders) == 1:
        return find(indexes[0], folder=folders[0])
    # A folder inside the other is left out of that, or each of its images would be its own copy.
    paths = [Path(os.path.realpath(folder)) for folder in folders]
    outer, inner = (1, 0) if paths[0].is_relative_to(paths[1]) else (0, 1)
    skipped = set(indexes[outer].ids(folders[inner]))
    found = find(
        indexes[outer],
        indexes[inner],
        folder=folders[outer],
        other_folder=folders[inner],
        among=(lambda id: id not in skipped) if skipped else None,
    )
    if outer == 0:
        return found
    return Duplicates([pair._replace(a=pair.b, b=pair.a) for pair in found.pairs], found.groups)


def _files(index: Index, folder: str, ids: set[Id]) -> Iterator[tuple[Id, _File]]:
    table = index.table(folder=folder, among=ids)
    columns = (table[name].tolist() for name in ("id", "width", "height"))
    for path, width, height in zip(*columns, strict=True):
        try:
            size = os.path.getsize(path)
        except OSError:
            size = None
        yield path, _File(as_typed(path, folder), width, height, size)


def _members(found: Duplicates, files: dict[Id, _File]) -> Iterator[list[_Member]]:
    """Each image's score and colors beside its group's first, by the fewest pairs from that."""
    partners = defaultdict(list)
    for pair in found.pairs:
        partners[pair.a].append((pair.b, pair))
        partners[pair.b].append((pair.a, pair))
    for group in found.groups:
        members = {id: _Member(files[id], None, False) for id in group}
        reached, waiting = group[:1], set(group[1:])
        for id in reached:  # which grows
            for partner, pair in partners[id]:
                if partner in waiting:
                    waiting.remove(partner)
                    reached.append(partner)
                    recolored = pair.recolored or members[id].recolored
                    members[partner] = _Member(files[partner], pair.score, recolored)
        yield list(members.values())


def _colors(recolored: bool) -> str:
    return "recolored" if recolored else "same"


def _write_json(pairs: list[Pair], groups: list[list[_Member]], files: Iterable[_File]) -> None:
    result = {
        "groups": [[member.file.name for member in group] for group in groups],
        "pairs": [pair._asdict() for pair in pairs],
        "images": {f.name: {"width": f.width, "height": f.height, "bytes": f.size} for f in files},
    }
    terminal.write(json.dumps(result, indent=2) + "\n")


def _save(path: str, title: str, groups: list[list[_Member]], threads: int | None) -> None:
    sections, cards = [], 0
    for number, group in enumerate(groups, 1):
        shown = group[:_MOST_IN_GROUP]
        if (cards := cards + len(shown)) > _MOST_CARDS:
            break
        remark = counted(len(group), "image")
        if len(shown) < len(group):
            remark = f"the {len(shown)} largest of {remark}"
        sections.append(Section([_card(member) for member in shown], f"Group {number}", remark))
    remark = "The image with most pixels comes first. An exact copy scores 1."
    if len(sections) < len(groups):
        remark += f" Only the {len(sections):,} largest groups are shown."
    save_sheet(path, title, remark if groups else "", sections, threads=threads)


def _card(member: _Member) -> Card:
    file = member.file
    facts = [
        f"{file.width} × {file.height}" if file.width else "",
        "" if file.size is None else file_size(file.size),
        "recolored" if member.recolored else "",
    ]
    return Card(file.name, file.name, member.score, note=" · ".join(filter(None, facts)))
