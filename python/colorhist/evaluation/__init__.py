"""Measures, test collections and experiments for judging a way of comparing images."""

from colorhist.evaluation.composites import (
    Composites,
    box_overlap,
    hard_composites,
    original_composites,
)
from colorhist.evaluation.ranking import (
    RECALLS,
    average_precisions,
    knn_accuracy,
    mean_average_precision,
    precision_recall,
    spatial_precision,
)

__all__ = [
    "RECALLS",
    "Composites",
    "average_precisions",
    "box_overlap",
    "hard_composites",
    "knn_accuracy",
    "mean_average_precision",
    "original_composites",
    "precision_recall",
    "spatial_precision",
]
