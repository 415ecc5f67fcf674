"""Fits the model that names photographed colors, and writes cpp/src/kernels/subject_weights.hpp.

    pip install autograd
    COLORHIST_DATA=... python tools/fit_subject_words.py

The model is a logistic regression from terms of a Lab color to the eleven words. It is fitted on
every other photo of `products`, so that a subject's mean chances put the shop's label first;
bench/subjects_quality.py measures the other half. Random colors with their plain words hold it in
place where the shop has few products. The weights decide stored bytes.
"""

import csv
import os
from pathlib import Path

import autograd.numpy as np
from autograd import value_and_grad
from scipy.optimize import minimize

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
EXPOSURES = (1.0, 0.93)  # This shop's photos are brighter than most.
COLORS = 80  # The heaviest of each photo.
HALF_CHROMA = 12  # kHalfChroma in kernels/subject.cpp.
PLAIN_PULL, DAMPING = 0.25, 1e-4
BALANCE = 0.3  # How far rare words are weighted up: 0 not at all, and 1 to equal the others.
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


def examples(folder):
    """The terms, plain words and weights of each photo's colors, and its label."""
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))[::2]
    for row in rows:
        if label := LABELS.get(row["color"].lower()):
            pixels = ch.read_image(folder / row["file"])
            colors = wrap(_core.subject_histogram(pixels))
            lab, weights = colors.lab, colors.weights
            heaviest = np.resize(np.argsort(-weights, kind="stable"), COLORS)
            shares = weights[heaviest] * (np.arange(COLORS) < len(weights))
            for exposure in EXPOSURES:
                exposed = (lab[heaviest] + [16, 0, 0]) * exposure - [16, 0, 0]
                yield (
                    *inputs(exposed.clip([0, -128, -128])),
                    shares / shares.sum(),
                    WORDS.index(label),
                )


def main():
    """Fits and writes the weights."""
    folder = Path(os.environ["COLORHIST_DATA"], "products")
    terms, plain, weights, labels = map(np.array, zip(*examples(folder), strict=True))
    emphasis = np.bincount(labels)[labels] ** -BALANCE
    random_terms, random_plain = inputs(
        ch.to_lab(np.random.default_rng(0).integers(256, size=(6000, 3), dtype=np.uint8))
    )

    def unpack(values):
        return values[2:].reshape(-1, len(WORDS)), values[0], values[1]

    def chances(matrix, bonus, terms, plain):
        odds = np.exp(np.dot(terms, matrix) + bonus * plain)
        return odds / odds.sum(-1, keepdims=True)

    def loss(values):
        matrix, bonus, sharpness = unpack(values)
        each = chances(matrix, bonus, terms, plain)
        prior = np.einsum("nc,ncw->nw", weights, each)
        shares = prior * np.einsum(
            "nc,ncw->nw", weights / np.einsum("ncw,nw->nc", each, prior), each
        )
        odds = (shares + 0.01) ** sharpness
        right = np.log(odds[np.arange(len(labels)), labels] / odds.sum(1))
        agreed = (chances(matrix, bonus, random_terms, random_plain) * random_plain).sum(1)
        return (
            DAMPING * (matrix**2).sum()
            - (emphasis * right).sum() / emphasis.sum()
            - PLAIN_PULL * np.log(agreed).mean()
        )

    start = np.concatenate([[2, 1.5], np.zeros(terms.shape[-1] * len(WORDS))])
    fitted = minimize(
        value_and_grad(loss), start, jac=True, method="L-BFGS-B", options={"maxiter": 80}
    )
    matrix, bonus, _ = unpack(fitted.x)
    rows = "".join(
        f"    // {word}\n    {{{', '.join(f'{value:.2f}F' for value in column)}}},\n"
        for word, column in zip(WORDS, matrix.T, strict=True)
    )
    OUTPUT.write_text(
        "// Written by tools/fit_subject_words.py, and then clang-format.\n#pragma once\n\n"
        "namespace colorhist::detail {\n\n"
        "/// Added to the log odds of a color's plain word.\n"
        f"constexpr float kPlainWordBonus = {bonus:.2f}F;\n\n"
        "/// What each term of a color adds to the log odds of each word.\n"
        f"constexpr float kWordWeights[{len(WORDS)}][{len(matrix)}] = {{\n{rows}}};\n\n"
        "}  // namespace colorhist::detail\n"
    )


if __name__ == "__main__":
    main()
