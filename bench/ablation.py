"""What each part of the descriptor adds: mAP with that part left out, by the tests' NumPy model."""

from harness import photos, print_table  # isort: skip

import numpy as np

import colorhist as ch
from colorhist.evaluation import mean_average_precision
from naive_descriptor import measure, shrink, similarities

VARIANTS = {
    "Everything": {},
    "No tempering": {"power": 1},
    "No activity levels": {"split": False},
    "No patterns at full size": {"texture": np.r_[35:86]},
    "No patterns at half size": {"texture": np.r_[:35, 70:86]},
    "No edges": {"texture": np.r_[:70]},
    "No patterns or edges": {"texture": slice(0)},
    "Lightness counted in full": {"lightness": 1},
    "Radius 10": {"radius": 10},
}


def column(folder: str) -> list[str]:
    paths = photos(folder)
    items = []
    for path in paths:
        image = ch.read_image(path)
        scale = min((24576 / image[..., 0].size) ** 0.5, 1)
        items.append(measure(shrink(image, *(round(side * scale) for side in image.shape[:2]))))
    labels = [path.parent.name for path in paths]
    return [
        f"{mean_average_precision(similarities(items, **options), labels):.3f}"
        for options in VARIANTS.values()
    ]


if __name__ == "__main__":
    rows = zip(VARIANTS, column("wang"), column("vistex"), strict=True)
    print_table(("mAP", "Wang", "VisTex"), rows)
