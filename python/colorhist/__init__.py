"""Color search, palettes and comparison for images."""

from typing import TYPE_CHECKING

from colorhist._api.color import delta_e, to_lab
from colorhist._api.compare import distance, pairwise_distances, similarity
from colorhist._api.embed import embed
from colorhist._api.extract import histogram, histograms, quantize, window_histograms
from colorhist._api.palette import background_mask, palette
from colorhist._api.subject import SubjectColors, subject_colors
from colorhist._binning import Adaptive, Clustered, Regular, Swatches
from colorhist._descriptor import Descriptor, describe, descriptors
from colorhist._histogram import Histogram, mean, merge
from colorhist._learning import Clusters, classify, kmeans
from colorhist._support.simd import set_simd_level, simd_level, simd_levels
from colorhist.errors import (
    ArgumentError,
    ArgumentTypeError,
    Error,
    ImageError,
    IndexBusyError,
    IndexFormatError,
    IndexNotFoundError,
    MissingExtraError,
    StorageError,
    UnknownIdError,
)
from colorhist.reading import read_image

if TYPE_CHECKING:
    from colorhist.index import Hit, Index, RepairReport, UpdateReport
else:

    def __getattr__(name):
        # The index brings in SQLite, which most programs can do without.
        if name in ("Hit", "Index", "RepairReport", "UpdateReport"):
            from colorhist import index

            return getattr(index, name)
        if name == "web":
            from importlib import import_module

            return import_module("colorhist.web")
        raise AttributeError(f"module 'colorhist' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__version__ = "0.2.0"

__all__ = [
    "Adaptive",
    "ArgumentError",
    "ArgumentTypeError",
    "Clustered",
    "Clusters",
    "Descriptor",
    "Error",
    "Histogram",
    "Hit",
    "ImageError",
    "Index",
    "IndexBusyError",
    "IndexFormatError",
    "IndexNotFoundError",
    "MissingExtraError",
    "Regular",
    "RepairReport",
    "StorageError",
    "SubjectColors",
    "Swatches",
    "UnknownIdError",
    "UpdateReport",
    "background_mask",
    "classify",
    "delta_e",
    "describe",
    "descriptors",
    "distance",
    "embed",
    "histogram",
    "histograms",
    "kmeans",
    "mean",
    "merge",
    "pairwise_distances",
    "palette",
    "quantize",
    "read_image",
    "set_simd_level",
    "simd_level",
    "simd_levels",
    "similarity",
    "subject_colors",
    "to_lab",
    "window_histograms",
]
