"""The descriptor in plain NumPy, at full precision, with a switch for each of its parts."""

from dataclasses import dataclass

import numpy as np

import colorhist as ch

# Clockwise from the top.
NEIGHBORS = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def shrink(image, height, width):
    """Averages over areas."""

    def along(values, size):
        edges = np.arange(size + 1) * len(values) / size
        cells = np.arange(len(values))
        parts = np.minimum(edges[1:, None], cells + 1) - np.maximum(edges[:-1, None], cells)
        return np.tensordot(parts.clip(0) * size / len(values), values, 1).swapaxes(0, 1)

    return np.floor(along(along(image, height), width) + 0.5 + 1e-9).astype(np.uint8)


def shifted(plane, dy, dx, fill):
    padded = np.pad(plane, 2, constant_values=fill)
    return padded[2 + dy : 2 + dy + plane.shape[0], 2 + dx : 2 + dx + plane.shape[1]]


def differences(plane):
    return np.nan_to_num([shifted(plane, dy, dx, np.nan) - plane for dy, dx in NEIGHBORS])


def luma(image):
    return image @ np.float32([77, 150, 29]) / 256


def levels(values, lowest):
    """Each value's share in each of four levels, shape (pixels, 4)."""
    place = np.log2((values.ravel() / 2.55 + 0.5) / lowest).clip(0, 4) * 3 / 4
    return (1 - abs(np.round(place * 5)[:, None] / 5 - np.arange(4))).clip(0)


def activity(image):
    def box(plane):
        rows = sum(shifted(plane, step, 0, 0) for step in range(-2, 3))
        return sum(shifted(rows, 0, step, 0) for step in range(-2, 3))

    laplacian = abs(differences(luma(image))[::2].sum(0))
    return levels(box(laplacian) / box(np.ones_like(laplacian)), 2)


def pattern_class(code):
    bits = [code >> k & 1 for k in range(8)]
    starts = [k for k in range(8) if bits[k] and not bits[k - 1]]
    if len(starts) != 1:
        return 0, 2 if starts else bits[0]
    middle = (2 * starts[0] + sum(bits) - 1) % 16
    return sum(bits), min(middle, 16 - middle)


CLASSES = np.unique([pattern_class(code) for code in range(256)], axis=0, return_inverse=True)[1]


def patterns(image):
    around = differences(luma(image)).reshape(8, -1)
    pixels = around.shape[1]
    codes = 2 ** np.arange(8) @ (around > 0)
    weights = np.bincount(CLASSES.ravel()[codes], abs(around).mean(0), 35) + 0.1 * pixels / 35
    return 255 * np.sqrt((weights / weights.sum() * pixels + 100 / 35) / (pixels + 100))


def edges(image):
    def sobel_squared(plane):
        n, ne, e, se, s, sw, w, nw = differences(plane)
        x, y = ne + 2 * e + se - nw - 2 * w - sw, sw + 2 * s + se - nw - 2 * n - ne
        return (x * x + y * y) / 64

    r, g, b = np.moveaxis(image.astype(np.float32), 2, 0)
    color = sobel_squared(r - g) + sobel_squared((r + g) / 2 - b)
    joint = levels(np.sqrt(sobel_squared(luma(image))), 1).T @ levels(np.sqrt(color), 1)
    return 160 * np.sqrt(joint / joint.sum()).ravel()


@dataclass
class Measures:
    lab: np.ndarray
    levels: np.ndarray  # (bins, 4)
    texture: np.ndarray  # Patterns, patterns at half size, and edges.


def measure(image):
    """Of an RGB image that is no larger than the working size."""
    bins = ch.histogram(image, binning=ch.Adaptive(radius=6.5), threads=1)
    labels = ch.quantize(image, bins, threads=1).ravel()
    counts = [np.bincount(labels, level, len(bins)) for level in activity(image).T]
    half = shrink(image, (image.shape[0] + 1) // 2, (image.shape[1] + 1) // 2)
    texture = np.concatenate([patterns(image), patterns(half), edges(half)])
    return Measures(bins.lab, np.transpose(counts), texture)


def overlaps(x, y, radius):
    alpha = np.minimum(ch.delta_e(x[:, None], y[None]) / radius, 2)
    return (1 - 3 * alpha / 4 + alpha**3 / 16).clip(0)


def similarities(items, *, split=True, power=3 / 8, lightness=0.5, radius=8, texture=slice(None)):
    """Of all pairs of Measures."""
    histograms = []
    for item in items:
        lab = item.lab * [lightness, 1, 1]
        weights = item.levels if split else item.levels.sum(1, keepdims=True)
        weights = weights * (overlaps(lab, lab, radius) @ weights + 1e-30) ** (power - 1)
        # Set far apart in lightness, the levels cannot overlap each other.
        apart = [lab + np.array([200 * level, 0, 0]) for level in range(weights.shape[1])]
        histograms.append(ch.Histogram(np.concatenate(apart), weights.T.ravel()))
    colors = 1 - ch.pairwise_distances(histograms, radius=radius, threads=1)
    vectors = np.array([item.texture[texture] for item in items])
    squares = (vectors**2).sum(1)
    return colors * np.exp((2 * vectors @ vectors.T - squares - squares[:, None]) / 24000)
