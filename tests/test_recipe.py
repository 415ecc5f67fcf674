"""The same file must always get the same descriptor, or old and new ones would mix in an index.

A failure here means that stored bytes changed: see docs/contributing.md. To print the digests of a
new descriptor version, run this file.
"""

import hashlib
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import colorhist as ch
from internals import COLUMNS, pack

GOLDEN = Path(__file__).parent / "fixtures" / "recipe"


def noise(height, width, channels):
    """From integers alone, so that no library's version can change it."""
    values = np.arange(height * width * channels, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ values >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return (values >> np.uint64(56)).astype(np.uint8).reshape(height, width, channels)


def blocks(height, width, side, channels=3):
    grain = noise(height, width, channels) // 16
    patches = noise(height // side + 1, width // side + 1, channels).repeat(side, 0).repeat(side, 1)
    return patches[:height, :width] // 16 * 15 + grain


def on_white():
    picture = np.full((300, 240, 3), 250, np.uint8)
    picture[60:250, 50:180] = blocks(190, 130, 40)
    return picture


def cutout():
    picture = blocks(200, 260, 25, 4)
    picture[:30], picture[:, -50:, 3] = 0, 0
    return picture


def saved(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


CASES = {
    "not scaled": lambda: ch.describe(blocks(40, 50, 9)),
    "scaled down, with more bins than fit": lambda: ch.describe(blocks(333, 501, 17)),
    "sampled": lambda: ch.describe(blocks(1100, 1500, 90)),
    "gray": lambda: ch.describe(blocks(150, 200, 20, 1)[..., 0]),
    "on a backdrop": lambda: ch.describe(on_white()),
    "with alpha": lambda: ch.describe(saved(cutout())),
    "masked": lambda: ch.describe(blocks(200, 260, 25), mask=cutout()[..., 3]),
    "a JPEG decoded at a quarter": lambda: ch.describe(GOLDEN / "large.jpg"),
}


def digests(descriptor):
    """One for each column, to show which part changed."""
    return " ".join(hashlib.sha256(c).hexdigest()[:8] for c in pack([descriptor]).values())


@pytest.mark.parametrize("case", CASES)
def test_stored_bytes_are_as_they_were(case, level):
    known = dict(line.split(": ") for line in (GOLDEN / "digests.txt").read_text().splitlines())
    found, expected = (
        dict(zip(COLUMNS, text.split(), strict=True))
        for text in (digests(CASES[case]()), known[case])
    )
    assert found == expected


def test_the_jpeg_is_decoded_at_a_reduced_size():
    path = GOLDEN / "large.jpg"
    assert ch.describe(path) != ch.describe(ch.read_image(path))


def test_a_descriptor_fits_its_size():
    assert sum(COLUMNS.values()) <= 2750


if __name__ == "__main__":
    print("\n".join(f"{name}: {digests(make())}" for name, make in CASES.items()))
