"""Measures, test collections and experiments for judging a way of comparing images."""

from colorhist.evaluation.clustering import cluster_homogeneity, cluster_spread
from colorhist.evaluation.composites import (
    Composites,
    box_overlap,
    hard_composites,
    original_composites,
)
from colorhist.evaluation.experiments import EXPERIMENTS, run_experiments
from colorhist.evaluation.labeled import Score, score_method
from colorhist.evaluation.photos import colorfulness
from colorhist.evaluation.ranking import (
    RECALLS,
    average_precisions,
    knn_accuracy,
    mean_average_precision,
    precision_recall,
    spatial_precision,
)
from colorhist.evaluation.report import Report
from colorhist.evaluation.retention import Retention, color_retention

__all__ = [
    "EXPERIMENTS",
    "RECALLS",
    "Composites",
    "Report",
    "Retention",
    "Score",
    "average_precisions",
    "box_overlap",
    "cluster_homogeneity",
    "cluster_spread",
    "color_retention",
    "colorfulness",
    "hard_composites",
    "knn_accuracy",
    "mean_average_precision",
    "original_composites",
    "precision_recall",
    "run_experiments",
    "score_method",
    "spatial_precision",
]
