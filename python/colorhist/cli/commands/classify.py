"""`colorhist classify`."""

import os
from pathlib import PurePath

import click

import colorhist as ch
from colorhist.cli import metrics, options, terminal
from colorhist.cli.inputs import Inputs, report_skipped


@click.command()
@options.images
@click.option(
    "--examples",
    required=True,
    metavar="FOLDER",
    help="Labeled images: one subfolder for each label.",
)
@click.option(
    "-k",
    type=options.COUNT,
    default=5,
    show_default=True,
    metavar="N",
    help="How many nearest examples vote.",
)
@metrics.option("descriptor")
@options.background
@options.as_json
@options.threads
def classify(
    images: tuple[str, ...],
    examples: str,
    k: int,
    metric: metrics.Metric,
    background: metrics.Background,
    as_json: bool,
    threads: int | None,
) -> None:
    """Label images by a vote of the most similar examples.

    Of labels with equal votes, the one with the nearest example wins.

    \b
    Example, with fabrics/denim/*.jpg, fabrics/tweed/*.jpg and so on:
      colorhist classify new/ --examples fabrics/
    """
    if not os.path.isdir(examples):
        raise ch.ImageError(f"{examples!r}: no such folder")
    asked, known = Inputs(images), Inputs([examples])
    known.finish()
    labels = _labels(known.names, examples)
    extract = metrics.extractor(metric, background)
    queries = list(asked.read(extract, threads))
    answers: list[str] = []
    if queries:
        voters = [(name, item) for name, item in known.read(extract, threads) if name in labels]
        known.finish()
        answers = ch.classify(
            [item for _, item in queries],
            [item for _, item in voters],
            [labels[name] for name, _ in voters],
            k=min(k, len(labels)),
            metric=metrics.library_metric(metric),
            threads=threads,
        )
    rows = [(label, name) for label, (name, _) in zip(answers, queries, strict=True)]
    if as_json:
        terminal.write_json([{"id": name, "label": label} for label, name in rows])
    else:
        terminal.write_table(("label", "image"), rows)
    asked.finish()


def _labels(names: list[str], folder: str) -> dict[str, str]:
    """Each example's label: the name of the subfolder of `folder` that it lies under."""
    parts = {name: PurePath(name).relative_to(folder).parts for name in names}
    labels = {name: steps[0] for name, steps in parts.items() if len(steps) > 1}
    if len(set(labels.values())) < 2:
        raise ch.ArgumentError(
            f"{folder!r} must hold two or more subfolders of images, each named for its label"
        )
    for name in names:
        if name not in labels:
            report_skipped(name, "it is in no subfolder, so it has no label")
    return labels
