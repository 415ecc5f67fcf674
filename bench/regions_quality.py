"""How well search_region finds pasted objects that have been changed."""

from harness import photos, print_table  # isort: skip

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance

import colorhist as ch
from colorhist import evaluation as ev
from internals import pack, search_region

rng = np.random.default_rng(0)


def measure(name, queries, images, labels, boxes):
    """Mean average precision over the whole ranking, and how many of the right boxes are found."""
    segment = pack([ch.describe(image, threads=1) for image in images])
    labels, boxes = np.asarray(labels), np.asarray(boxes)
    scores, found_boxes = np.zeros((len(queries), len(labels))), np.zeros_like(boxes)
    for label, query in enumerate(queries):
        found = search_region([segment], query, k=len(labels), threads=1)
        scores[label, found.rows] = found.scores
        relevant = labels[found.rows] == label
        found_boxes[found.rows[relevant]] = found.boxes[relevant]
    precision = ev.mean_average_precision(scores, labels, query_labels=range(len(queries)))
    return name, f"{precision:.3f}", f"{np.mean(ev.box_overlap(found_boxes, boxes) >= 0.5):.1%}"


def scaled(image, across, down):
    return image.resize((round(image.width * across), round(image.height * down)))


def lit(image, gains):
    return ImageEnhance.Brightness(image).enhance(rng.choice(gains))


def star(image):
    """The image inside a five-pointed star, which covers about 40% of its box."""
    turns = np.arange(10) * np.pi / 5
    points = 0.5 + np.c_[np.sin(turns), np.cos(turns)] * np.tile([[0.5], [0.25]], (5, 1))
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).polygon((points * image.size).ravel().tolist(), 255)
    return Image.merge("RGBA", (*image.split(), mask)).crop(mask.getbbox())


CHANGES = {
    "Unchanged": lambda patch: patch,
    "Mirrored": lambda patch: patch.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "15% darker or lighter": lambda patch: lit(patch, (0.85, 1.15)),
    "30% darker or lighter": lambda patch: lit(patch, (0.7, 1.3)),
    "Turned by 90°": lambda patch: patch.transpose(Image.Transpose.ROTATE_90),
    "Turned by 30°": lambda patch: patch.convert("RGBA").rotate(30, expand=True),
    "Stretched by a third": lambda patch: scaled(patch, 4 / 3, 1),
    "A quarter cut off": lambda patch: patch.crop((patch.width // 4, 0, *patch.size)),
    "Half that size": lambda patch: scaled(patch, 0.5, 0.5),
}


def changed_row(name, sources, hosts, change):
    """40 crops of any shape, each pasted over 4% to 20% of 10 other photos and saved as JPEG."""
    images, boxes = [], []
    for source in sources:
        for index in rng.choice(len(hosts), 10, replace=False):
            host = hosts[index].copy()
            scale = np.sqrt(rng.uniform(0.04, 0.2) * np.prod(host.size) / np.prod(source.size))
            patch = change(scaled(source, scale, scale))
            corner = rng.integers(np.maximum(np.subtract(host.size, patch.size), 1))
            host.paste(patch, tuple(corner), patch if patch.mode == "RGBA" else None)
            host.save(file := io.BytesIO(), "JPEG", quality=80)
            images.append(file.getvalue())
            boxes.append(np.minimum(np.r_[corner, corner + patch.size] / (host.size * 2), 1))
    return measure(name, sources, images, np.arange(len(images)) // 10, boxes)


def changed_rows():
    hosts = [Image.open(path).convert("RGB") for path in photos("wang", 300)]
    crops = []
    for path in photos("bsds", 40):
        photo = Image.open(path).convert("RGB")
        size = np.rint(180 * np.exp(rng.uniform(-0.5, 0.5) * np.array([1, -1]))).astype(int)
        corner = rng.integers(photo.size - size)
        crops.append(photo.crop((*corner.tolist(), *(corner + size).tolist())))
    for name, change in CHANGES.items():
        yield changed_row(name, crops, hosts, change)
    yield changed_row("Cut to a star, with alpha", list(map(star, crops)), hosts, lambda x: x)


if __name__ == "__main__":
    print_table(("Test", "mAP", "Boxes with IoU ≥ 0.5"), changed_rows())
