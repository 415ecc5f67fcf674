"""From images to histograms, and back to labeled pixels."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from colorhist import _core
from colorhist._binning import Adaptive, Binning, native_binning
from colorhist._histogram import Histogram, unwrap, wrap
from colorhist._support.arguments import choice, integer, integers, number_array, real, thread_count
from colorhist._support.batch import map_images
from colorhist.errors import ArgumentError, Error
from colorhist.reading import ImageLike, load_pixels
from colorhist.reading.open_inputs import snapshot

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")

Weighting: TypeAlias = Literal[
    "laplacian_squared",
    "laplacian",
    "inverse_laplacian",
    "probability",
    "entropy",
    "fuzzy_probability",
    "fuzzy_entropy",
]
Accumulation: TypeAlias = Literal["additive", "multiplicative"]
Background: TypeAlias = Literal["auto"] | None
ChannelOrder: TypeAlias = Literal["rgb", "bgr"]

WEIGHTINGS: tuple[str | None, ...] = (None, *get_args(Weighting))
ACCUMULATIONS: tuple[str | None, ...] = (None, *get_args(Accumulation))

_ADAPTIVE = Adaptive()
_GRID = (4, 4)


def _plane(values: ArrayLike, name: str) -> NDArray[Any]:
    array = number_array(values, name)
    if array.ndim != 2:
        raise ArgumentError(f"{name} must have shape (height, width), not {array.shape}")
    return array.astype(np.float32) if array.dtype == np.float16 else array


def mask_array(mask: ArrayLike | None) -> NDArray[Any] | None:
    """The argument `mask` as the core takes it."""
    if mask is None:
        return None
    array = _plane(mask, "mask")
    if array.dtype.char not in "?BHfd":
        raise ArgumentError(
            f"mask has dtype {array.dtype}; pass bool (such as mask > 0), uint8 from 0 to 255, "
            "or floats from 0 to 1"
        )
    return array


class _Extraction(NamedTuple):
    """The options of `histogram`, in a form that can be sent to another process."""

    binning: Binning
    weighting: Weighting | ArrayLike | None
    neighborhood: int
    accumulation: Accumulation | None
    grid: tuple[int, int]
    exponent: float
    mask: ArrayLike | None
    background: Background
    channel_order: ChannelOrder

    def arguments(self) -> tuple[_core.HistogramOptions, NDArray[Any] | None, NDArray[Any] | None]:
        """The checked options, mask and pixel weights."""
        named, weights = self.weighting, None
        if named is not None and not isinstance(named, str):
            weights = _plane(named, "weighting")
            named = None
            if weights.dtype.char not in "?BHfd":
                weights = weights.astype(np.float64)
        rows, columns = integers(self.grid, "grid", 2)
        choice(named, "weighting", WEIGHTINGS)
        choice(self.accumulation, "accumulation", ACCUMULATIONS)
        choice(self.background, "background", (None, "auto"))
        options = _core.HistogramOptions(
            native_binning(self.binning),
            _core.Weighting[named or "none"],
            integer(self.neighborhood, "neighborhood", low=3),
            _core.Accumulation[self.accumulation or "none"],
            rows,
            columns,
            real(self.exponent, "exponent"),
        )
        return options, mask_array(self.mask), weights

    def run(self, extract: Callable[..., T], image: ImageLike, threads: int | None) -> T:
        """Calls one of the core's extractors."""
        options, mask, weights = self.arguments()
        workers = thread_count(threads)
        pixels = load_pixels(image, channel_order=self.channel_order)
        # The core says what is wrong with a mask of another size.
        if self.background and (mask is None or mask.shape == pixels.shape[:2]):
            subject = _core.background_mask(pixels, workers)
            mask = subject if mask is None else mask * subject
        return extract(pixels, options, mask, weights, workers)


def _one_of_many(extraction: _Extraction, image: ImageLike) -> Histogram:
    return wrap(extraction.run(_core.histogram, image, 1))


def _one_with_mask(extraction: _Extraction, pair: tuple[ImageLike, ArrayLike | None]) -> Histogram:
    return _one_of_many(extraction._replace(mask=pair[1]), pair[0])


def _is_many(mask: Any) -> bool:
    """Whether `mask` holds a mask for each image, where one mask would hold rows."""
    if isinstance(mask, list | tuple):
        return not mask or mask[0] is None or number_array(mask[0], "mask").ndim >= 2
    return isinstance(mask, Iterator) or getattr(mask, "ndim", None) == 3


