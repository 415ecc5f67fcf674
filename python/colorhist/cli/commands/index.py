"""`colorhist index`."""

import os
from typing import Any

import click

import colorhist as ch
from colorhist.cli import cache, options, terminal
from colorhist.cli.inputs import problem
from colorhist.cli.refresh import PATIENCE, refresh, report_failures, require_folder
from colorhist.cli.scheduler import connected

_COUNTS = ("added", "updated", "removed", "unchanged")


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="FOLDER...")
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
    if moved_from is not None and len(folders) > 1:
        raise click.UsageError("--moved-from goes with one FOLDER")
    options.at_most_one({"--forget": forget, "--moved-from": moved_from})
    entries: list[dict[str, Any]] = []
    failed = False
    with connected(scheduler) as executor:
        for folder in folders:
            try:
                if forget:
                    place, report = _forget(path, folder)
                else:
                    require_folder(folder)
                    with _open(path, folder, moved_from) as stored:
                        place, report = stored.path, refresh(stored, folder, threads, executor)
                    failed |= not report_failures(report, folder)
            except ch.ImageError as error:
                terminal.error(error)
                failed = True
            else:
                entries.append({"folder": folder, "index": place, **report._asdict()})
    if as_json:
        terminal.write_json(entries)
    else:
        terminal.write_table(
            (*_COUNTS, "failed", "folder", "index"),
            ((*map(e.get, _COUNTS), len(e["failed"]), e["folder"], e["index"]) for e in entries),
        )
    if failed:
        terminal.stop(terminal.FAILED)


def _open(path: str | None, folder: str, moved_from: str | None) -> "ch.Index":
    place = cache.place_index(folder) if path is None else path
    if moved_from is None:
        return ch.Index(place, timeout=PATIENCE)
    if path is None and not os.path.exists(place) and cache.own_index(moved_from).is_dir():
        cache.own_index(moved_from).rename(place)
    if os.path.exists(place):
        with ch.Index(place) as stored:
            if stored.move(moved_from, folder):
                return ch.Index(place, timeout=PATIENCE)
    raise ch.ArgumentError(f"the index has nothing from {moved_from!r}; leave out --moved-from")


def _forget(path: str | None, folder: str) -> tuple[str | None, "ch.UpdateReport"]:
    place = cache.find_index(folder) if path is None else path
    if place is not None and os.path.exists(place):
        with ch.Index(place) as stored:
            if removed := stored.remove(stored.ids(folder)):
                return stored.path, ch.UpdateReport(0, 0, removed, 0, {})
    raise ch.ImageError(problem(folder, "nothing under it is indexed"))
