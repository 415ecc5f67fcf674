"""`colorhist evaluate`: the published experiments, on your own photos."""

import os
from functools import partial

import click

from colorhist.cli import inputs, options, outputs, terminal
from colorhist.cli.progress import Progress

_MOST = 10_000
_size = partial(click.option, type=click.IntRange(1, _MOST), metavar="N", show_default=True)


@click.command()
@click.argument("experiment")
@click.argument("folder")
@click.option(
    "--out", required=True, metavar="DIR", help="Where to write EXPERIMENT.json, .md and .png."
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32),
    default=0,
    metavar="N",
    help="Decides every random choice.",
)
@_size("--photos", help="How many photos to use.", show_default="retention 100, others up to 2000")
@_size(
    "--queries",
    help="How many photos to paste into others, or to edit.",
    show_default="100, clustering 20, hard 50",
)
@_size(
    "--hosts",
    type=click.IntRange(2, _MOST),
    default=20,
    help="How many others to paste each into. If they run short, photos are cut into parts.",
)
@_size(
    "--sample",
    help="How many composites are queries for the slow methods in classification and "
    "spatial-precision. All 2000 take over ten minutes of CPU.",
    show_default="all",
)
@click.option("--literal", is_flag=True, help="Find adaptive bins by the published, slower rule.")
@options.force
@options.as_json
@options.threads
def evaluate(
    experiment: str,
    folder: str,
    out: str,
    seed: int,
    photos: int | None,
    queries: int | None,
    hosts: int,
    sample: int | None,
    literal: bool,
    as_json: bool,
    threads: int | None,
) -> None:
    """Run the published experiments on a folder, and write tables and plots.

    EXPERIMENT is one name, or several joined by commas. FOLDER holds the photos to use.

    \b
    Experiments:
      retention          the color error of adaptive, clustered and regular bins
      retrieval          finding a photo that was pasted into others
      classification     k-NN accuracy on those composites
      spatial-precision  how well the composites of one photo keep together
      clustering         k-means on the composites
      hard               retrieval with unknown scale, brightness change and JPEG
      weighted           weighted and accumulative histograms, and colorhist's search;
                         FOLDER needs a subfolder for each class
      duplicates         finding edited copies among photos and lookalikes

    \b
    Examples:
      colorhist evaluate weighted labeled/ --out results
      colorhist evaluate hard photos/ --out results --queries 10 --hosts 5
      colorhist evaluate retrieval,classification photos/ --out results --sample 200
    """
    from colorhist.evaluation import run_experiments

    names = [name.strip() for name in experiment.split(",")]
    with Progress("Looking for images") as bar:
        with options.parsing("EXPERIMENT"):
            pending = run_experiments(
                names,
                folder,
                seed=seed,
                photos=photos,
                queries=queries,
                hosts=hosts,
                sample=sample,
                literal=literal,
                threads=threads,
                progress=bar.update,
                on_error=inputs.report_skipped,
            )
        _check_folder(out, names)
        reports = []
        for report in pending:
            os.makedirs(out, exist_ok=True)
            for name, content in report.files().items():
                outputs.save(os.path.join(out, name), content)
            reports.append(report)
    if as_json:
        terminal.write_json([report.to_dict() for report in reports])
    else:
        terminal.write("\n".join(report.to_markdown() for report in reports))


def _check_folder(out: str, names: list[str]) -> None:
    """Refuses, before minutes of work, a place that the results could not be written to."""
    nearest = os.path.abspath(out)
    while not os.path.lexists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    if not (out and os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
        raise click.BadParameter(f"{out!r} is not a folder that can be written", param_hint="--out")
    for name in names if os.path.isdir(out) else ():
        for suffix in ("json", "md", "png"):
            outputs.check_output(os.path.join(out, f"{name}.{suffix}"))
