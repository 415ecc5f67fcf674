"""How well descriptors rank photos, beside OpenCV's best histograms; and the error of `embed`."""

import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from harness import photos, print_table  # isort: skip

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import colorhist as ch
from colorhist.evaluation import average_precisions, knn_accuracy

Scores = NDArray[np.float64]


def opencv(images: Sequence[NDArray[np.uint8]], hsv: bool) -> Scores:
    """Bhattacharyya coefficients."""
    bins, ranges = ([8, 12, 3], [0, 180, 0, 256, 0, 256]) if hsv else ([8, 8, 8], [0, 256] * 3)
    converted = (cv2.cvtColor(image, cv2.COLOR_RGB2HSV) if hsv else image for image in images)
    counts = np.array([cv2.calcHist([i], [0, 1, 2], None, bins, ranges).ravel() for i in converted])
    roots = np.sqrt(counts / counts.sum(1, keepdims=True), dtype=float)
    return roots @ roots.T


def searched(described: Sequence[ch.Descriptor], expand: bool) -> Scores:
    index = ch.Index()
    index.add(range(len(described)), described)
    scores = np.zeros((len(described), len(described)))
    for row, query in zip(scores, described, strict=True):
        for hit in index.search(query, k=len(index), expand=expand, threads=1):
            row[hit.id] = hit.score
    return scores


def ranking(folder: str) -> None:
    paths = photos(folder)
    images = [ch.read_image(path) for path in paths]
    classes = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    described = ch.descriptors(images, threads=1)

    def row(name: str, scores: Scores) -> list[str]:
        precisions = average_precisions(scores, classes)
        halves = (precisions[classes % 2 == half].mean() for half in (0, 1))
        figures = precisions.mean(), *halves, knn_accuracy(scores, classes, k=1)
        return [name, *(f"{figure:.3f}" for figure in figures)]

    rows = (
        row("Adaptive histogram", -ch.pairwise_distances(ch.histograms(images, threads=1))),
        row("OpenCV, RGB 8×8×8", opencv(images, hsv=False)),
        row("OpenCV, HSV 8×12×3", opencv(images, hsv=True)),
        row("`search`", searched(described, expand=False)),
        row("`search`, `expand=True`", searched(described, expand=True)),
    )
    print_table((folder, "mAP", "Tuning half", "Other half", "Top 1"), rows)


def resaved(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=75)
    return file.getvalue()


COPIES: dict[str, Callable[[Image.Image], Image.Image | bytes]] = {
    "Half size": lambda image: image.resize((image.width // 2, image.height // 2)),
    "JPEG quality 75": resaved,
    "Mirrored": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "Quarter size": lambda image: image.resize((image.width // 4, image.height // 4)),
}


def copies(paths: Sequence[Path]) -> Iterator[tuple[str, str]]:
    index = ch.Index()
    index.add(range(len(paths)), paths, threads=1)
    images = [Image.fromarray(ch.read_image(path)) for path in paths]
    for name, copy in COPIES.items():
        firsts = [index.search(copy(image), k=1, threads=1)[0].id for image in images]
        yield name, f"{np.mean(np.equal(firsts, range(len(paths)))):.1%}"


def embedding(folder: str) -> list[str]:
    histograms = ch.histograms(photos(folder, 500), threads=1)
    scores = 1 - ch.pairwise_distances(histograms, threads=1)
    pairs = np.triu_indices(len(scores), 1)
    vectors = [ch.embed(histograms, dim=dim, threads=1) for dim in (64, 128, 256, 512)]
    errors = [f"{abs(v @ v.T - scores)[pairs].mean():.4f}" for v in vectors]
    nearest = np.argsort(-scores)[:, :10, None]
    shortlist = np.argsort(-vectors[2] @ vectors[2].T)[:, None, :30]
    return [folder, *errors, f"{(nearest == shortlist).any(2).mean():.3f}"]


if __name__ == "__main__":
    ranking("wang")
    ranking("vistex")
    print_table(("Query", "Original comes first"), copies(photos("wang")))
    header = "Mean error", "64", "128", "256", "512", "Top 10 in top 30, at 256"
    print_table(header, map(embedding, ("wang", "bsds", "vistex")))
