"""Seeded inputs for the tests."""

import numpy as np
from hypothesis import strategies

import colorhist as ch
from internals import COLUMNS

seeds = strategies.integers(0, 2**32 - 1)


def noise(height, width, channels=3, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, channels), np.uint8)


def solid(color, height=20, width=30):
    return np.full((height, width, len(color)), color, np.uint8)


def stripes(colors, width=10, height=20):
    return np.hstack([solid(color, height, width) for color in colors])


def patches(height, width, seed=0):
    """Blocks of a few colors with some noise, so that neighbors often share a bin."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 6, (height // 3 + 1, width // 4 + 1))
    colors = random.integers(0, 256, (6, 3))[blocks.repeat(3, 0).repeat(4, 1)[:height, :width]]
    return np.clip(colors + random.normal(0, 9, colors.shape), 0, 255).astype(np.uint8)


def random_histogram(seed, bins=None):
    random = np.random.default_rng(seed)
    bins = bins or int(random.integers(1, 70))
    return ch.Histogram(ch.to_lab(noise(1, bins, seed=seed)[0]), random.exponential(size=bins))


def random_segment(rows, seed, low=0, high=256):
    """Stored descriptors that are nothing but random bytes."""
    random = np.random.default_rng(seed)
    return {name: random.integers(low, high, (rows, n), np.uint8) for name, n in COLUMNS.items()}


def hex_of(color):
    return "#" + bytes(map(int, color)).hex()
