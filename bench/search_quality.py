"""How well descriptors rank photos, beside OpenCV's best histograms; and the error of `embed`."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from harness import photos, print_table  # isort: skip

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import colorhist as ch
from colorhist.evaluation import mean_average_precision

Scores = NDArray[np.float64]
Pixels = NDArray[np.uint8]
Labeled = Iterator[tuple[str, Pixels]]


def opencv(images: Sequence[Pixels], hsv: bool) -> Scores:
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


def labeled(folder: str) -> Labeled:
    return ((path.parent.name, ch.read_image(path)) for path in photos(folder))


def relit(image: Pixels, random: np.random.Generator) -> Pixels:
    mean, contrast = image.mean((0, 1)), random.uniform(0.75, 1.25)
    gains = random.uniform(0.85, 1.15) * random.uniform(0.97, 1.03, 3)
    return (((image - mean) * contrast + mean) * gains).clip(0, 255).astype(np.uint8)


def materials() -> Labeled:
    """Each VisTex texture at 18 scales, from 1 to 5, in changing light."""
    random, tiles = np.random.default_rng(0), list(labeled("vistex"))
    for first in range(0, len(tiles), 16):
        names, parts = zip(*tiles[first : first + 16], strict=True)
        whole = Image.fromarray(np.vstack([np.hstack(parts[i : i + 4]) for i in range(0, 16, 4)]))
        for side in np.geomspace(80, 400, 18):
            x, y = random.random(2) * (512 - side)
            view = whole.resize((200, 200), box=(x, y, x + side, y + side))
            yield names[0], relit(np.asarray(view), random)


def pasted() -> Labeled:
    """Each view of each object before a part of another photo, in changing light."""
    random, backdrops = np.random.default_rng(0), photos("bsds")
    for (name, image), (_, mask), path in zip(
        labeled("objects"), labeled("object-masks"), backdrops, strict=False
    ):
        backdrop = ch.read_image(path)[: len(image), : len(image)]
        yield name, relit(np.where(np.atleast_3d(mask)[..., :1] > 127, image, backdrop), random)


SETS: dict[str, Callable[[], Labeled]] = {
    "Wang": partial(labeled, "wang"),
    "Objects": partial(labeled, "objects"),
    "VisTex": partial(labeled, "vistex"),
    "Materials": materials,
    "Pasted": pasted,
}


def ranking(items: Labeled) -> dict[str, float]:
    """Each method's mAP."""
    classes, images = zip(*items, strict=True)
    described = ch.descriptors(images, threads=1)
    vectors = {dim: ch.embed(described, dim=dim, threads=1) for dim in (256, 128, 64)}
    methods = {
        "Adaptive histogram": -ch.pairwise_distances(ch.histograms(images, threads=1), threads=1),
        "OpenCV, RGB 8×8×8": opencv(images, hsv=False),
        "OpenCV, HSV 8×12×3": opencv(images, hsv=True),
        "`search`": searched(described, expand=False),
        "`search`, `expand=True`": searched(described, expand=True),
        **{f"`embed`, {dim} values": rows @ rows.T for dim, rows in vectors.items()},
    }
    return {name: mean_average_precision(scores, classes) for name, scores in methods.items()}


def marks(counts: Sequence[int]) -> Iterator[list[object]]:
    """mAP on the rest of Wang, before and after marking the first hits by their class."""
    classes, images = zip(*labeled("wang"), strict=True)
    described, index = ch.descriptors(images, threads=1), ch.Index()
    index.add(range(len(images)), described)

    def precisions(query: int, count: int) -> Iterator[float]:
        find = partial(index.search, described[query], k=len(index), threads=1)
        right, before = np.equal(classes, classes[query]), [hit.id for hit in find()]
        like, unlike = (
            [described[i] for i in before[1 : count + 1] if right[i] == same] for same in (1, 0)
        )
        for ids in (before, [hit.id for hit in find(like=like, unlike=unlike)]):
            ranks = 1 + np.flatnonzero(right[ids][~np.isin(ids, before[: count + 1])])
            yield np.mean(np.arange(1, len(ranks) + 1) / ranks)

    for count in counts:
        means = np.mean([list(precisions(query, count)) for query in range(len(index))], 0)
        yield [count, *(f"{mean:.3f}" for mean in means)]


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
    columns = [ranking(items()) for items in SETS.values()]
    print_table(
        ("mAP", *SETS), ([name, *(f"{of[name]:.3f}" for of in columns)] for name in columns[0])
    )
    print_table(("Hits marked", "mAP before", "After"), marks([3, 20]))
    print_table(("Query", "Original comes first"), copies(photos("wang")))
    header = "Mean error", "64", "128", "256", "512", "Top 10 in top 30, at 256"
    print_table(header, map(embedding, ("wang", "bsds", "vistex")))
