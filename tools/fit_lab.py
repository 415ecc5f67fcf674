"""Fits the two polynomials that take sRGB to Lab, and sets them beside those in the kernels.

    python tools/fit_lab.py

It needs SciPy, and fails unless both fit equally well; the optimum is flat, so their digits differ.
The cube root's constants decide stored bytes: changing them needs a new descriptor version.
"""

import re
import sys
from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial
from scipy.optimize import linprog

KERNELS = Path(__file__).parents[1] / "cpp" / "src" / "kernels"
NUMBER = r"(-?\d+\.\d+)F?"
SRGB_KNEE, LAB_KNEE = 0.04045, 216 / 24389


def minimax(x, y, weight, degree):
    """The polynomial with the least largest weighted error."""
    start = Polynomial.fit(x, y, degree, w=weight)
    basis = np.vander(start.mapparms()[0] + start.mapparms()[1] * x, degree + 1, increasing=True)
    # The solver's tolerances are absolute, so it gets what least squares leaves, scaled to 1.
    rest = (y - start(x)) * weight
    scale = np.abs(rest).max()
    rows, ones = basis * weight[:, None], np.ones((len(x), 1))
    found = linprog(
        [0] * (degree + 1) + [1],
        np.block([[rows, -ones], [-rows, -ones]]),
        np.concatenate([rest, -rest]) / scale,
        bounds=(None, None),
    )
    return Polynomial(start.coef + scale * found.x[:-1], start.domain).convert()


def quadratics(polynomial):
    """(middle, rest) for each factor (x - middle)^2 + rest."""
    return [(z.real, z.imag**2) for z in polynomial.roots() if z.imag > 0]


def product(factors):
    return np.prod([Polynomial([middle**2 + rest, -2 * middle, 1]) for middle, rest in factors])


def constants(name, pattern):
    return np.array(re.findall(pattern, (KERNELS / name).read_text("utf-8")), float)


def cube_root():
    """LabCurve::of: e^(-2/3) for e = u y^3, where y is the guess at u^(-1/3) from u's bits."""
    u = np.geomspace(LAB_KNEE * 160**3, 160**3, 100_000).astype(np.float32)
    guess = 0x54A26000 + 22 * (256 // 3) - (u.view(np.uint32) >> 15) * 10923
    reached = u * guess.view(np.float32).astype(float) ** 3
    e = np.linspace(reached.min(), reached.max(), 1000)
    fitted = minimax(e, e ** (-2 / 3), e ** (2 / 3), 4)
    print("cube root: kScale", fitted.coef[-1], "factors", np.array(quadratics(fitted)).tolist())

    middles = -constants("lab_pipeline.hpp", rf"y\[k\], {NUMBER}\)")
    rests = constants("lab_pipeline.hpp", rf"[pq]\[k\], {NUMBER}\)")
    (scale,) = constants("lab_pipeline.hpp", rf"kScale = {NUMBER}")
    used = scale * product(zip(middles, rests, strict=True))
    return [np.abs(each(e) * e ** (2 / 3) - 1).max() for each in (fitted, used)]


def srgb_curve():
    """linear_light: the error counts by the slope of Lab's curve at that light."""
    x = np.linspace(SRGB_KNEE, 1, 1000)
    light = ((x + 0.055) / 1.055) ** 2.4
    weight = np.maximum(light, LAB_KNEE) ** (-2 / 3) / 3
    fitted = minimax(x, light, weight, 7)
    shifts = [float(-z.real) for z in fitted.roots() if z.imag == 0]
    root = fitted.coef[-1] ** (-1 / 3)
    print("sRGB: kRoot", root, "factors", np.array(quadratics(fitted)).tolist(), "and x +", shifts)

    factors = constants("color.cpp", rf"quadratic\({NUMBER}, {NUMBER}\)")
    (shift,) = constants("color.cpp", rf"\(x \+ {NUMBER}\)")
    (root,) = constants("color.cpp", rf"kRoot = {NUMBER}")
    used = product(factors) * Polynomial([shift, 1]) / root**3
    return [np.abs((each(x) - light) * weight).max() for each in (fitted, used)]


if __name__ == "__main__":
    for fit in (cube_root, srgb_curve):
        own, kernels = fit()
        print(f"  largest error: {own:.3g}; with the kernel's constants {kernels:.3g}")
        if abs(kernels / own - 1) > 0.05:
            sys.exit("the two do not fit equally well")
