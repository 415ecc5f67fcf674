"""`colorhist index`."""

import os
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import click

import colorhist as ch
from colorhist.cli import cache, options, terminal
from colorhist.cli.inputs import problem
from colorhist.cli.refresh import PATIENCE, healing, refresh, report_failures, require_folder
from colorhist.cli.scheduler import connected
from colorhist.display.text import counted

_Outcome: TypeAlias = "tuple[str | None, ch.UpdateReport]"

_COUNTS = ("added", "updated", "removed", "unchanged")


@click.command()
@click.argument("folders", nargs=-1, metavar="FOLDER...")
@click.option(
    "--index", "path", metavar="PATH", help="Keep the index here instead of in the cache folder."
)
@click.option(
    "--moved-from", metavar="OLD", help="Keep the entries that FOLDER had when it was at OLD."
)
@click.option(
    "--forget", is_flag=True, help="Drop FOLDER's entries from the index. No image is touched."
)
@click.option(
    "--previews",
    is_flag=True,
    help="Describe photos by their embedded thumbnails. A later `index` refines them.",
)
@click.option(
    "--repair",
    is_flag=True,
    help="First keep what is sound of a damaged index. With --index, FOLDER may be left out.",
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Read the images on a Dask cluster whose workers see them at the same paths.",
)
@options.as_json
@options.threads
def index(
    folders: tuple[str, ...],
    path: str | None,
    moved_from: str | None,
    forget: bool,
    previews: bool,
    repair: bool,
    scheduler: str | None,
    as_json: bool,
    threads: int | None,
) -> None:
    """Index folders and their subfolders, so that searches are instant.

    A rerun reads only new and changed files. It is safe to interrupt, and resumes where it was.

    \b
    Examples:
      colorhist index ~/Pictures
      colorhist index /mnt/a /mnt/b --index all.colorhist --scheduler tcp://head:8786
    """
    if not folders and not (repair and path is not None):
        raise click.UsageError("say what to index: a FOLDER")
    if moved_from is not None and len(folders) != 1:
        raise click.UsageError("--moved-from goes with one FOLDER")
    options.at_most_one({"--forget": forget, "--moved-from": moved_from})
    options.at_most_one({"--forget": forget, "--previews": previews})
    entries: list[dict[str, Any]] = []
    failed = False
    repairs = []
    if repair:
        places = dict.fromkeys(map(cache.find_index, folders) if path is None else [Path(path)])
        repairs = [_repair(place) for place in places if place is not None]

    def update(place: str | Path, folder: str) -> _Outcome:
        with _open(place, folder, moved_from, cached=path is None) as stored:
            how = {"previews": previews, "refine": not previews}
            return stored.path, refresh(stored, folder, threads, executor, **how)

    with connected(scheduler) as executor:
        for folder in folders:
            try:
                if not forget:
                    require_folder(folder)
                where = path if path is not None else _cached(folder, create=not forget)
                run = partial(_forget if forget else update, where, folder)
                place, report = healing(where, run) if path is None else run()
                failed |= not forget and not report_failures(report, folder)
            except ch.ImageError as error:
                terminal.error(error)
                failed = True
            else:
                entries.append({"folder": folder, "index": place, **report._asdict()})
    if as_json:
        terminal.write_json(repairs + entries)
    elif folders:
        terminal.write_table(
            (*_COUNTS, "failed", "folder", "index"),
            ((*map(e.get, _COUNTS), len(e["failed"]), e["folder"], e["index"]) for e in entries),
        )
    if failed:
        terminal.stop(terminal.FAILED)


def _cached(folder: str, *, create: bool) -> Path:
    if create:
        return cache.place_index(folder)
    return cache.find_index(folder) or cache.own_index(folder)


def _repair(place: str | Path) -> dict[str, Any]:
    report = ch.Index.repair(place)
    for id in report.lost:
        terminal.note(f"Lost {id!r}")
    lost = len(report.lost) + report.unnamed
    terminal.note(f"Kept {counted(report.kept, 'image')} of {str(place)!r}, and lost {lost}.")
    if report.rebuilt:
        terminal.note("Its catalog was rebuilt, so entries that were removed may be back.")
    return {"index": os.path.realpath(place), **report._asdict()}


def _open(place: str | Path, folder: str, moved_from: str | None, *, cached: bool) -> "ch.Index":
    if moved_from is None:
        return ch.Index(place, timeout=PATIENCE)
    if cached and not os.path.exists(place) and cache.own_index(moved_from).is_dir():
        cache.own_index(moved_from).rename(place)
    if os.path.exists(place):
        with ch.Index(place) as stored:
            if stored.move(moved_from, folder):
                return ch.Index(place, timeout=PATIENCE)
    raise ch.ArgumentError(f"the index has nothing from {moved_from!r}; leave out --moved-from")


def _forget(place: str | Path, folder: str) -> _Outcome:
    if os.path.exists(place):
        with ch.Index(place) as stored:
            if (removed := stored._forget(folder)) is not None:
                return stored.path, ch.UpdateReport(0, 0, removed, 0, {})
    raise ch.ImageError(problem(folder, "nothing under it is indexed"))
