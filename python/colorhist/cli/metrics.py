"""What --metric and --background compare images by."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias, get_args

import click

import colorhist as ch
from colorhist._api.compare import Metric as LibraryMetric
from colorhist.reading import load_pixels

Background: TypeAlias = Literal["auto"] | None
Metric: TypeAlias = Literal["descriptor", "wc", "emd", "jensen", "l1", "l2"]


def option(default: Metric) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The --metric option."""
    return click.option(
        "--metric",
        type=click.Choice(get_args(Metric)),
        default=default,
        show_default=True,
        metavar="NAME",
        help="descriptor (color and texture, as in search), wc (weighted correlation of colors), "
        "emd, or on fixed bins jensen, l1 or l2.",
    )


def extractor(metric: Metric, background: Background) -> Callable[[str | bytes], Any]:
    """The function from an image to what `metric` compares: a Descriptor or a Histogram."""
    measure = _measure(metric)

    def of_subject(image: str | bytes) -> Any:
        pixels = load_pixels(image)
        return measure(pixels, mask=ch.background_mask(pixels, threads=1))

    return of_subject if background else measure


def _measure(metric: Metric) -> Callable[..., Any]:
    if metric == "descriptor":
        return partial(ch.describe, threads=1)
    if metric == "emd":
        # A missing extra should show before the images are read.
        black = ch.Histogram.from_colors(["black"])
        ch.distance(black, black, metric="emd")
    binning = ch.Adaptive() if metric in ("wc", "emd") else ch.Clustered()
    return partial(ch.histogram, binning=binning, threads=1)


def library_metric(metric: Metric) -> LibraryMetric:
    """The `metric` argument for what `extractor` gives."""
    return "wc" if metric == "descriptor" else metric
