"""How often `monochrome` is true of color photos and of black-and-white versions of them, and how
smooth the order by color is."""

from harness import photos, print_table  # isort: skip

import numpy as np

import colorhist as ch
from monochrome_samples import MONOCHROME, MUTED

paths = photos("wang", 250) + photos("bsds", 150)
images = [ch.read_image(path) for path in paths]
rows = []
for name, change in ({"unchanged": lambda image, _: image} | MUTED | MONOCHROME).items():
    index, random = ch.Index(), np.random.default_rng(0)
    index.add(range(len(images)), (change(image, random) for image in images), threads=1)
    rows.append([name, f"{index.count(monochrome=True) / len(index):.3f}"])
print_table(["Photos", "Monochrome"], rows)

index = ch.Index()
index.add(range(len(images)), images, threads=1)
means = np.array([ch.to_lab(image).mean((0, 1)) for image in images])
orders = {"by color": index.sorted_by_color(), "shuffled": random.permutation(len(images))}
print_table(
    ["Order", "CIE94 between neighbors' mean colors"],
    [[name, f"{ch.delta_e(means[o[1:]], means[o[:-1]]).mean():.1f}"] for name, o in orders.items()],
)
