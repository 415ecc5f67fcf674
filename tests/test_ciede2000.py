from pathlib import Path

import numpy as np
import pytest

import colorhist as ch


def ciede2000(x, y):
    return ch.delta_e(x, y, metric="ciede2000")


def by_angles(x, y):
    """The formula as it is published."""

    def vividness(chroma):
        return np.sqrt(chroma**7 / (chroma**7 + 25.0**7))

    def cos(degrees):
        return np.cos(np.radians(degrees))

    l, a, b = np.stack([x, y]).transpose(2, 0, 1)  # noqa: E741
    a = a * (1.5 - vividness(np.hypot(a, b).mean(0)) / 2)
    c, h = np.hypot(a, b), np.degrees(np.arctan2(b, a)) % 360
    turn = (h[1] - h[0] + 180) % 360 - 180
    hue, chroma, off = (h[0] + turn / 2) % 360, c.mean(0), (l.mean(0) - 50) ** 2
    t = 1 - 0.17 * cos(hue - 30) + 0.24 * cos(2 * hue)
    t += 0.32 * cos(3 * hue + 6) - 0.2 * cos(4 * hue - 63)
    dl = (l[1] - l[0]) / (1 + 0.015 * off / np.sqrt(20 + off))
    dc = (c[1] - c[0]) / (1 + 0.045 * chroma)
    dh = 2 * np.sqrt(c.prod(0)) * cos(90 - turn / 2) / (1 + 0.015 * chroma * t)
    tilt = 2 * vividness(chroma) * cos(90 - 60 * np.exp(-(((hue - 275) / 25) ** 2)))
    return np.sqrt(dl**2 + dc**2 + dh**2 - tilt * dc * dh)


def test_sharmas_published_pairs(level):
    table = np.loadtxt(Path(__file__).parent / "fixtures" / "ciede2000.txt")
    assert len(table) == 34
    for x, y in [(table[:, :3], table[:, 3:6]), (table[:, 3:6], table[:, :3])]:
        np.testing.assert_allclose(ciede2000(x, y), table[:, 6], rtol=0, atol=5e-5)


def test_it_matches_the_formula_with_angles(level):
    x, y = np.random.default_rng(0).uniform((0, -128, -128), (100, 128, 128), (2, 20001, 3))
    x[::7, 1:] = y[::5, 1:] = 0
    x[::3, 1:] /= 30
    np.testing.assert_allclose(ciede2000(x, y), by_angles(x, y), rtol=0, atol=1e-8)
    assert not ciede2000(x, x).any()


@pytest.mark.parametrize("hue", [(40, 0), (0, 40), (30, 20), (-30, 20)])
def test_opposite_hues_are_as_far_either_way(level, hue):
    x, y = (50, *hue), (50, -2 * hue[0], -2 * hue[1])
    assert ciede2000(x, y) == pytest.approx(ciede2000(y, x), abs=1e-12)


def test_types_shapes_and_mistakes():
    lab = ch.to_lab([(255, 0, 0), (0, 0, 255)])
    matrix = ciede2000(lab[:, None], lab)
    assert (matrix.shape, matrix.dtype) == ((2, 2), np.float32)
    assert np.isnan(ciede2000((50, np.nan, 0), (50, 0, 0)))
    with pytest.raises(ch.ArgumentError, match="'ciede2000'"):
        ch.delta_e(lab, lab, metric="2000")
