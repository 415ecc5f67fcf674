"""`colorhist compare`."""

from itertools import combinations

import click

import colorhist as ch
from colorhist.cli import metrics, options, terminal
from colorhist.cli.inputs import Inputs

# The output grows with the square of this.
MAX_IMAGES = 1000


@click.command()
@options.images
@metrics.option("wc")
@options.as_json
@options.threads
def compare(
    images: tuple[str, ...], metric: metrics.Metric, as_json: bool, threads: int | None
) -> None:
    """Score how alike images are, for every pair.

    wc and descriptor give a similarity from 0 to 1. The others give a distance, 0 for equals.

    \b
    Examples:
      colorhist compare before.jpg after.jpg
      colorhist compare proofs/ --metric emd --json
    """
    inputs = Inputs(images)
    if len(inputs.names) < 2:
        inputs.finish()
        raise click.UsageError("compare needs at least two images")
    if len(inputs.names) > MAX_IMAGES:
        raise click.UsageError(
            f"compare takes at most {MAX_IMAGES:,} images, not {len(inputs.names):,}; "
            "for more, use search or cluster"
        )
    read = list(inputs.read(metrics.extractor(metric), threads))
    distances = ch.pairwise_distances(
        [item for _, item in read], metric=metrics.library_metric(metric), threads=threads
    ).tolist()
    bounded = metric in ("wc", "descriptor")
    pairs = [
        (read[i][0], read[j][0], distances[i][j]) for i, j in combinations(range(len(read)), 2)
    ]
    if as_json:
        terminal.write_json(
            [
                {"a": a, "b": b, "distance": d} | ({"similarity": 1 - d} if bounded else {})
                for a, b, d in pairs
            ]
        )
    else:
        terminal.write_table(
            ("similarity" if bounded else f"{metric} distance", "a", "b"),
            ((f"{1 - d if bounded else d:.4f}", a, b) for a, b, d in pairs),
        )
    inputs.finish()
