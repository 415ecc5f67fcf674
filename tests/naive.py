"""Slow, obvious float64 versions of the formulas in docs/methods.md, to test the core against."""

import colorsys
import math
from collections import Counter
from fractions import Fraction

import numpy as np

TO_XYZ = np.array(
    [
        [0.4124564, 0.3575761, 0.1804375],
        [0.2126729, 0.7151522, 0.0721750],
        [0.0193339, 0.1191920, 0.9503041],
    ]
) / np.array([[0.95047], [1.0], [1.08883]])
GAMUT_LOW = np.array([0, -86.18271642, -107.86016175])
GAMUT_HIGH = np.array([100, 98.23431189, 94.47797505])


def to_lab(rgb, top=255):
    x = np.asarray(rgb, float) / top
    xyz = np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4) @ TO_XYZ.T
    f = np.where(xyz > 216 / 24389, np.cbrt(xyz), (24389 / 27 * xyz + 16) / 116)
    fx, fy, fz = np.moveaxis(f, -1, 0)
    return np.stack([116 * fy - 16, 500 * (fx - fy), 200 * (fy - fz)], -1)


def in_gamut(lab):
    fy = (lab[..., 0] + 16) / 116
    f = np.stack([fy + lab[..., 1] / 500, fy, fy - lab[..., 2] / 200], -1)
    linear = (
        np.where(f**3 > 216 / 24389, f**3, (116 * f - 16) * 27 / 24389) @ np.linalg.inv(TO_XYZ).T
    )
    return ((linear >= 0) & (linear <= 1)).all(-1)


def delta_e(p, q):
    p, q = np.asarray(p, float), np.asarray(q, float)
    c1, c2 = np.hypot(p[..., 1], p[..., 2]), np.hypot(q[..., 1], q[..., 2])
    mean, step = np.sqrt(c1 * c2), p - q
    hue = np.maximum(step[..., 1] ** 2 + step[..., 2] ** 2 - (c1 - c2) ** 2, 0)
    return np.sqrt(
        step[..., 0] ** 2 + ((c1 - c2) / (1 + 0.045 * mean)) ** 2 + hue / (1 + 0.015 * mean) ** 2
    )


def nearest(lab, centers):
    return delta_e(lab[..., None, :], centers).argmin(-1)


def correlation(g, h, radius=10):
    alpha = np.minimum(delta_e(g.lab[:, None], h.lab) / radius, 2)
    return g.weights @ (1 - 3 * alpha / 4 + alpha**3 / 16) @ h.weights


def similarity(g, h, radius=10):
    norms = math.sqrt(correlation(g, g, radius) * correlation(h, h, radius))
    return min(correlation(g, h, radius) / norms, 1)


def bin_distance(g, h, metric):
    if metric == "jensen":
        return sum(
            x * math.log(2 * x / (x + y))
            for p in ((g, h), (h, g))
            for x, y in zip(*p, strict=True)
            if x
        )
    return np.linalg.norm(g - h, 1 if metric == "l1" else 2)


def literal_bins(lab, radius=10, separation=1.5):
    centers = []
    for _ in range(10):
        members = [[] for _ in centers]
        for pixel in lab.reshape(-1, 3):
            distances = delta_e(pixel, np.reshape(centers, (-1, 3)))
            if not centers or distances.min() >= separation * radius:
                centers.append(pixel)
                members.append([pixel])
            elif distances.min() <= radius:
                members[distances.argmin()].append(pixel)
        centers = [np.mean(pixels, 0) for pixels in members if len(pixels) >= 10]
    return np.array(centers)


def rgb_labels(image, bins):
    places = image[..., :3].astype(int) * bins // 256
    return np.ravel_multi_index(np.moveaxis(places, -1, 0), bins)


def hsv_labels(image, bins):
    def label(pixel):
        # Every true value is a fraction with a small denominator, which rounding cannot hide.
        hsv = [Fraction(x).limit_denominator(1530) for x in colorsys.rgb_to_hsv(*pixel / 255)]
        return np.ravel_multi_index(
            [min(int(x * n), n - 1) for x, n in zip(hsv, bins, strict=True)], bins
        )

    return np.apply_along_axis(label, -1, image[..., :3])


def lab_bins_and_labels(lab, bins):
    size = (GAMUT_HIGH - GAMUT_LOW) / bins
    centers = GAMUT_LOW + (np.indices(bins).reshape(3, -1).T + 0.5) * size
    kept = centers[in_gamut(centers)]
    places = np.clip(((lab - GAMUT_LOW) // size).astype(int), 0, np.array(bins) - 1)
    return kept, nearest(centers, kept)[np.ravel_multi_index(np.moveaxis(places, -1, 0), bins)]


def neighbors(values, visible, y, x, offsets):
    """Borders repeat, and a hidden neighbor counts as a copy of the center."""
    height, width = visible.shape
    places = [
        (min(max(y + dy, 0), height - 1), min(max(x + dx, 0), width - 1)) for dy, dx in offsets
    ]
    return [values[place] if visible[place] else values[y, x] for place in places]


def pixel_weights(name, lab, labels, visible, side=3):
    weights = np.zeros(visible.shape)
    square = [(dy - side // 2, dx - side // 2) for dy in range(side) for dx in range(side)]
    for y, x in zip(*np.nonzero(visible), strict=True):
        if "laplacian" in name:
            around = neighbors(lab, visible, y, x, [(-1, 0), (1, 0), (0, -1), (0, 1)])
            size = np.linalg.norm(sum(color - lab[y, x] for color in around))
            formulas = {
                "laplacian_squared": size**2,
                "laplacian": size,
                "inverse_laplacian": 1 / (1 + size),
            }
        else:
            counts = Counter(neighbors(labels, visible, y, x, square))
            own, most, area = counts[labels[y, x]], max(counts.values()), side * side
            total = sum(n * math.log(n) for n in counts.values())
            formulas = {
                "probability": 1 / own,
                "entropy": 1 - total / (area * math.log(area)),
                "fuzzy_probability": most / own,
                "fuzzy_entropy": (area * math.log(most) - total) / (most * math.log(area)),
            }
        weights[y, x] = formulas[name]
    return weights


def window_counts(labels, weights, bins, grid):
    (height, width), (rows, columns) = labels.shape, grid
    window = (np.arange(height) * rows // height)[:, None] * columns + np.arange(
        width
    ) * columns // width
    counts = np.bincount((window * bins + labels).ravel(), weights.ravel(), rows * columns * bins)
    return counts.reshape(-1, bins)


def accumulate(counts, kind, exponent=0.5):
    used = counts[counts.sum(1) > 0]
    shares = used / used.sum(1, keepdims=True)
    if kind == "additive":
        return (shares**exponent).sum(0)
    return np.exp(np.log(1 + shares).mean(0)) - 1
