"""Among images that are much alike, no shortlist loses the best matches."""

from functools import partial

import numpy as np
import pytest

import colorhist as ch
from colorhist.evaluation.lookalikes import frame, lookalikes, screenshot

COUNT = 1500


@pytest.mark.parametrize("kind", ["screenshots", "frames"])
def test_the_default_search_is_as_good_as_the_exact_one(photos, kind):
    scene = ch.read_image(photos[-2])[::8, ::8]
    draw = partial(frame, scene=scene) if kind == "frames" else lambda r: screenshot(r)[::3, ::3]
    index = ch.Index()
    index.add(range(COUNT), lookalikes(draw, COUNT), threads=1)
    for number, image in enumerate(lookalikes(draw, 2)):
        whole, part = index[number], image[len(image) // 4 :, : image.shape[1] // 2]
        for search, query in [
            (index.search, whole),
            (index.search, whole.histogram),
            (index.search_region, whole),
            (index.search_region, part),
        ]:
            default, exact = (search(query, exact=exact) for exact in (False, True))
            assert np.subtract([s for _, s in exact], [s for _, s in default]).max() <= 0.002
            assert query is part or number in dict(default)
            assert len(search(query, min_score=exact[-1].score - 0.002)) == 10
