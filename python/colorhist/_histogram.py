"""The Histogram type, and ways to combine several."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from colorhist import _core
from colorhist._api.color import ColorLike, parse_color, to_lab
from colorhist._support.arguments import flag, listed, number_array, real, wrong_type
from colorhist.errors import ArgumentError

_SHOWN_IN_REPR = 4


@final
class Histogram:
    """Bins, each a Lab color with a weight. Immutable, hashable and picklable.

    `lab` has shape (n, 3) and `weights` shape (n,). Weights may be on any scale, and bins keep the
    order they are given in.
    """

    __slots__ = ("_native",)
    _native: _core.Histogram

    def __init__(self, lab: ArrayLike, weights: ArrayLike) -> None:
        self._native = _checked(lab, weights)
        if self._native.total() == 0:
            raise ArgumentError("weights must not all be 0")

    @classmethod
    def from_colors(cls, colors: Mapping[Any, float] | Iterable[ColorLike]) -> Histogram:
        """A histogram of typed colors: `{"#c00": 0.7, "navy": 0.3}`, or a list for equal parts."""
        names = listed(colors, "colors", "colors or a dict of colors and weights")
        if not names:
            raise ArgumentError("colors must not be empty")
        weights = colors.values() if isinstance(colors, Mapping) else [1.0] * len(names)
        lab = to_lab([parse_color(name) for name in names])
        return cls(lab, [real(weight, "each weight in colors") for weight in weights])

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Histogram:
        """The inverse of `to_dict`."""
        if not isinstance(data, Mapping) or not {"lab", "weights"} <= data.keys():
            raise ArgumentError("data must be a dict with the keys 'lab' and 'weights'")
        return wrap(_checked(data["lab"], data["weights"]))

    def to_dict(self) -> dict[str, Any]:
        """Plain lists, ready for JSON, that `from_dict` turns into an equal histogram."""
        return {"lab": self.lab.tolist(), "weights": self.weights.tolist()}

    @property
    def lab(self) -> NDArray[np.float64]:
        """Each bin's color in CIELAB, shape (n, 3)."""
        return self._native.lab()

    @property
    def weights(self) -> NDArray[np.float64]:
        """Each bin's weight. An opaque pixel weighs 1."""
        return self._native.weights()

    @property
    def shares(self) -> NDArray[np.float64]:
        """The weights over their sum; all 0 for an empty window."""
        return self._native.shares()

    @property
    def typicality(self) -> NDArray[np.float64]:
        """The weights over the largest."""
        return self._native.typicality()

    @property
    def rgb(self) -> NDArray[np.uint8]:
        """Each bin's nearest 8-bit sRGB color, shape (n, 3)."""
        return self._native.rgb()

    @property
    def hex(self) -> list[str]:
        """Each bin's color as `#rrggbb`."""
        return ["#" + color for color in self.rgb.tobytes().hex(" ", 3).split()]

    @property
    def names(self) -> list[str]:
        """Each bin's basic color word: black, gray, white, red, orange, yellow, green, blue,
        purple, pink or brown.
        """
        return _core.color_words(self._native)

    @property
    def oklch(self) -> NDArray[np.float64]:
        """Each bin's `rgb` as CSS's oklch(): lightness from 0 to 1, chroma, and hue in degrees."""
        return np.array(_core.oklch(self._native)).reshape(-1, 3)

    @property
    def accent(self) -> int | None:
        """The number of the bin that stands out: the most vivid, with a little regard to its
        share. None if all are gray, or nearly so.
        """
        return _core.accent(self._native)

    @property
    def text_colors(self) -> list[str]:
        """For each bin, `#000000` or `#ffffff`: whichever reads better on it."""
        return ["#" + bytes(color).hex() for color in _core.text_colors(self._native)]

    @property
    def text_contrast(self) -> NDArray[np.float64]:
        """WCAG 2's contrast of each of `text_colors` on its bin: over 4.5, and at most 21."""
        return _core.text_contrast(self._native)

    def __len__(self) -> int:
        return len(self._native)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Histogram):
            return NotImplemented
        return np.array_equal(self.weights, other.weights) and np.array_equal(self.lab, other.lab)

    def __hash__(self) -> int:
        return hash((len(self), self._native.total()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Histogram.from_dict, ({"lab": self.lab, "weights": self.weights},)

    def __repr__(self) -> str:
        shares, colors = self.shares, self.hex
        largest = np.argsort(-shares, kind="stable")[:_SHOWN_IN_REPR]
        parts = [f"{colors[i]} {shares[i]:.1%}" for i in largest if shares[i] > 0]
        if np.count_nonzero(shares) > len(parts):
            parts.append("...")
        bins = f"{len(self)} bin{'' if len(self) == 1 else 's'}"
        return f"<Histogram of {bins}: {', '.join(parts) or 'empty'}>"

    def _repr_html_(self) -> str:
        from colorhist.display.bars import histogram_html

        return histogram_html(self)


def _checked(lab: ArrayLike, weights: ArrayLike) -> _core.Histogram:
    return _core.Histogram(number_array(lab, "lab"), number_array(weights, "weights"))


def wrap(native: _core.Histogram) -> Histogram:
    """The public form of a histogram from the core."""
    histogram = object.__new__(Histogram)
    histogram._native = native
    return histogram


def unwrap(histogram: Histogram, name: str) -> _core.Histogram:
    """The core's form of the argument `name`."""
    if not isinstance(histogram, Histogram):
        raise wrong_type(name, "a Histogram", histogram)
    return histogram._native


def unwrap_all(histograms: Iterable[Histogram], name: str) -> list[_core.Histogram]:
    """The core's form of each histogram in the argument `name`."""
    label = f"each of {name}"
    return [unwrap(item, label) for item in listed(histograms, name, "histograms")]


def merge(histograms: Iterable[Histogram]) -> Histogram:
    """Collects the bins of all the histograms, adding the weights of identical bins.

    Histograms on the same bins keep those bins in order; otherwise the largest comes first.
    """
    return wrap(_core.merge(unwrap_all(histograms, "histograms")))


def mean(histograms: Iterable[Histogram], *, compact: bool = True, radius: float = 10) -> Histogram:
    """The histogram most similar to all of those given, each counting alike whatever its size.

    With `compact`, its bins are clustered again at `radius`, which keeps it about as small as one
    image's histogram. Without, it is exact, and a fixed binning is kept.
    """
    natives = unwrap_all(histograms, "histograms")
    return wrap(_core.mean(natives, flag(compact, "compact"), real(radius, "radius")))
