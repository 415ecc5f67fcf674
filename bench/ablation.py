"""What each part of the look adds: mAP with that part left out, by the tests' NumPy model."""

from harness import print_table  # isort: skip

import numpy as np

import naive_descriptor as naive
from colorhist.evaluation import mean_average_precision
from search_quality import SETS, Labeled

VARIANTS = {
    "Everything": {},
    "No whole image": {"whole": 0},
    "No subject": {"subject": 0},
    "No texture": {"texture": 0},
    "No layout": {"layout": 0},
}


def column(items: Labeled) -> list[str]:
    measured = ((name, naive.measure(naive.to_working_size(image))) for name, image in items)
    classes, measures = zip(*measured, strict=True)
    fitted = naive.tables()

    def figure(options: dict[str, int]) -> str:
        looks = np.array([naive.look(item, fitted, **options) for item in measures])
        return f"{mean_average_precision(naive.similarities(looks), classes):.3f}"

    return list(map(figure, VARIANTS.values()))


if __name__ == "__main__":
    columns = (column(items()) for items in SETS.values())
    print_table(("mAP", *SETS), zip(VARIANTS, *columns, strict=True))
