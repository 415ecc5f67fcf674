"""`colorhist cluster`."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import click
import numpy as np

import colorhist as ch
from colorhist.cli import metrics, options, terminal
from colorhist.cli.inputs import Inputs
from colorhist.cli.sheets import check_sheet, save_sheet
from colorhist.display.cards import Card
from colorhist.display.sheet import Section
from colorhist.display.text import counted

_MOST_CLUSTERS_BY_DEFAULT = 20
# For each cluster. With many more, a browser could not open the sheet of a large library.
_MOST_CARDS = 100


class _Member(NamedTuple):
    name: str
    score: float
    colors: ch.Histogram


@click.command()
@options.images
@click.option(
    "-k",
    type=options.COUNT,
    metavar="N",
    help="How many groups. By default the square root of half the images, "
    f"at most {_MOST_CLUSTERS_BY_DEFAULT}.",
)
@click.option(
    "--metric",
    type=click.Choice(["descriptor", "wc"]),
    default="descriptor",
    show_default=True,
    metavar="NAME",
    help="descriptor (color and texture) or wc (colors alone).",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Another seed gives another start.",
)
@options.background
@options.as_json
@options.html
@options.threads
def cluster(
    images: tuple[str, ...],
    k: int | None,
    metric: metrics.Metric,
    background: metrics.Background,
    seed: int,
    as_json: bool,
    html: str | None,
    threads: int | None,
) -> None:
    """Sort images into groups that look alike.

    The largest group comes first, and in each group the most typical image.

    \b
    Examples:
      colorhist cluster photos/ -k 6 --html groups.html
      colorhist cluster products/ -k 12 --metric wc --json
    """
    inputs = Inputs(images)
    check_sheet(html, inputs.names)
    if k is not None and k > len(inputs.names):
        inputs.finish()
        raise click.UsageError(f"-k is {k}, but there are only {len(inputs.names):,} images")
    read = list(inputs.read(metrics.extractor(metric, background), threads))
    k = k or min(math.ceil(math.sqrt(len(read) / 2)), _MOST_CLUSTERS_BY_DEFAULT)
    groups = _groups(read, min(k, len(read)), seed, threads) if read else []
    if html is not None and groups:
        sections = [_section(number, group, inputs) for number, group in enumerate(groups, 1)]
        title = f"{counted(len(read), 'image')} in {counted(len(groups), 'group')}"
        remark = "A score is the image's similarity to the center of its group."
        save_sheet(html, title, remark, sections, threads=threads)
    rows = [(number, member) for number, group in enumerate(groups, 1) for member in group]
    if as_json:
        terminal.write_json([{"id": m.name, "cluster": n, "score": m.score} for n, m in rows])
    else:
        terminal.write_table(
            ("cluster", "score", "image"), ((n, f"{m.score:.4f}", m.name) for n, m in rows)
        )
    inputs.finish()


def _groups(
    read: Sequence[tuple[str, Any]], k: int, seed: int, threads: int | None
) -> list[list[_Member]]:
    clusters = ch.kmeans([item for _, item in read], k, seed=seed, threads=threads)
    groups = []
    for label, center in enumerate(clusters.centroids):
        members = [read[position] for position in np.flatnonzero(clusters.labels == label).tolist()]
        distances = ch.pairwise_distances([center], [item for _, item in members], threads=threads)
        group = [
            _Member(name, 1 - distance, getattr(item, "histogram", item))
            for (name, item), distance in zip(members, distances[0].tolist(), strict=True)
        ]
        groups.append(sorted(group, key=lambda member: (-member.score, member.name)))
    return sorted(groups, key=lambda group: (-len(group), group[0].name))


def _section(number: int, group: list[_Member], inputs: Inputs) -> Section:
    shown = group[:_MOST_CARDS]
    remark = counted(len(group), "image")
    if len(shown) < len(group):
        remark = f"the {len(shown)} most typical of {remark}"
    return Section(
        [Card(m.name, inputs.image(m.name), m.score, colors=m.colors) for m in shown],
        f"Group {number}",
        remark,
        ch.palette(ch.mean([member.colors for member in shown], compact=False)),
    )
