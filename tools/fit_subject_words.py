"""Fits the model that names photographed colors, and writes cpp/src/kernels/subject_weights.hpp.

    pip install autograd
    COLORHIST_DATA=... python tools/fit_subject_words.py

The model is a logistic regression from terms of a Lab color, and of the subject around it, to the
eleven words. It is fitted on every other photo of `products`, so that a subject's mean chances put
the shop's label first; bench/subjects_quality.py measures the other half. Plain subjects of random
colors must keep their words, or the shop's habits would turn a true gray black. The weights decide
stored bytes.
"""

import csv
import os
from pathlib import Path

import autograd.numpy as np
from autograd import grad

import colorhist as ch
from colorhist import _core
from colorhist._histogram import wrap

WORDS = list(_core.COLOR_WORDS)
LABELS = {word: word for word in WORDS} | {
    "burgundy": "red",
    "charcoal": "gray",
    "coffee brown": "brown",
    "grey": "gray",
    "grey melange": "gray",
    "lavender": "purple",
    "maroon": "red",
    "mustard": "yellow",
    "navy blue": "blue",
    "off white": "white",
    "olive": "green",
    "tan": "brown",
    "turquoise blue": "blue",
}
COLORS = 64  # The heaviest of each photo.
HALF_CHROMA = 12  # kHalfChroma in kernels/subject.cpp.
SPREAD_UNIT = 16  # kSpreadUnit in subject/naming.cpp.
BALANCE = 0.15  # How far rare words are weighted up: 0 not at all, and 1 to equal the others.

PLAIN_SUBJECTS, PLAIN_SPREAD = 12000, 7  # How many, and the most that their L spreads.
LEAST_AGREEMENT, PLAIN_PULL = 0.55, 4
VIVID_CHROMA = 40  # From here on, only the plain word will do.
SURELY_BLACK, BLACK_LIFT, WHITE_SHADE = 24, 15, 9  # In units of L.

STEPS, RATE, BATCH, PLAIN_BATCH = 500, 0.12, 128, 600
DAMPING = {"colors": 7e-5, "context": 3e-3}
OUTPUT = Path(__file__).parents[1] / "cpp" / "src" / "kernels" / "subject_weights.hpp"


def inputs(lab):
    """The terms of each color, in the kernel's order, and its plain word as a row of 0 and 1."""
    chroma = np.hypot(lab[:, 1], lab[:, 2])
    u, v, c = np.array([lab[:, 1], lab[:, 2], chroma - HALF_CHROMA]) / (chroma + HALF_CHROMA)
    t, u2, v2 = lab[:, 0] / 50 - 1, u * u - v * v, 2 * u * v
    terms = [t**0, u, v, c, u2, v2]
    terms += [t * term for term in terms] + [t * t * term for term in terms[:4]]
    terms += [t**3, u * c, v * c, c * c, u * u2 - v * v2, u * v2 + v * u2]
    words = [WORDS.index(word) for word in ch.Histogram(lab, np.ones(len(lab))).names]
    return np.array(terms, np.float32).T, np.eye(len(WORDS), dtype=np.float32)[words]


def products(folder):
    """Of each photo: its colors' terms, plain words and weights, their spread, and its label."""
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))[::2]
    for row in rows:
        if label := LABELS.get(row["color"].lower()):
            colors = wrap(_core.subject_histogram(ch.read_image(folder / row["file"])))
            spread = np.sqrt(np.cov(colors.lab[:, 0], aweights=colors.shares, bias=True))
            heaviest = np.resize(np.argsort(-colors.shares, kind="stable"), COLORS)
            weights = np.float32(colors.shares[heaviest] * (np.arange(COLORS) < len(colors)))
            yield *inputs(colors.lab[heaviest]), weights / weights.sum(), spread, WORDS.index(label)


