"""Color retention: how much of a photo's color a binning keeps, and with how many bins."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from colorhist._api.color import delta_e, to_lab
from colorhist._api.extract import histogram, quantize
from colorhist._binning import Adaptive, Binning, Clustered, Regular
from colorhist.evaluation.context import Context
from colorhist.evaluation.photos import colorfulness, list_photos, small_photo, too_few
from colorhist.evaluation.report import Cell, Chart, Report, Table
from colorhist.reading import ImageLike, read_image

_PHOTOS = 100
_RADII = (7.5, 10, 12.5, 15, 17.5, 20, 22.5)
_SEPARATIONS = (1.1, 1.3, 1.5)
_ADAPTIVE = Adaptive()
_STRIP_PIXELS = 1 << 18


class Retention(NamedTuple):
    """How a binning fits one photo. Errors are CIE94 distances from pixels to their bins."""

    bins: int
    empty: float
    """The share of the bins that hold no pixel."""
    error: float
    """The mean over all pixels."""
    unclustered: float | None
    """The share of the pixels farther than the radius from their bin; None for fixed bins."""
    clustered_error: float | None
    """The mean over the other pixels."""


def color_retention(
    image: ImageLike, *, binning: Binning = _ADAPTIVE, threads: int | None = None
) -> Retention:
    """Measures a binning on an image. Alpha is a weight.

    Pixels go to their nearest bin, except that regular Lab bins keep their own intervals.
    """
    photo = read_image(image)
    found = histogram(photo, binning=binning, threads=threads)
    radius = binning.radius if isinstance(binning, Adaptive) else None
    # The weight and the weighted error of all pixels, then of those beyond the radius.
    sums = np.zeros(4)
    step = max(_STRIP_PIXELS // photo.shape[1], 1)
    for strip in (photo[top : top + step] for top in range(0, len(photo), step)):
        lab = to_lab(strip[..., :3], threads=threads)
        labels = (
            interval_labels(lab, found.lab)
            if isinstance(binning, Regular) and binning.space == "lab"
            else quantize(strip, found, threads=threads)
        )
        errors = delta_e(lab, found.lab.astype(np.float32).take(labels, axis=0))
        weights = strip[..., 3] if strip.shape[2] == 4 else np.ones(errors.shape, np.uint8)
        weighted, far = weights * errors, errors > (radius or np.inf)
        sums += [part.sum(dtype=float) for part in (weights, weighted, weights[far], weighted[far])]
    weight, error, far_weight, far_error = sums.tolist()
    basics = len(found), float(np.mean(found.weights == 0)), error / weight
    if radius is None:
        return Retention(*basics, None, None)
    near_error = (error - far_error) / max(weight - far_weight, 1)
    return Retention(*basics, far_weight / weight, near_error)


def interval_labels(lab: NDArray[np.float32], centers: NDArray[np.float64]) -> NDArray[np.intp]:
    """As regular Lab bins count pixels: each goes to the bin nearest its intervals' center."""
    steps = np.array([np.diff(np.unique(axis)).min(initial=1000) for axis in centers.T])
    places = [
        np.rint((lab[..., axis] - centers[0, axis]) / steps[axis]).astype(int) for axis in range(3)
    ]
    low = np.array([axis.min() for axis in places])
    shape = np.array([axis.max() for axis in places]) - low + 1
    cells = np.ravel_multi_index(tuple(p - n for p, n in zip(places, low, strict=True)), shape)
    table = np.bincount(cells.ravel())
    for cell in np.flatnonzero(table):
        center = centers[0] + (low + np.unravel_index(cell, shape)) * steps
        table[cell] = delta_e(center, centers).argmin()
    return np.asarray(table[cells])


def _sweep() -> list[tuple[str, Adaptive | Clustered | Regular]]:
    pairs = [(radius, separation) for radius in _RADII for separation in _SEPARATIONS]
    lab = [(n, m, m) for n in (8, 10, 12, 14, 16) for m in (5, 8, 10) if m <= n]
    return [
        *(("adaptive, literal", Adaptive(radius=r, separation=s, literal=True)) for r, s in pairs),
        *(("adaptive, default", Adaptive(radius=r, separation=s)) for r, s in pairs),
        *(("clustered", Clustered(radius=r, separation=s)) for r, s in pairs if r <= 20),
        *(("regular Lab", Regular("lab", bins)) for bins in lab),
    ]


def retention(context: Context) -> Report:
    """Sweeps the three binnings over the most colorful photos."""
    count = context.photos or _PHOTOS
    images = list_photos(context.folder, context.on_error)
    rated = list(
        context.each(
            "Rating", lambda image: colorfulness(small_photo(image)), images, context.on_error
        )
    )
    if len(rated) < count:
        raise too_few(len(rated), count, "the number of photos can be lowered")
    chosen = [image for image, _ in sorted(rated, key=lambda pair: -pair[1])[:count]]
    photos = context.map("Reading", small_photo, chosen)
    sweep = _sweep()

    rows: list[dict[str, Cell]] = []
    series: dict[str, dict[str, list[tuple[float, float]]]] = {"error": {}, "empty": {}}
    # One binning at a time, since only the last few fixed ones stay built.
    for done, (family, binning) in enumerate(sweep, 1):
        measured = context.map(
            f"Binning {done} of {len(sweep)}",
            partial(color_retention, binning=binning, threads=1),
            photos,
        )
        means = np.array(measured, float).mean(axis=0).tolist()
        row: dict[str, Cell] = {"binning": family, "parameters": _parameters(binning)}
        row |= {
            name.replace("_", " "): None if np.isnan(value) else value
            for name, value in zip(Retention._fields, means, strict=True)
        }
        rows.append(row)
        series["empty"].setdefault(family, []).append((means[0], means[1]))
        series["error"].setdefault(family, []).append((means[0], means[2]))
    return Report(
        "retention",
        {"photos": count, "candidates": len(rated)},
        [Table("Means over the photos", rows)],
        [
            Chart(title, "bins", y, series[measure], scatter=True, baseline="regular Lab")
            for title, y, measure in (
                ("Color error", "mean CIE94 error", "error"),
                ("Empty bins", "share of the bins", "empty"),
            )
        ],
    )


def _parameters(binning: Adaptive | Clustered | Regular) -> str:
    if isinstance(binning, Regular):
        return "×".join(map(str, binning.bins))
    return f"R {binning.radius}, γ {binning.separation}"
