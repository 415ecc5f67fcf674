"""`colorhist evaluate`: the published experiments, on your own photos."""

import os
from typing import Annotated

import typer

from colorhist.cli import inputs, options, outputs, terminal
from colorhist.cli.progress import Progress


def _size(description: str, default: str | bool = True, *, least: int = 1) -> object:
    return typer.Option(min=least, max=10_000, metavar="N", help=description, show_default=default)


def evaluate(
    experiment: Annotated[
        str, typer.Argument(metavar="EXPERIMENT", help="One name, or several joined by commas.")
    ],
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="The photos to use.")],
    out: Annotated[
        str, typer.Option(metavar="DIR", help="Where to write EXPERIMENT.json, .md and .png.")
    ],
    seed: Annotated[
        int, typer.Option(min=0, max=2**32, metavar="N", help="Decides every random choice.")
    ] = 0,
    photos: Annotated[
        int | None, _size("How many photos to use.", "retention 100, weighted up to 2000")
    ] = None,
    queries: Annotated[
        int | None, _size("How many photos to paste into others.", "100, clustering 20, hard 50")
    ] = None,
    hosts: Annotated[int, _size("How many others to paste each into.", least=2)] = 20,
    sample: Annotated[
        int | None,
        _size(
            "How many composites are queries for the slow methods in classification and "
            "spatial-precision. All 2000 take over ten minutes of CPU.",
            "all",
        ),
    ] = None,
    literal: Annotated[
        bool, typer.Option("--literal", help="Find adaptive bins by the published, slower rule.")
    ] = False,
    as_json: options.Json = False,
    threads: options.Threads = None,
) -> None:
    """Run the published experiments on a folder, and write tables and plots.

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

    \b
    Examples:
      colorhist evaluate weighted labeled/ --out results
      colorhist evaluate hard photos/ --out results --queries 10 --hosts 5
      colorhist evaluate retrieval,classification photos/ --out results --sample 200
    """
    from colorhist.evaluation import run_experiments

    with Progress("Looking for images") as bar:
        with options.parsing("EXPERIMENT"):
            pending = run_experiments(
                [name.strip() for name in experiment.split(",")],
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
        _check_folder(out)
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


def _check_folder(out: str) -> None:
    """Refuses, before minutes of work, a place that the results could not be written to."""
    nearest = os.path.abspath(out)
    while not os.path.lexists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    if not (out and os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
        raise typer.BadParameter(f"{out!r} is not a folder that can be written", param_hint="--out")
