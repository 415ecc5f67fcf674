"""The ways to cut color space into bins."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from colorhist import _core
from colorhist._api.color import ColorLike, parse_color
from colorhist._histogram import Histogram, unwrap
from colorhist._support.arguments import choice, flag, integers, listed, real, wrong_type

_SPACES = tuple(_core.Space.__members__)


@dataclass(frozen=True, kw_only=True)
class Adaptive:
    """Bins found for each image by clustering its colors. They come largest first.

    `radius` is a bin's, in CIE94 units (1 to 1000). A color at least `separation` radii from every
    bin starts a new one (0 to 10). `literal` follows the published rule pixel by pixel, which is
    far slower and depends on the order of the pixels.
    """

    radius: float = 10
    separation: float = 1.5
    literal: bool = False

    def __post_init__(self) -> None:
        self._build()

    def _build(self) -> _core.Adaptive:
        return _core.Adaptive(
            real(self.radius, "radius"),
            real(self.separation, "separation"),
            flag(self.literal, "literal"),
        )


@dataclass(frozen=True)
class Regular:
    """Equal intervals on each axis of "rgb", "hsv" or "lab", in C order. Empty bins are kept.

    Lab bins whose center is not an sRGB color are dropped, and their pixels go to the nearest bin.
    """

    space: Literal["rgb", "hsv", "lab"] = "rgb"
    bins: tuple[int, ...] = (8, 8, 8)

    def __post_init__(self) -> None:
        choice(self.space, "space", _SPACES)
        object.__setattr__(self, "bins", integers(self.bins, "bins", 3))
        native_binning(self)

    def _build(self) -> _core.FixedBinning:
        return _core.FixedBinning.regular(_core.Space[self.space], self.bins)


@dataclass(frozen=True, kw_only=True)
class Clustered:
    """The bins that the adaptive rule finds for the whole sRGB gamut: the same for every image."""

    radius: float = 10
    separation: float = 1.5

    def __post_init__(self) -> None:
        Adaptive(radius=self.radius, separation=self.separation)

    def _build(self) -> _core.FixedBinning:
        return _core.FixedBinning.clustered(self.radius, self.separation)


@dataclass(frozen=True, init=False)
class Swatches:
    """Your own colors as the bins, in your order. Each pixel goes to the nearest."""

    colors: Histogram

    def __init__(self, colors: Iterable[ColorLike] | Histogram) -> None:
        if not isinstance(colors, Histogram):
            colors = Histogram.from_colors(map(parse_color, listed(colors, "colors", "colors")))
        object.__setattr__(self, "colors", colors)

    def _build(self) -> _core.FixedBinning:
        return _core.FixedBinning.swatches(unwrap(self.colors, "colors"))


Binning: TypeAlias = Adaptive | Regular | Clustered | Swatches


def native_binning(binning: Binning) -> _core.Adaptive | _core.FixedBinning:
    """The core's form of a binning. Equal binnings share one, and with it their bins."""
    if not isinstance(binning, Binning):
        raise wrong_type("binning", "Adaptive(), Regular(), Clustered() or Swatches()", binning)
    return _built(binning)


@lru_cache(maxsize=32)
def _built(binning: Binning) -> _core.Adaptive | _core.FixedBinning:
    return binning._build()
