"""The descriptor's look in plain NumPy, at full precision, with a setting for each of its parts."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import colorhist as ch

TABLES = Path(__file__).parents[1] / "cpp/src/descriptor/look_tables.hpp"
LENGTH = 200

# Clockwise from the top.
NEIGHBORS = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def area_means(values, height, width):
    def along(values, size):
        edges = np.arange(size + 1) * len(values) / size
        cells = np.arange(len(values))
        parts = np.minimum(edges[1:, None], cells + 1) - np.maximum(edges[:-1, None], cells)
        return np.tensordot(parts.clip(0) * size / len(values), values, 1).swapaxes(0, 1)

    return along(along(values, height), width)


def shrink(image, height, width):
    return np.floor(area_means(image, height, width) + 0.5 + 1e-9).astype(np.uint8)


def to_working_size(image):
    scale = min((24576 / image[..., 0].size) ** 0.5, 1)
    return shrink(image, *(round(side * scale) for side in image.shape[:2])) if scale < 1 else image


def differences(plane):
    padded = np.pad(plane, 1, constant_values=np.nan)
    height, width = plane.shape
    around = [padded[1 + dy :, 1 + dx :][:height, :width] - plane for dy, dx in NEIGHBORS]
    return np.where(np.isnan(around), 0, around)


def luma(image):
    return image @ np.float32([77, 150, 29]) / 256


def levels(values):
    """Each value's share in each of four levels, shape (pixels, 4)."""
    place = np.log2(values.ravel() / 2.55 + 0.5).clip(0, 4) * 3 / 4
    return (1 - abs(np.round(place * 5)[:, None] / 5 - np.arange(4))).clip(0)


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
    joint = levels(np.sqrt(sobel_squared(luma(image)))).T @ levels(np.sqrt(color))
    return 160 * np.sqrt(joint / joint.sum()).ravel()


@dataclass
class Measures:
    lab: np.ndarray  # The mean color of each cell of RGB that occurs.
    shares: np.ndarray  # (3, cells): of the whole image, its center and its rim.
    texture: np.ndarray  # Patterns, patterns at half size, and edges.
    grid: np.ndarray  # Luma, 6×6.


def measure(image):
    """Of an RGB image that is no larger than the working size."""
    y, x = np.ix_(*(abs(2 * np.arange(side) + 1 - side) / side for side in image.shape[:2]))
    center = 254 * ((1 - y * y) * (1 - x * x)) ** 3 + 0.5
    rim = (10 * np.maximum(x, y) - 7).clip(0, 1)
    pixels = image.reshape(-1, 3)
    cells = pixels // 16 @ [256, 16, 1]
    sums = np.array([np.bincount(cells, w) for w in (None, center.ravel(), rim.ravel(), *pixels.T)])
    sums = sums[:, sums[0] > 0]
    lab = ch.to_lab((sums[3:] / sums[0] + 0.5).T.astype(np.uint8)[None])[0]
    shares = sums[:3] / (sums[:3].sum(1, keepdims=True) + 1e-30)
    half = shrink(image, (image.shape[0] + 1) // 2, (image.shape[1] + 1) // 2)
    texture = np.concatenate([patterns(image), patterns(half), edges(half)]).round()
    return Measures(lab, shares, texture, area_means(luma(image), 6, 6))


def tables():
    """The fitted constants, by their names in the source."""
    found = re.findall(r"(k\w+)((?:\[\d+\])+) =(.*?);", TABLES.read_text(), re.DOTALL)
    numbers = re.compile(r"-?\d+").findall
    return {
        name: np.array(numbers(values), int).reshape([int(size) for size in numbers(shape)])
        for name, shape, values in found
    }


def warp(lab):
    """To where plain distance follows CIE94, with lightness counted about half."""
    shrunk = 2 / (1 + np.sqrt(1 + 0.09 * np.hypot(lab[:, 1], lab[:, 2])))
    return np.column_stack([0.45 * lab[:, 0], shrunk * lab[:, 1], shrunk * lab[:, 2]])


def unit(values):
    return values / np.linalg.norm(values, axis=-1, keepdims=True)


def colors(item, landmarks):
    """The tempered shares of the landmarks in the whole image, and in its subject."""
    x, y = warp(item.lab), landmarks / 4
    squares = (y * y).sum(0) - 2 * x @ y
    weights = np.square(np.square((1 - (squares - squares.min(1, keepdims=True)) / 81).clip(0)))
    whole, center, rim = item.shares @ (weights / weights.sum(1, keepdims=True))
    return unit(np.array([whole, center * (center / (center + rim + 1e-30)) ** 2]) ** 0.25)


def capped(values, knee):
    """Short vectors as they are; long ones no longer than `knee`."""
    return values / np.sqrt(1 + values @ values / knee**2)


def look(item, fitted, *, whole=0.8, subject=0.75, texture=1.0, layout=1.0):
    """A vector of length LENGTH."""
    tempered = colors(item, fitted["kLandmarks"]) - fitted["kUsualColors"] / 4096
    whitened = fitted["kTextureAxes"] @ (item.texture - fitted["kUsualTexture"]) / 8192
    busy = np.sqrt(max(1 - (item.texture[70] / 160) ** 2, 0))
    grid = (item.grid - item.grid.mean()) / (128 * 6 * 2**0.5)
    left, right = grid[:, :3], grid[:, :2:-1]
    folded = np.stack([left + right, abs(left - right)], -1).ravel()
    parts = (
        whole * tempered[0],
        subject * tempered[1],
        texture * busy * capped(whitened, 1.5),
        layout * capped(folded, 1.2),
    )
    return (LENGTH * unit(np.concatenate(parts))).clip(-128, 127)


def columns(looks, fitted):
    """The stored forms of looks whose values are whole numbers."""
    gists = np.floor(looks @ (fitted["kGistAxes"].T / 512) + 0.5)
    codes = ((gists[:, :16] + 56) // 7).clip(0, 15).astype(np.uint8)
    return {
        "sketch": codes[:, :8] | codes[:, 8:] << 4,
        "gist": gists.astype(np.int8).view(np.uint8),
        "look": looks.astype(np.int8).view(np.uint8),
    }


def refined(wanted, unwanted):
    """The query for looks that a person has marked."""
    marked = np.vstack([wanted, *unwanted])
    ridge = np.eye(len(marked)) * LENGTH**2 / 2
    targets = np.arange(len(marked)) < len(wanted)
    return LENGTH * unit(np.linalg.solve(marked @ marked.T + ridge, targets) @ marked)


def similarities(looks):
    """Of all pairs."""
    squares = (looks * looks).sum(1)
    return (1 - (squares + squares[:, None] - 2 * looks @ looks.T) / (2 * LENGTH) ** 2).clip(0) ** 4
