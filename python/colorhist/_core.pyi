from collections.abc import Sequence
from enum import Enum
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]

def simd_levels() -> list[str]: ...
def simd_level() -> str: ...
def set_simd_level(level: str, /) -> None: ...

# Colors
def to_uint8(image: _Array) -> NDArray[np.uint8]: ...

COLOR_WORDS: tuple[str, ...]

def color_words(histogram: Histogram) -> list[str]: ...
def to_lab(image: _Array, threads: int) -> NDArray[np.float32]: ...
def delta_e_float32(x: _Array, y: _Array) -> _Array: ...
def ciede2000(x: _Array, y: _Array) -> _Array: ...
def delta_e_float64(x: _Array, y: _Array) -> _Array: ...

@final
class SrgbTransform:
    def __init__(self, curves: list[list[float]], matrix: list[list[float]]) -> None: ...
    def apply(self, pixels: NDArray[np.uint8]) -> None: ...

# Histograms
@final
class Histogram:
    def __init__(self, lab: _Array, weights: _Array) -> None: ...
    def __len__(self) -> int: ...
    def total(self) -> float: ...
    def lab(self) -> NDArray[np.float64]: ...
    def weights(self) -> NDArray[np.float64]: ...
    def shares(self) -> NDArray[np.float64]: ...
    def typicality(self) -> NDArray[np.float64]: ...
    def rgb(self) -> NDArray[np.uint8]: ...

def merge(histograms: Sequence[Histogram]) -> Histogram: ...
def mean(histograms: Sequence[Histogram], compact: bool, radius: float) -> Histogram: ...

# Extraction
class Space(Enum):
    rgb = 0
    hsv = 1
    lab = 2

class Weighting(Enum):
    none = 0
    laplacian_squared = 1
    laplacian = 2
    inverse_laplacian = 3
    probability = 4
    entropy = 5
    fuzzy_probability = 6
    fuzzy_entropy = 7

class Accumulation(Enum):
    none = 0
    additive = 1
    multiplicative = 2

@final
class Adaptive:
    def __init__(self, radius: float, separation: float, literal: bool) -> None: ...

@final
class FixedBinning:
    @staticmethod
    def regular(space: Space, intervals: Sequence[int]) -> FixedBinning: ...
    @staticmethod
    def clustered(radius: float, separation: float) -> FixedBinning: ...
    @staticmethod
    def swatches(bins: Histogram) -> FixedBinning: ...

@final
class HistogramOptions:
    def __init__(
        self,
        binning: Adaptive | FixedBinning,
        weighting: Weighting,
        neighborhood: int,
        accumulation: Accumulation,
        rows: int,
        columns: int,
        exponent: float,
    ) -> None: ...

def histogram(
    image: _Array,
    options: HistogramOptions,
    mask: _Array | None,
    weights: _Array | None,
    threads: int,
) -> Histogram: ...
def window_histograms(
    image: _Array,
    options: HistogramOptions,
    mask: _Array | None,
    weights: _Array | None,
    threads: int,
) -> list[Histogram]: ...
def quantize(image: _Array, bins: Histogram, threads: int) -> NDArray[np.int32]: ...

# Palettes
MAX_PALETTE_COLORS: int

def palette(
    image: _Array, colors: int, drop_background: bool, mask: _Array | None, threads: int, /
) -> Histogram: ...
def palette_of_histogram(histogram: Histogram, colors: int, /) -> Histogram: ...
def background_mask(image: _Array, threads: int, /) -> NDArray[np.bool_]: ...

# Comparison
class Metric(Enum):
    wc = 0
    l1 = 1
    l2 = 2
    jensen = 3

def similarity(a: Histogram, b: Histogram, radius: float) -> float: ...
def distance(a: Histogram, b: Histogram, metric: Metric, radius: float) -> float: ...
def pairwise_distances(
    rows: Sequence[Histogram],
    columns: Sequence[Histogram] | None,
    metric: Metric,
    radius: float,
    threads: int,
) -> NDArray[np.float64]: ...
def kmeans(
    histograms: Sequence[Histogram], k: int, seed: int, max_iterations: int, threads: int
) -> tuple[NDArray[np.int32], list[Histogram], int]: ...

# Checksums
CHECKSUM_BLOCK: int

@final
class CheckedBlocks:
    def __init__(
        self, blocks: NDArray[np.uint8], sums: NDArray[np.uint32], salt: int, message: str
    ) -> None: ...
    def check(self, start: int, stop: int) -> None: ...

def checksums(blocks: NDArray[np.uint8], salt: int) -> NDArray[np.uint32]: ...

# Descriptors and search
DESCRIPTOR_COLUMNS: dict[str, int]
DESCRIPTOR_VERSION: int
WORKING_PIXELS: int
LEAST_DECODED_SIDE: int
_Matches: TypeAlias = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]

@final
class Facts:
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def provisional(self) -> int: ...

@final
class Descriptor:
    def __init__(self, version: int, data: bytes) -> None: ...
    def facts(self) -> Facts: ...
    def with_facts(self, width: int, height: int, provisional: bool) -> Descriptor: ...
    def to_bytes(self) -> bytes: ...
    def histogram(self) -> Histogram: ...

@final
class Segments:
    def __init__(
        self, segments: Sequence[dict[str, object]], allowed: Sequence[_Array | None]
    ) -> None: ...

def select_monochrome(segments: Segments, wanted: bool) -> list[NDArray[np.bool_]]: ...
def order_by_color(segments: Segments, k: int, threads: int) -> _Matches: ...
def gather_facts(segments: Segments) -> dict[str, NDArray[np.int64]]: ...
def gather_words(segments: Segments, subject: bool) -> NDArray[np.float32]: ...
def upgrade_descriptors(
    version: int, rows: NDArray[np.uint8], threads: int
) -> dict[str, NDArray[np.uint8]]: ...
def describe(image: _Array, mask: _Array | None, threads: int) -> Descriptor: ...
def describe_query(image: _Array, threads: int, /) -> Descriptor: ...
def descriptor_similarity(a: Descriptor, b: Descriptor, /) -> float: ...
def descriptor_distances(
    rows: Sequence[Descriptor], columns: Sequence[Descriptor] | None, threads: int, /
) -> NDArray[np.float64]: ...
def descriptor_kmeans(
    descriptors: Sequence[Descriptor], k: int, seed: int, max_iterations: int, threads: int, /
) -> tuple[NDArray[np.int32], list[Descriptor], int]: ...
def search_like(
    segments: Segments, query: Descriptor, k: int, min_score: float, exact: bool, threads: int, /
) -> _Matches: ...
def search_expanded(
    segments: Segments, query: Descriptor, k: int, min_score: float, exact: bool, threads: int, /
) -> _Matches: ...
def search_containing(
    segments: Segments,
    at_least: list[tuple[str | tuple[int, int, int], float]],
    at_most: list[tuple[str | tuple[int, int, int], float]],
    tolerance: float,
    k: int,
    min_score: float,
    threads: int,
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]: ...
def search_region(
    segments: Segments, query: Descriptor, k: int, min_score: float, exact: bool, threads: int
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]: ...
def search_mix(
    segments: Segments, query: Histogram, k: int, min_score: float, exact: bool, threads: int, /
) -> _Matches: ...
def embed(histograms: Sequence[Histogram], dim: int, threads: int, /) -> NDArray[np.float32]: ...