def plain_subjects(random):
    """The same for subjects of one color, many near gray, with the words that each may get."""
    rgb, gray = (random.uniform(-30, 285, (PLAIN_SUBJECTS, n)) for n in (3, 1))
    saturation = random.uniform(-0.1, 1.2, gray.shape).clip(0, 1) ** 3
    lab = ch.to_lab((gray + saturation * (rgb - gray)).clip(0, 255).astype(np.uint8))
    terms, plain = inputs(lab)
    # Photos make black lighter, white darker, and the darkest and palest hues duller.
    dark, pale = lab[:, :1] < 40, lab[:, :1] > 75
    relit = lab + (WHITE_SHADE * pale - BLACK_LIFT * dark) * [1, 0, 0]
    richer = lab * np.where(dark | pale, [1, 4, 4], [1, 1.7, 1.7])
    others = [inputs(np.clip(colors, [0, -110, -110], 100))[1] for colors in (relit, richer)]
    vivid = np.hypot(lab[:, 1:2], lab[:, 2:]) > VIVID_CHROMA
    allowed = np.where(vivid, plain, np.max([plain, *others], axis=0))
    allowed[lab[:, 0] < SURELY_BLACK, WORDS.index("gray")] = 0
    spread = random.uniform(0, PLAIN_SPREAD, PLAIN_SUBJECTS)
    return terms[:, None], plain[:, None], np.ones_like(gray, np.float32), spread, allowed


def word_shares(model, terms, plain, weights, spread):
    """What subject/naming.cpp computes."""

    def pooled(odds):
        return (odds * (weights / odds.sum(2))[..., None]).sum(1)

    odds = np.exp(np.dot(terms, model["colors"]) + model["bonus"] * plain)
    first = pooled(odds) + 1e-9
    context = np.concatenate([np.sqrt(first), np.float32(spread[:, None] / SPREAD_UNIT)], axis=1)
    return pooled(odds * (first * np.exp(np.dot(context, model["context"])))[:, None])


def loss(model, photos, plain):
    """How far the labels are from first place, and the plain subjects from their words."""
    odds = (word_shares(model, *photos[:-1]) + 0.01) ** model["sharpness"]
    right = np.log(odds[np.arange(len(odds)), photos[-1]] / odds.sum(1))
    agreed = (word_shares(model, *plain[:-1]) * plain[-1]).sum(1) + 1e-3
    strayed = np.minimum(np.log(agreed / LEAST_AGREEMENT), 0) ** 2
    size = sum(factor * (model[name] ** 2).sum() for name, factor in DAMPING.items())
    return size - right.mean() + PLAIN_PULL * strayed.mean()


def fit(photos):
    """By Adam, with a rate that falls to 0."""
    random = np.random.default_rng(0)
    plain = plain_subjects(random)
    emphasis = np.bincount(photos[-1])[photos[-1]] ** -BALANCE
    model = {
        "colors": np.zeros((photos[0].shape[-1], len(WORDS)), np.float32),
        "context": np.zeros((len(WORDS) + 1, len(WORDS)), np.float32),
        "bonus": np.float32([2]),
        "sharpness": np.float32([1.5]),
    }
    means, squares = dict.fromkeys(model, 0), dict.fromkeys(model, 0)
    for step in range(STEPS):
        some = random.choice(len(emphasis), BATCH, p=emphasis / emphasis.sum())
        others = random.integers(PLAIN_SUBJECTS, size=PLAIN_BATCH)
        slopes = grad(loss)(model, [a[some] for a in photos], [a[others] for a in plain])
        for name, slope in slopes.items():
            means[name] = 0.9 * means[name] + 0.1 * slope
            squares[name] = 0.99 * squares[name] + 0.01 * slope**2
            scale = np.sqrt(squares[name] / (1 - 0.99 ** (step + 1))) + 1e-6
            model[name] -= RATE * (1 - step / STEPS) * means[name] / scale
    return model


def table(name, matrix):
    """A C++ array with a row for each word."""
    rows = "".join(
        f"    // {word}\n    {{{', '.join(f'{value:.2f}F' for value in column)}}},\n"
        for word, column in zip(WORDS, matrix.T, strict=True)
    )
    return f"constexpr float {name}[{len(WORDS)}][{len(matrix)}] = {{\n{rows}}};\n\n"


if __name__ == "__main__":
    found = products(Path(os.environ["COLORHIST_DATA"], "products"))
    fitted = fit([np.array(column) for column in zip(*found, strict=True)])
    OUTPUT.write_text(
        "// What adds to the log odds of each word. Written by tools/fit_subject_words.py.\n"
        "#pragma once\n\nnamespace colorhist::detail {\n\n"
        "/// For a color's plain word.\n"
        f"constexpr float kPlainWordBonus = {fitted['bonus'][0]:.2f}F;\n\n"
        "/// For each term of a color.\n"
        + table("kWordWeights", fitted["colors"])
        + "/// For the root of each word's share of the subject, and for the spread of its L.\n"
        + table("kContextWeights", fitted["context"])
        + "}  // namespace colorhist::detail\n"
    )