def _pairs(images: Iterable[Any], masks: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Copies, since the batch reads ahead and a generator may reuse what it gave."""
    missing = object()
    for image, mask in zip_longest(
        map_images(snapshot, images, threads=1), masks, fillvalue=missing
    ):
        if image is missing or mask is missing:
            raise ArgumentError("mask must be one mask for all images, or hold one for each")
        yield image, snapshot(mask)


def histogram(
    image: ImageLike,
    *,
    binning: Binning = _ADAPTIVE,
    weighting: Weighting | ArrayLike | None = None,
    neighborhood: int = 3,
    accumulation: Accumulation | None = None,
    grid: tuple[int, int] = _GRID,
    exponent: float = 0.5,
    mask: ArrayLike | None = None,
    background: Background = None,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> Histogram:
    """The color histogram of an image. Every pixel counts, by its alpha times its mask.

    Args:
        image: A path, bytes, a binary file, a PIL image or an array.
        binning: `Adaptive`, `Regular`, `Clustered` or `Swatches`.
        weighting: What a pixel adds in place of 1: a weighting's name, or an array of shape
            (height, width). If every weight is 0, the result is the unweighted histogram.
        neighborhood: The side of the square for count-based weightings: odd, from 3 to 1023.
        accumulation: Combines the histograms of the `grid` of (rows, columns) windows.
        exponent: Of additive accumulation: above 0 and at most 1.
        mask: Shape (height, width) of the upright image: bool, uint8, uint16, or floats 0 to 1.
        background: "auto" leaves out the backdrop that `background_mask` finds, if any.
        channel_order: "bgr" for an array from OpenCV.
        threads: The most to use; all cores by default. The result does not depend on it.
    """
    extraction = _Extraction(
        binning,
        weighting,
        neighborhood,
        accumulation,
        grid,
        exponent,
        mask,
        background,
        channel_order,
    )
    return wrap(extraction.run(_core.histogram, image, threads))


@overload
def histograms(
    images: Iterable[ImageLike], *, on_error: None = None, **options: Any
) -> list[Histogram]: ...
@overload
def histograms(
    images: Iterable[ImageLike], *, on_error: Callable[[Any, Error], object], **options: Any
) -> list[Histogram | None]: ...
def histograms(
    images: Iterable[ImageLike],
    *,
    threads: int | None = None,
    executor: Executor | None = None,
    on_error: Callable[[Any, Error], object] | None = None,
    **options: Any,
) -> list[Histogram] | list[Histogram | None]:
    """The histograms of many images, in order and in parallel, with the options of `histogram`.

    `mask` is one mask for all images, or a list or iterator with a mask or None for each.
    Only a few images are decoded at a time. `executor` runs the work elsewhere, such as on Dask.
    With `on_error`, a bad image gives None and a call of `on_error(image, error)`; without, it
    raises.
    """
    defaults = dict(histogram.__kwdefaults__ or {})
    del defaults["threads"]
    for name in options:
        choice(name, "an option of histograms", tuple(defaults))
    masks = options.pop("mask") if _is_many(options.get("mask")) else None
    extraction = _Extraction(**defaults | options)
    # A bad option is the caller's mistake, and must not be reported once for each image.
    extraction.arguments()
    choice(extraction.channel_order, "channel_order", get_args(ChannelOrder))
    run = partial(map_images, threads=threads, executor=executor)
    if masks is None:
        return list(run(partial(_one_of_many, extraction), images, on_error=on_error))
    report = (lambda pair, error: on_error(pair[0], error)) if callable(on_error) else on_error
    return list(run(partial(_one_with_mask, extraction), _pairs(images, masks), on_error=report))


def window_histograms(
    image: ImageLike,
    *,
    grid: tuple[int, int] = _GRID,
    binning: Binning = _ADAPTIVE,
    weighting: Weighting | ArrayLike | None = None,
    neighborhood: int = 3,
    mask: ArrayLike | None = None,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> list[Histogram]:
    """One histogram for each window of a (rows, columns) grid, row by row.

    All have the whole image's bins, and their weights add up to those of `histogram` with the same
    options. A window with nothing visible has all weights 0.
    """
    extraction = _Extraction(
        binning, weighting, neighborhood, None, grid, 1, mask, None, channel_order
    )
    return [wrap(window) for window in extraction.run(_core.window_histograms, image, threads)]


def quantize(
    image: ImageLike,
    histogram: Histogram,
    *,
    channel_order: ChannelOrder = "rgb",
    threads: int | None = None,
) -> NDArray[np.int32]:
    """The number of each pixel's nearest bin, shape (height, width).

    `histogram.rgb[labels]` is the picture. Alpha plays no part, except that all fully transparent
    pixels get bin 0.
    """
    bins = unwrap(histogram, "histogram")
    pixels = load_pixels(image, channel_order=channel_order)
    return _core.quantize(pixels, bins, thread_count(threads))
