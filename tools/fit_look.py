"""Fits the constants of a descriptor's look, and writes cpp/src/descriptor/look_tables.hpp.

    python tools/fit_look.py PHOTOS

The tables in use come from the 300 photos of BSDS500's train and val folders, on which no quality
is reported. No labels are used. New tables change stored bytes, and need a new descriptor version.
"""

import io
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

import colorhist as ch

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import naive_descriptor as naive

Array = NDArray[Any]
LANDMARKS, TEXTURE_AXES, GIST_AXES, VIEWS = 128, 28, 64, 12


def views(path: Path, random: np.random.Generator) -> Iterator[Array]:
    """A photo, and what should look like it: parts of it at other scales and in other lights."""
    photo = Image.open(path).convert("RGB")
    size = np.array(photo.size)
    for number in range(VIEWS):
        crop = size * (random.uniform(0.35, 1) if number else 1)
        corner = (size - crop) * random.random(2)
        longer = random.uniform(90, 190) if number % 3 == 1 else 190
        shown = (size * longer / size.max()).astype(int).tolist()
        view = photo.resize(shown, Image.Resampling.BOX, (*corner, *(corner + crop)))
        if number == 2:
            view.save(file := io.BytesIO(), "JPEG", quality=70)
            view = Image.open(file).convert("RGB")
        elif number == 3:
            view = view.filter(ImageFilter.GaussianBlur(0.7))
        elif number == 5:  # as if lit from the other side
            view = view.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        pixels = np.asarray(view)
        mean, contrast = pixels.mean((0, 1)), random.uniform(0.75, 1.25)
        gains = random.uniform(0.85, 1.15) * random.uniform(0.97, 1.03, 3)
        yield (((pixels - mean) * contrast + mean) * gains).clip(0, 255).astype(np.uint8)


def landmarks(items: list[naive.Measures], random: np.random.Generator) -> Array:
    """Colors all over the gamut, closer together where photos have many: k-means from far apart."""
    roots = (np.sqrt(item.shares[0]) for item in items)
    common = [random.choice(i.lab, 4, p=r / r.sum()) for i, r in zip(items, roots, strict=True)]
    anywhere = ch.to_lab(random.integers(0, 256, (len(items), 3), np.uint8))
    points = naive.warp(np.vstack([*common, anywhere]))
    chosen, gaps = [points[0]], np.full(len(points), np.inf)
    while len(chosen) < LANDMARKS:
        gaps = np.minimum(gaps, ((points - chosen[-1]) ** 2).sum(1))
        chosen.append(points[gaps.argmax()])
    centers = np.array(chosen)
    for _ in range(8):
        nearest = ((centers**2).sum(1) - 2 * points @ centers.T).argmin(1)
        centers = np.array([points[nearest == i].mean(0) for i in range(LANDMARKS)])
    return centers[centers[:, 0].argsort()]


def principal_axes(rows: Array, count: int) -> Array:
    """The directions of most variance, as rows."""
    return np.linalg.eigh(np.cov(rows.T))[1].T[::-1][:count]


def texture_axes(textures: Array) -> Array:
    """The directions in which photos differ most, measured against how the views of one differ."""
    by_photo = textures.reshape(-1, VIEWS, textures.shape[1])
    within = (by_photo - by_photo.mean(1, keepdims=True)).reshape(textures.shape)
    variances, axes = np.linalg.eigh(np.cov(within.T))
    whitening = (axes / np.sqrt(variances + 0.03 * variances.max())).T
    kept = principal_axes(textures @ whitening.T, TEXTURE_AXES) @ whitening
    return kept / np.sqrt((textures @ kept.T).var(0).sum())


def fit(items: list[naive.Measures]) -> dict[str, Array]:
    """The tables, by their names in the source."""
    marks = (4 * landmarks(items, np.random.default_rng(1))).T.round()
    textures = np.array([item.texture for item in items])
    fitted = {
        "kLandmarks": marks,
        # All of the mean would make any two rare colors alike, for lacking the common ones.
        "kUsualColors": (2048 * np.mean([naive.colors(item, marks) for item in items], 0)).round(),
        "kUsualTexture": textures.mean(0).round(),
        "kTextureAxes": (8192 * texture_axes(textures)).round(),
    }
    axes = principal_axes(np.array([naive.look(item, fitted) for item in items]), GIST_AXES)
    # Rounding must stretch no direction, or a gist would not bound the distance between looks.
    rounded = ((scale * axes).round() for scale in range(256, 0, -1))
    fitted["kGistAxes"] = next(table for table in rounded if np.linalg.norm(table, 2) <= 256)
    return fitted


COMMENTS = {
    "kLandmarks": "The three coordinates of each landmark, in quarters.",
    "kUsualColors": "Half the mean of the whole image's and the subject's colors, in 4096ths.",
    "kUsualTexture": "The mean of a Texture.",
    "kTextureAxes": "From a Texture to the look's values, in 8192ths.",
    "kGistAxes": "The principal axes of looks, in 256ths. They stretch no direction.",
}


def source(fitted: dict[str, Array]) -> str:
    """The tables as C++."""

    def braces(values: Array) -> str:
        inner = map(braces, values) if values.ndim > 1 else map(str, values.astype(int))
        return "{" + ", ".join(inner) + "}"

    lines = ["// Written by tools/fit_look.py.", "#pragma once", "", "#include <cstdint>", ""]
    lines += ["namespace colorhist::detail {", "// clang-format off"]
    for name, table in fitted.items():
        shape = "".join(f"[{size}]" for size in table.shape)
        lines += ["", f"/// {COMMENTS[name]}", f"inline constexpr std::int16_t {name}{shape} ="]
        lines += [line.replace(" ", "") for line in textwrap.wrap(braces(table) + ";", 132)]
    return "\n".join([*lines, "", "// clang-format on", "}  // namespace colorhist::detail", ""])


def measures(folder: Path) -> list[naive.Measures]:
    """Of all views of each photo in turn."""
    random = np.random.default_rng(0)
    paths = sorted(folder.rglob("*.jpg"))
    return [naive.measure(view) for path in paths for view in views(path, random)]


if __name__ == "__main__":
    naive.TABLES.write_text(source(fit(measures(Path(sys.argv[1])))))
