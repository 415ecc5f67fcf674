"""Masks against true ones and GrabCut, and the words for products against the shop's labels."""

import csv

from harness import VERSUS, each, photos, print_table, versus  # isort: skip

import cv2
import numpy as np

import colorhist as ch
from internals import COLOR_WORDS


def grabcut(pixels):
    """Three rounds, from a box just inside the edge."""
    labels, (height, width) = np.zeros(pixels.shape[:2], np.uint8), pixels.shape[:2]
    cv2.grabCut(
        pixels, labels, (5, 5, width - 10, height - 10), None, None, 3, cv2.GC_INIT_WITH_RECT
    )
    return labels % 2 == 1


def masks():
    """The overlap with true masks, the time for one, and how many ordinary photos lose pixels."""
    objects = [ch.read_image(path) for path in photos("objects")]
    truths = [ch.read_image(path)[..., 0] > 127 for path in photos("object-masks")]

    def ours(pixels):
        return ch.background_mask(pixels, threads=1)

    def overlap(method, step):
        pairs = zip(map(method, objects[::step]), truths[::step], strict=True)
        return f"{np.mean([(mask & true).sum() / (mask | true).sum() for mask, true in pairs]):.3f}"

    cut = np.mean([not ours(path).all() for path in photos("bsds")])
    rows = [
        ("IoU on objects", overlap(ours, 1)),
        ("On every 23rd: ours; GrabCut", f"{overlap(ours, 23)}; {overlap(grabcut, 23)}"),
        ("Share of bsds that loses pixels", f"{cut:.3f}"),
    ]
    print_table(("Masks", "Result"), rows)
    few = objects[::47]
    jobs = each(ours, few), each(grabcut, few)
    print_table(VERSUS, [versus("A mask", *jobs, per=len(few), rounds=2)])


def words():
    """On the half of the products that the model was not fitted on, and in a search of all."""
    paths = photos("products")
    with (paths[0].parent / "labels.csv").open(newline="") as file:
        colors = {row["file"]: row["color"].lower() for row in csv.DictReader(file)}
    labels = [
        {"grey": "gray", "navy blue": "blue"}.get(c, c) for c in (colors[p.name] for p in paths)
    ]
    known = [row for row, label in enumerate(labels) if label in COLOR_WORDS]
    ranked = {row: list(ch.subject_colors(paths[row])) for row in known if row % 2}
    rows = [
        (name, f"{np.mean([labels[row] in found[:count] for row, found in ranked.items()]):.3f}")
        for name, count in (("The first word is the label", 1), ("One of the first two is", 2))
    ]
    index = ch.Index()
    index.add(map(str, known), [paths[row] for row in known])
    hits = [
        labels[int(hit.id)] == word
        for word in COLOR_WORDS
        for hit in index.search_colors([word], subject=True, k=20)
    ]
    rows.append(("Top 20 for a word with that label", f"{np.mean(hits):.3f}"))
    print_table(("Products", "Result"), rows)


if __name__ == "__main__":
    masks()
    words()
