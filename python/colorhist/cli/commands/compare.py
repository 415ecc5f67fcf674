"""`colorhist compare`."""

from itertools import combinations

import click

import colorhist as ch
from colorhist.cli import metrics, options, terminal
from colorhist.cli.csv_text import csv_rows, path_cell
from colorhist.cli.inputs import Inputs

# The output grows with the square of this.
MAX_IMAGES = 1000


@click.command()
@options.images
@metrics.option("wc")
@options.background
@click.option("--csv", "as_csv", is_flag=True, help="Print the scores as a square matrix in CSV.")
@options.as_json
@options.threads
def compare(
    images: tuple[str, ...],
    metric: metrics.Metric,
    background: metrics.Background,
    as_csv: bool,
    as_json: bool,
    threads: int | None,
) -> None:
    """Score how alike images are, for every pair.

    wc and descriptor give a similarity from 0 to 1. The others give a distance, 0 for equals.

    The default is wc, not the descriptor of search, cluster and classify: a score read on its own
    should measure one thing, color, by a formula that is the same in every release.

    \b
    Examples:
      colorhist compare before.jpg after.jpg
      colorhist compare specimens/ --background auto --metric emd --csv > distances.csv
    """
    options.at_most_one({"--csv": as_csv, "--json": as_json})
    inputs = Inputs(images)
    if len(inputs.names) < 2:
        inputs.finish()
        raise click.UsageError("compare needs at least two images")
    if len(inputs.names) > MAX_IMAGES:
        raise click.UsageError(
            f"compare takes at most {MAX_IMAGES:,} images, not {len(inputs.names):,}; "
            "for more, use search or cluster"
        )
    read = list(inputs.read(metrics.extractor(metric, background), threads))
    distances = ch.pairwise_distances(
        [item for _, item in read], metric=metrics.library_metric(metric), threads=threads
    ).tolist()
    bounded = metric in ("wc", "descriptor")
    heading = "similarity" if bounded else f"{metric} distance"
    pairs = [
        (read[i][0], read[j][0], distances[i][j]) for i, j in combinations(range(len(read)), 2)
    ]
    if as_csv:
        names = [path_cell(name) for name, _ in read]
        scores = ([round(1 - d if bounded else d, 6) for d in row] for row in distances)
        rows = ([name, *row] for name, row in zip(names, scores, strict=True))
        terminal.write(csv_rows([[heading, *names], *rows]).encode())
    elif as_json:
        terminal.write_json(
            [
                {"a": a, "b": b, "distance": d} | ({"similarity": 1 - d} if bounded else {})
                for a, b, d in pairs
            ]
        )
    else:
        terminal.write_table(
            (heading, "a", "b"),
            ((f"{1 - d if bounded else d:.4f}", a, b) for a, b, d in pairs),
        )
    inputs.finish()
